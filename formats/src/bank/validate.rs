//! Checks every offset, count and index that the runtime trusts. It reads neither keys, ranges nor vertices.

use super::{BankError, Tables, records::*, root_records::*, unit_records::*};
use std::{cell::Cell, ops::Deref};

/// How many records the checks may walk through: this many, and [`STEPS_FOR_A_BYTE`] more for each byte of the tables.
const FREE_STEPS: u64 = 1 << 24;
/// As many as if every pin of a graph had the longest value.
const STEPS_FOR_A_BYTE: u64 = 32;

/// What is wrong with a record.
pub(super) type Checked = Result<(), &'static str>;

pub(super) fn ensure(holds: bool, fault: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(fault) }
}

pub(super) fn index<T>(index: u32, table: &[T]) -> Result<&T, &'static str> {
    table.get(index as usize).ok_or("an index is out of range")
}

pub(super) fn optional<T>(at: u32, table: &[T]) -> Checked {
    if at == NONE { Ok(()) } else { index(at, table).map(drop) }
}

pub(super) fn run<T>(run: Run, table: &[T]) -> Result<&[T], &'static str> {
    table.get(run.start as usize..).and_then(|rest| rest.get(..run.len as usize)).ok_or("a run is out of range")
}

/// Tables that are being checked. Any number of records can share one long run, so without a limit on the steps a small
/// file could take hours to open.
pub(super) struct Inspection<'a> {
    tables: Tables<'a>,
    steps_left: Cell<u64>,
}

impl<'a> Deref for Inspection<'a> {
    type Target = Tables<'a>;

    fn deref(&self) -> &Tables<'a> {
        &self.tables
    }
}

impl Inspection<'_> {
    /// As [`run`], for records that will each be looked at, and whose count has no small limit.
    pub fn walk<'t, T>(&self, records: Run, table: &'t [T]) -> Result<&'t [T], &'static str> {
        let records = run(records, table)?;
        let left = self.steps_left.get().checked_sub(records.len() as u64);
        self.steps_left.set(left.ok_or("too many records share long runs")?);
        Ok(records)
    }
}

pub(super) fn finite(numbers: &[f32]) -> Checked {
    // With no early exit, whole vectors are checked at once.
    ensure(numbers.iter().fold(true, |all, number| all & number.is_finite()), "a number is not finite")
}

pub(super) fn each<T>(what: &str, table: &[T], check: impl Fn(&T) -> Checked) -> Result<(), BankError> {
    table.iter().enumerate().try_for_each(|(place, record)| {
        check(record).map_err(|fault| BankError::Damaged(format!("in {what} {place}, {fault}")))
    })
}

/// A table is checked after those whose checks it relies on.
pub(super) fn validate(&tables: &Tables) -> Result<(), BankError> {
    let t = &Inspection { tables, steps_left: Cell::new(FREE_STEPS + STEPS_FOR_A_BYTE * tables.bytes()) };
    let fits = t.space.len() == 1 && t.bones.is_sorted_by_key(|bone| bone.rig) && t.name_order.len() == t.names.len();
    let fits = fits && [0, t.joints.len()].contains(&t.envelopes.len()) && t.sweep_runs.len() <= t.clips.len();
    let text = std::str::from_utf8(t.text).ok().filter(|_| fits && [0, t.meshes.len()].contains(&t.geometry.len()));
    let text = text.ok_or_else(|| BankError::Damaged("its sections do not belong together".into()))?;
    let name = |name| index(name, t.names).map(drop);

    each("space", t.space, |space| {
        let is_known = space.up <= 2 && space.handedness <= 2 && space.forward <= 1;
        ensure(is_known && (0.0..=f32::MAX).contains(&space.metres_per_unit), "an axis or the unit is unknown")
    })?;
    each("name", t.names, |&name| {
        run(name, t.text)?;
        ensure(text.get(name.start as usize..(name.start + name.len) as usize).is_some(), "the text is not UTF-8")
    })?;
    each("sorted name", t.name_order, |&sorted| name(sorted))?;
    each("joint", t.joints, |joint| name(joint.name).and(finite(&[joint.extent])))?;
    each("envelope", t.envelopes, |envelope| finite(bytemuck::cast_slice(&[*envelope])))?;
    each("marker", t.markers, |marker| {
        name(marker.name)?;
        ensure(marker.phase <= PHASE_ONE && marker.kind <= Marker::NOTE, "the phase or the kind is out of range")
    })?;
    each("point", t.points, |point| name(point.name).and(finite(&point.offset)))?;
    each("rig", t.rigs, |rig| name(rig.name).and(hierarchy(t, rig)))?;
    each("bone", t.bones, |bone| {
        name(bone.name).and(ensure(bone.joint < index(bone.rig, t.rigs)?.joints.len, "the joint is out of range"))
    })?;
    each("root track", t.root_tracks, |track| root_track(t, track))?;
    each("clip", t.clips, |record| name(record.name).and(optional(record.take, t.names)).and(clip(t, record)))?;
    each("run of sweeps", t.sweep_runs, |&sweeps| run(sweeps, t.sweeps).map(drop))?;
    each("sweep", t.sweeps, |sweep| finite(bytemuck::cast_slice(&sweep.columns)))?;
    each("skin", t.skins, |record| skin(t, record))?;
    each("run of finished clips", t.finished_runs, |&clips| run(clips, t.finished).map(drop))?;
    each("finished clip", t.finished, |clip| {
        let lines = half_palette_lines(index(clip.skin, t.skins)?.joints.len).checked_mul(clip.frames);
        run(Run { start: clip.lines, len: lines.unwrap_or(u32::MAX) }, t.finished_lines)?;
        ensure(clip.frames >= 2, "the count of frames is out of range").and(finite(&clip.steps))
    })?;
    each("mesh", t.meshes, |record| name(record.name).and(mesh(t, record)))?;
    for (place, rig) in t.rigs.iter().enumerate() {
        rig_links(t, place as u32, rig).map_err(|fault| BankError::Damaged(format!("in rig {place}, {fault}")))?;
    }
    each("geometry", t.geometry, |mesh| {
        run(mesh.vertices, t.vertices).and(run(mesh.triangles, t.triangles)).map(drop)
    })?;
    super::curves::validate(t)?;
    super::surfaces::validate(t)?;
    validate_units(t)?;
    super::trees::validate(t)?;
    super::graphs::validate(t)?;
    super::objects::validate(t)
}

