//! The container and the validation, on a bank that is put together here.

use super::curves::{Curve, CurveKey, MAX_CURVE_VALUE, MorphDelta, MorphTarget};
use super::surfaces::{Image, Level, Material, Part, Wrap};
use super::*;
use bytemuck::Zeroable;

/// Where the table of sections starts, and the size of an entry.
const TABLE: usize = 64;
const ENTRY: usize = 24;

/// A rig of two joints, its rest pose, a clip with a timeline, a marker, a root track and two curves, and a mesh with
/// geometry, a morph target and a textured part.
fn tables() -> TablesBuf {
    let all = |len| Run { start: 0, len };
    let rest = Clip { frames: 2, timeline: NONE, take: NONE, flags: Clip::HIDDEN, ..Clip::zeroed() };
    let moving = Clip { rows: 10, frame_bytes: 4, frames: 3, timeline: 0, markers: all(1), name: 1, flags: 0, ..rest };
    let mut rows = vec![Row::default(); 2 * CHANNELS];
    rows[CHANNELS].bits = 16;
    TablesBuf {
        space: vec![Space::GLTF],
        text: "rigé".into(),
        names: vec![all(3), Run { start: 3, len: 2 }],
        name_order: vec![0, 1],
        indices: vec![0],
        rigs: vec![Rig { joints: all(2), blocks: 1, meshes: all(1), ..Rig::zeroed() }],
        joints: vec![
            Joint { name: 0, parent: NO_PARENT, slot: 1, extent: 1.0 },
            Joint { name: 1, parent: 0, slot: 0, extent: 1.0 },
        ],
        clips: vec![rest, Clip { root_track: 1, ..moving }],
        root_tracks: vec![RootTrack { keys: all(2), up: 1, joint: 1, start: RootKey::default() }],
        root_keys: vec![RootKey::default(), RootKey { phase: PHASE_ONE, translation: [1.0; 3], turn: 1.0 }],
        rows,
        timelines: vec![0, 7, PHASE_ONE, 0, 1, 2],
        markers: vec![Marker { phase: 5, kind: Marker::NOTE, name: 1 }],
        skins: vec![Skin { rig: 0, joints: all(1) }],
        skin_joints: vec![SkinJoint { inverse_bind: IDENTITY, joint: 1 }],
        meshes: vec![Mesh { mount: NONE, points: all(1), ..Mesh::zeroed() }],
        points: vec![Point { name: 1, joint: 1, offset: IDENTITY }],
        ranges: vec![RowValues::default(); 2],
        keys: vec![9; 8 + ROW_READ],
        geometry: vec![Geometry { vertices: all(1), triangles: all(1) }],
        vertices: vec![Vertex::default()],
        triangles: vec![[0; 3]],
        curves: CurveTablesBuf {
            curve_runs: vec![all(0), all(2)],
            curves: vec![Curve { name: 0, keys: all(4) }, Curve { name: 1, keys: all(1) }],
            keys: [(100, 1.0), (500, 3.0), (500, -2.0), (600, 0.0)]
                .map(|(phase, value)| CurveKey { phase, value })
                .into(),
            target_runs: vec![all(1)],
            targets: vec![MorphTarget { name: 1, default_weight: 0.5, deltas: all(1) }],
            deltas: vec![MorphDelta::default()],
        },
        surfaces: SurfaceTablesBuf {
            level_runs: vec![all(1)],
            levels: vec![Level { vertices: all(1), extras: all(1), triangles: all(1), parts: all(1), error: 0.0 }],
            parts: vec![Part { triangles: all(1), node: all(3), ..Part::zeroed() }],
            extras: vec![Zeroable::zeroed()],
            materials: vec![Material { textures: all(1), ..Material::zeroed() }],
            textures: vec![Zeroable::zeroed()],
            images: vec![Image { name: all(3), media_type: all(2), bytes: all(4) }],
            image_bytes: "file".into(),
            text: "arm".into(),
            ..SurfaceTablesBuf::default()
        },
        ..TablesBuf::default()
    }
}

fn refusal(bytes: &[u8]) -> BankError {
    BankData::copy(bytes).err().expect("it opened")
}

/// The place of a section's entry in the table.
fn entry(bytes: &[u8], tag: &[u8; 4]) -> usize {
    (TABLE..).step_by(ENTRY).find(|&at| bytes[at..].starts_with(tag)).unwrap()
}