fn hierarchy(t: &Tables, rig: &Rig) -> Checked {
    let joints = run(rig.joints, t.joints)?;
    ensure((1..=MAX_JOINTS).contains(&joints.len()), "the count of joints is out of range")?;
    ensure(rig.blocks as usize <= MAX_JOINTS / BLOCK, "there are too many blocks")?;
    let mut taken = [false; MAX_JOINTS];
    for (place, joint) in joints.iter().enumerate() {
        let slot = usize::from(joint.slot);
        ensure(slot < rig.blocks as usize * BLOCK && !taken[slot], "a slot is out of range or used twice")?;
        taken[slot] = true;
        // In depth-first order, a joint's parent is the joint before it or one of that joint's ancestors.
        let mut above = (place as u16).wrapping_sub(1);
        while above != joint.parent && above != NO_PARENT {
            above = joints[usize::from(above)].parent;
        }
        ensure(above == joint.parent, "the joints are not in depth-first order")?;
    }
    finite(&[rig.size, rig.reach, rig.stretch])
}

fn rig_links(t: &Inspection, place: u32, rig: &Rig) -> Checked {
    let rest = index(rig.rest, t.clips)?;
    ensure(rest.rig == place && t.rows_of(rest).iter().all(|row| row.bits == 0), "the rest pose is not one")?;
    ensure(t.rig_of(index(rig.skeleton, t.meshes)?) == place, "the skeleton is another rig's")?;
    t.walk(rig.meshes, t.indices)?.iter().try_for_each(|&mesh| {
        let mesh = index(mesh, t.meshes)?;
        let joint = t.points.get(mesh.mount as usize).map_or(NONE, |mount| mount.joint);
        ensure([place, NONE].contains(&t.rig_of(mesh)), "a mesh is another rig's")?;
        ensure(joint == NONE || joint < rig.joints.len, "a mesh sits on a joint that is out of range")
    })
}

fn markers(t: &Inspection, markers: Run) -> Checked {
    ensure(t.walk(markers, t.markers)?.is_sorted_by_key(|marker| marker.phase), "the markers are out of order")
}

fn clip(t: &Inspection, clip: &Clip) -> Checked {
    let rig = index(clip.rig, t.rigs)?;
    ensure((2..1 << 30).contains(&clip.frames), "the count of frames is out of range")?;
    ensure(clip.hold <= PHASE_ONE && clip.duration_us <= MAX_DURATION_US, "the length is out of range")?;
    if clip.timeline != NONE {
        run(Run { start: clip.timeline, len: 2 * clip.frames }, t.timelines)?;
    }
    let last_frame = i64::from(clip.frames - 1) * i64::from(clip.frame_bytes);
    ensure(i64::from(clip.keys) + last_frame <= t.keys.len() as i64, "the frames are out of range")?;
    for row in run(Run { start: clip.rows, len: rig.blocks * CHANNELS as u32 }, t.rows)? {
        run(Run { start: row.ranges, len: if row.bits == 0 { 1 } else { 2 } }, t.ranges)?;
        let first = i64::from(clip.keys) + i64::from(row.offset);
        let inside = first >= 0 && first + last_frame + ROW_READ as i64 <= t.keys.len() as i64;
        ensure(
            if row.bits == 0 { row.offset == 0 } else { matches!(row.bits, 8 | 16) && inside },
            "a row is out of range",
        )?;
    }
    markers(t, clip.markers)?;
    ensure(clip.root_track as usize <= t.root_tracks.len(), "the root track is out of range")?;
    let body = t.root_track_of(clip).map_or(0, |track| track.joint);
    ensure(body < rig.joints.len, "the root track's joint is out of range")?;
    finite(bytemuck::cast_slice(&[clip.bounds])).and(finite(&[clip.added_reach, clip.error, clip.error_bound]))
}