#[test]
fn a_bank_reads_back_as_it_was_written() {
    let bytes = tables().to_bytes();
    let bank = BankData::copy(&bytes).unwrap();
    bank.verify().unwrap();
    assert_eq!((&bytes[..12], bank.size()), (&b"THRONG\r\n\x01\0\0\0"[..], bytes.len()));
    assert_eq!((bank.tables().clips, bank.tables().find_name("é")), (&tables().clips[..], Some(1)));
    assert_eq!(bank.tables().to_buf().to_bytes(), bytes);
}

#[test]
fn a_bank_cut_at_any_length_is_truncated() {
    let bytes = tables().to_bytes();
    for length in 1..bytes.len() {
        assert!(matches!(refusal(&bytes[..length]), BankError::Truncated { found, .. } if found == length as u64));
    }
}

#[test]
fn other_files_are_foreign() {
    let as_text = [&b"THRONG\n"[..], &tables().to_bytes()[8..]].concat();
    for bytes in [&[][..], b"glTF", &[0; 4096], &as_text] {
        assert!(matches!(refusal(bytes), BankError::Foreign));
    }
}

#[test]
fn a_newer_version_is_refused_with_both_versions_named() {
    let mut bytes = tables().to_bytes();
    bytes[8] = 7;
    assert!(refusal(&bytes).to_string().contains("version 7, and this Throng reads up to version 1"));
}

#[test]
fn an_unknown_section_is_skipped_unless_it_is_required() {
    let mut bytes = TablesBuf { curves: CurveTablesBuf::default(), ..tables() }.to_bytes();
    let geometry = entry(&bytes, b"GEOM");
    bytes[geometry..][..4].copy_from_slice(b"NEW!");
    assert!(BankData::copy(&bytes).unwrap().tables().geometry.is_empty());
    bytes[geometry + 4] = 1;
    assert!(refusal(&bytes).to_string().contains("needs section `NEW!`"));
}

#[test]
fn a_changed_key_opens_but_does_not_verify() {
    let mut bytes = tables().to_bytes();
    let keys: u64 = bytemuck::pod_read_unaligned(&bytes[entry(&bytes, b"KEYS") + 8..][..8]);
    bytes[keys as usize] ^= 1;
    assert!(BankData::copy(&bytes).unwrap().verify().unwrap_err().to_string().contains("checksum"));
}

#[test]
fn embedded_bytes_must_be_aligned() {
    let bytes = tables().to_bytes();
    let lines = vec![RowValues::default(); 2 * bytes.len() / ALIGNMENT + 1].leak();
    let (aligned, rest) = bytemuck::cast_slice_mut::<_, u8>(lines).split_at_mut(bytes.len());
    aligned.copy_from_slice(&bytes);
    rest[8..][..bytes.len()].copy_from_slice(&bytes);
    assert!(BankData::embed(aligned).is_ok());
    assert!(matches!(BankData::embed(&rest[8..]), Err(BankError::Misaligned)));
}