fn root_track(t: &Inspection, track: &RootTrack) -> Checked {
    let keys = t.walk(track.keys, t.root_keys)?;
    ensure(matches!(track.up, 1 | 2), "the axis is unknown")?;
    let whole = matches!(keys, [first, .., last] if *first == RootKey::default() && last.phase == PHASE_ONE);
    ensure(whole && keys.is_sorted_by_key(|key| key.phase), "the keys do not run from the start to the end")?;
    keys.iter().chain([&track.start]).try_for_each(|key| finite(&key.translation).and(finite(&[key.turn])))
}

fn skin(t: &Tables, skin: &Skin) -> Checked {
    let (rig, joints) = (index(skin.rig, t.rigs)?, run(skin.joints, t.skin_joints)?);
    ensure((1..=MAX_JOINTS).contains(&joints.len()), "the count of joints is out of range")?;
    joints.iter().try_for_each(|joint| {
        ensure(joint.joint < rig.joints.len, "a joint is out of range").and(finite(&joint.inverse_bind))
    })
}

fn mesh(t: &Inspection, mesh: &Mesh) -> Checked {
    optional(mesh.skin, t.skins)?;
    optional(mesh.mount, t.points)?;
    let rig = t.rig_of(mesh);
    let still = if mesh.still == NONE { NONE } else { index(mesh.still, t.clips)?.rig };
    ensure(still == rig, "the still pose is another rig's")?;
    let joints = t.rigs.get(rig as usize).map_or(0, |rig| rig.joints.len);
    let on_the_rig = |point: &Point| point.joint == NONE || point.joint < joints;
    ensure(t.walk(mesh.points, t.points)?.iter().all(on_the_rig), "a prop point's joint is out of range")?;
    finite(bytemuck::cast_slice(&[mesh.bounds]))
}

fn validate_units(t: &Inspection) -> Result<(), BankError> {
    let name = |name| index(name, t.names).map(drop);
    each("pair", t.pairs, |pair| name(pair.key).and(name(pair.value)))?;
    each("decal", t.decals, |decal| finite(bytemuck::cast_slice(&[*decal])))?;
    each("prop", t.props, |prop| {
        ensure(prop.kind <= Prop::PROJECTILE, "the kind is unknown")?;
        name(prop.point).and(optional(prop.model, t.models)).and(finite(&prop.height_limits))
    })?;
    each("animation", t.animations, |animation| {
        name(animation.state).and(name(animation.written)).and(optional(animation.id, t.names))?;
        optional(animation.clip, t.clips).and(markers(t, animation.markers))
    })?;
    each("variant", t.variants, |variant| {
        if variant.mesh != MISSING {
            optional(variant.mesh, t.meshes)?;
        }
        name(variant.name).and(optional(variant.decal, t.decals)).and(optional(variant.particles, t.names))?;
        run(variant.textures, t.pairs)
            .and(run(variant.props, t.props))
            .and(run(variant.animations, t.animations))
            .map(drop)
    })?;
    each("group", t.groups, |&group| ensure(!run(group, t.variants)?.is_empty(), "there is no variant"))?;
    each("model", t.models, |model| {
        let bits: u64 = t.walk(model.groups, t.groups)?.iter().map(|&group| u64::from(choice_bits(group))).sum();
        name(model.name).and(optional(model.material, t.names)).and(ensure(bits <= 64, "there are too many choices"))
    })?;
    each("attack", t.attacks, |attack| {
        name(attack.state).and(optional(attack.projectile, t.models)).and(finite(&[attack.launch_height]))
    })?;
    each("unit's driver", t.unit_drivers, |driver| {
        ensure((driver.tree == NONE) != (driver.graph == NONE), "it is not one tree or one graph")?;
        name(driver.unit).and(optional(driver.tree, t.trees.trees)).and(optional(driver.graph, t.graphs.graphs))
    })?;
    each("unit", t.units, |unit| {
        let models = t.walk(unit.models, t.indices)?;
        ensure(!models.is_empty() && models.iter().all(|&model| index(model, t.models).is_ok()), "a model is missing")?;
        run(unit.attacks, t.attacks).and(run(unit.sounds, t.pairs))?;
        name(unit.name).and(finite(&[unit.walk_speed, unit.run_speed]))
    })
}