#[test]
fn what_a_kernel_trusts_is_checked() {
    type Damage = fn(&mut TablesBuf);
    let cases: [(Damage, &str); 17] = [
        (|t| t.keys.truncate(7 + ROW_READ), "in clip 1, a row is out of range"),
        (|t| t.rows[CHANNELS].offset = -1, "in clip 1, a row is out of range"),
        (|t| t.rows[CHANNELS].ranges = 1, "in clip 1, a run is out of range"),
        (|t| t.clips[1].frames = 1, "the count of frames"),
        (|t| t.joints[1].slot = 1, "used twice"),
        (|t| t.joints[1].parent = 1, "depth-first"),
        (|t| t.skin_joints[0].joint = 2, "in skin 0, a joint is out of range"),
        (|t| t.rigs[0].rest = 1, "the rest pose is not one"),
        (|t| t.clips[1].root_track = 2, "in clip 1, the root track is out of range"),
        (|t| t.root_tracks[0].joint = 2, "in clip 1, the root track's joint"),
        (|t| t.root_tracks[0].keys.len = 3, "in root track 0, a run is out of range"),
        (|t| t.root_keys[0].phase = 1, "from the start to the end"),
        (|t| t.root_keys[1].phase = 1, "from the start to the end"),
        (|t| t.root_keys[1].turn = f32::NAN, "not finite"),
        (|t| t.names[1].len = 1, "not UTF-8"),
        (|t| t.space[0].up = 3, "an axis or the unit is unknown"),
        (|t| t.space[0].metres_per_unit = f32::INFINITY, "an axis or the unit is unknown"),
    ];
    for (damage, words) in cases {
        let mut tables = tables();
        damage(&mut tables);
        let message = refusal(&tables.to_bytes()).to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_curve_is_straight_between_its_keys_jumps_at_a_shared_phase_and_holds_its_ends() {
    let mut tables = tables();
    let phases = [0, 100, 200, 500, 550, 600, u32::MAX];
    let values = phases.map(|phase| tables.view().curve_value(1, 0, phase).unwrap());
    assert_eq!(values, [1.0, 1.0, 1.5, -2.0, -1.0, 0.0, 0.0]);
    assert_eq!(
        [(1, 1), (1, 2), (0, 0), (2, 0)].map(|(clip, name)| tables.view().curve_value(clip, name, 200)),
        [Some(1.0), None, None, None]
    );
    (tables.curves.keys[0].value, tables.curves.keys[1].value) = (-MAX_CURVE_VALUE, MAX_CURVE_VALUE);
    assert_eq!(BankData::copy(&tables.to_bytes()).unwrap().tables().curve_value(1, 0, 300), Some(0.0));
}

#[test]
fn curves_and_morph_targets_are_checked() {
    type Damage = fn(&mut CurveTablesBuf);
    let cases: [(Damage, &str); 13] = [
        (|t| t.curve_runs.push(Run::default()), "clips or meshes that it lacks"),
        (|t| t.target_runs.push(Run::default()), "clips or meshes that it lacks"),
        (|t| t.curve_runs[1].len = 3, "a run is out of range"),
        (|t| t.curves[1].name = 0, "the curves are out of order"),
        (|t| t.curves[1].name = 2, "in curve 1, an index is out of range"),
        (|t| t.curves[1].keys.len = 0, "in curve 1, the keys are missing"),
        (|t| t.keys[1].phase = 99, "in curve 0, the keys are missing or out of order"),
        (|t| t.keys[2].value = f32::NAN, "in curve key 2, a number"),
        (|t| t.keys[2].value = f32::MAX, "in curve key 2, a number is too large"),
        (|t| t.targets[0].default_weight = f32::NAN, "in morph target 0, a number"),
        (|t| t.targets[0].deltas.start = 1, "in morph target 0, a run is out of range"),
        (|t| t.deltas[0].vertex = 1, "in mesh 0, a morph target's vertex is out of range"),
        (|t| t.deltas[0].normal[1] = f32::INFINITY, "in morph delta 0, a number is not finite"),
    ];
    for (damage, words) in cases {
        let mut tables = tables();
        damage(&mut tables.curves);
        let message = refusal(&tables.to_bytes()).to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_small_bank_whose_records_all_share_one_long_run_is_refused_and_not_walked() {
    /// Its square is twice the steps that any of these banks is allowed, or more.
    const MANY: usize = 20_000;
    const ALL: Run = Run { start: 0, len: MANY as u32 };
    fn many<T: Copy>(table: &mut Vec<T>, record: T) {
        table.splice(0..0, std::iter::repeat_n(record, MANY));
    }
    type Damage = fn(&mut TablesBuf);
    let cases: [(Damage, &str); 6] = [
        (
            |t| {
                many(&mut t.markers, Marker::zeroed());
                many(&mut t.animations, Animation { markers: ALL, ..Animation::zeroed() });
            },
            "in animation",
        ),
        (
            |t| {
                let (track, len) = (t.root_tracks[0], ALL.len + 2);
                many(&mut t.root_keys, RootKey::default());
                t.root_tracks = vec![RootTrack { keys: Run { len, ..ALL }, ..track }; MANY];
            },
            "in root track",
        ),
        (
            |t| {
                t.geometry.clear();
                many(&mut t.points, Point::zeroed());
                many(&mut t.meshes, Mesh { points: ALL, ..Mesh::zeroed() });
            },
            "in mesh",
        ),
        (
            |t| {
                t.variants.push(Variant { decal: NONE, ..Variant::zeroed() });
                many(&mut t.groups, Run { start: 0, len: 1 });
                many(&mut t.models, Model { groups: ALL, ..Model::zeroed() });
            },
            "in model",
        ),
        (
            |t| {
                t.models.push(Model::zeroed());
                many(&mut t.indices, 0);
                many(&mut t.units, Unit { models: ALL, ..Unit::zeroed() });
            },
            "in unit",
        ),
        (
            |t| {
                let nodes = Run { start: 0, len: 1 };
                t.graphs.nodes.push(graphs::Node { parent: graphs::NO_NODE, end: 1, ..Zeroable::zeroed() });
                many(&mut t.graphs.parameters, Zeroable::zeroed());
                many(
                    &mut t.graphs.graphs,
                    graphs::Graph { parameters: ALL, nodes, fixed_words: 1, ..Zeroable::zeroed() },
                );
            },
            "in graph",
        ),
    ];
    for (damage, place) in cases {
        let mut tables = tables();
        damage(&mut tables);
        let message = refusal(&tables.to_bytes()).to_string();
        assert!(message.contains(place) && message.contains("too many records share long runs"), "{message}");
    }
}

#[test]
fn the_manual_gives_every_section_with_the_size_of_its_record() {
    let manual = include_str!("../../../docs/bank-format.md");
    for (tag, size) in Tables::record_sizes() {
        let tag = tag.escape_ascii();
        let ways = [format!("\n| `{tag}` | {size} |"), format!("\n`{tag}`, {size} bytes")];
        assert!(ways.iter().any(|way| manual.contains(way)), "{tag} has {size} bytes");
    }
}

/// Follows a bank's indices as the runtime does, but with every read checked.
fn walk(t: &Tables) {
    for clip in t.clips {
        t.name(clip.name);
        for phase in [0, 7, PHASE_ONE / 2, PHASE_ONE] {
            let place = clip.locate(t.timelines, phase);
            assert!(place.frame + 1 < clip.frames && (0.0..=1.0).contains(&place.alpha));
            for row in t.rows_of(clip).iter().filter(|row| row.bits != 0) {
                let start = i64::from(clip.keys + (place.frame + 1) * clip.frame_bytes) + i64::from(row.offset);
                assert!(t.keys[start as usize..].len() >= ROW_READ && t.ranges[row.ranges as usize..].len() >= 2);
            }
        }
    }
    for clip in 0..t.clips.len() as u32 {
        for curve in t.curves_of(clip) {
            t.name(curve.name);
            assert!(
                [0, 300, 500, PHASE_ONE].iter().all(|&at| t.curve_value(clip, curve.name, at).unwrap().is_finite())
            );
        }
    }
    for (mesh, geometry) in (0..).zip(t.geometry) {
        let mut deltas = t.morph_targets_of(mesh).iter().flat_map(|target| target.deltas.of(t.curves.deltas));
        assert!(deltas.all(|delta| delta.vertex < geometry.vertices.len));
    }
    for level in (0..t.meshes.len() as u32).flat_map(|mesh| t.levels_of(mesh)) {
        assert!(level.extras.of(t.surfaces.extras).len() <= level.vertices.of(t.vertices).len());
        for part in level.parts.of(t.surfaces.parts) {
            part.triangles.of(level.triangles.of(t.triangles));
            t.surface_text(part.node);
            let material = (part.material != NONE).then(|| t.surfaces.materials[part.material as usize]);
            for texture in material.iter().flat_map(|material| material.textures.of(t.surfaces.textures)) {
                assert!(texture.wrap.iter().all(|&wrap| usize::from(wrap) < Wrap::ALL.len()));
                t.surfaces.images[texture.image as usize].bytes.of(t.surfaces.image_bytes);
            }
        }
    }
    for skin in t.skins {
        let joints = t.rigs[skin.rig as usize].joints.of(t.joints);
        assert!(skin.joints.of(t.skin_joints).iter().all(|entry| (entry.joint as usize) < joints.len()));
    }
}

#[test]
fn a_mutated_bank_is_refused_or_safe_to_walk() {
    let original = tables().to_bytes();
    let mut opened = 0;
    for seed in 0..30_000 {
        let mut bytes = original.clone();
        for change in 0..=(seed % 3) as u8 {
            let random = xxhash_rust::xxh3::xxh3_64_with_seed(&[change], seed);
            bytes[(random >> 16) as usize % original.len()] =
                [0, 1, 2, 0x80, 0xFF, random as u8][(random >> 8) as usize % 6];
        }
        if let Ok(bank) = BankData::copy(&bytes) {
            walk(bank.tables());
            assert!(bytes[TABLE..] == original[TABLE..] || bank.verify().is_err(), "seed {seed}");
            opened += 1;
        }
    }
    assert!((3_000..27_000).contains(&opened), "{opened} opened, so the mutations are too mild or too harsh");
}
