//! Morph targets and `weights` channels.

use super::{BASE, animate, assert_same_shape, face, face_at};
use crate::decoder::{Decoder, assert_near, assert_says};
use crate::gltf_file::{Gltf, Random};
use glam::DVec3;
use serde_json::json;
use throng_baker::Geometry;

/// A file with no joints, and a face on node 0.
fn lone_face() -> Gltf {
    let mut file = Gltf::new(json!([]));
    face(&mut file, json!({"name": "Face"}), ["smile", "blink"]);
    file
}

#[test]
fn a_take_of_only_weights_is_a_clip_with_a_curve_for_each_target() {
    let mut file = lone_face();
    animate(file.take("t"), 0, "LINEAR", &[0.0, 0.5, 1.0, 2.0], &[[0.0, 0.5], [0.5, 0.5], [1.0, 0.5], [-1.0, 0.5]]);
    let bank = file.bake();
    assert_eq!(bank.curves("t"), [("blink", 1), ("smile", 3)]);
    assert_eq!((bank.clip("t").duration_us, bank.curve("t", "smile", 1.0)), (2_000_000, 1.0));
    bank.assert_curve("t", "smile", 1e-6, |time| time.min(3.0 - 2.0 * time));
    bank.assert_curve("t", "blink", 0.0, |_| 0.5);
}

#[test]
fn a_step_jumps_on_its_very_microsecond() {
    let mut file = lone_face();
    animate(file.take("t"), 0, "STEP", &[0.0, 0.1, 0.3, 0.7], &[[0.0; 2], [1.0, 0.0], [0.25, 0.0], [0.5, 0.0]]);
    let bank = file.bake();
    let values = [0.099_999, 0.1, 0.299_999, 0.3, 0.699_999, 0.7].map(|time| bank.curve("t", "smile", time));
    assert_eq!(values, [0.0, 1.0, 1.0, 0.25, 0.25, 0.5]);
    let trimmed = Decoder::bake(file.baker().set("clips.t", "{ trimStart = 0.1, trimEnd = 0.3 }"));
    assert_eq!([0.0, 0.199_999, 0.2].map(|time| trimmed.curve("t", "smile", time)), [1.0, 1.0, 0.25]);
}

#[test]
fn splines_stay_within_a_ten_thousandth_of_their_range_however_they_are_trimmed() {
    for seed in 0..12 {
        let mut random = Random(seed);
        let times = [0.0, 0.125, 0.75, 1.0];
        let rows =
            Vec::from_iter((0..12).map(|row| [0, 1].map(|_| random.signed() * if row % 3 == 1 { 1.0 } else { 9.0 })));
        let start = random.below(400) as f64 / 1000.0;
        let mut file = lone_face();
        animate(file.take("t"), 0, "CUBICSPLINE", &times, &rows);
        let bank = Decoder::bake(file.baker().set("clips.t.trimStart", start.to_string()));
        for (target, name) in ["smile", "blink"].into_iter().enumerate() {
            // The formula of glTF's appendix C.
            let hermite = |time: f64| {
                let key = times[1..3].partition_point(|&key| key <= time + start);
                let gap = times[key + 1] - times[key];
                let (t, row) = ((time + start - times[key]) / gap, |row: usize| rows[3 * key + row][target]);
                (2.0 * t * t * t - 3.0 * t * t + 1.0) * row(1)
                    + gap * (t * t * t - 2.0 * t * t + t) * row(2)
                    + (3.0 * t * t - 2.0 * t * t * t) * row(4)
                    + gap * (t * t * t - t * t) * row(3)
            };
            let values = || (0..=1000).map(|step| hermite((1.0 - start) * f64::from(step) / 1000.0));
            let range = values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min);
            bank.assert_curve("t", name, 1e-4 * range, hermite);
        }
    }
}

#[test]
fn a_sampled_curve_keeps_only_its_corners() {
    let mut file = lone_face();
    let times = Vec::from_iter((0..=120).map(|frame| f64::from(frame) / 60.0));
    let ramp = |time: f64| (4.0 * (time - 0.5)).clamp(0.0, 1.0);
    animate(file.take("t"), 0, "LINEAR", &times, &Vec::from_iter(times.iter().map(|&time| [ramp(time); 2])));
    let bank = file.bake();
    bank.assert_curve("t", "smile", 1e-6, ramp);
    assert_eq!((bank.curves("t"), bank.tables().curves.keys.len()), (vec![("blink", 4), ("smile", 4)], 4));
}

#[test]
fn the_vertices_have_the_default_weights_and_the_deltas_lead_to_any_others() {
    let mut file = lone_face();
    file.json["meshes"][0]["weights"] = json!([0.25, 1]);
    file.push("nodes", json!({"name": "Twin", "mesh": 0, "weights": [0.5, 0]}));
    let bank = file.bake();
    for (mesh, defaults) in [("a.glb#Face", [0.25, 1.0]), ("a.glb#Twin", [0.5, 0.0])] {
        assert_eq!(bank.targets(mesh), [("smile", defaults[0] as f32), ("blink", defaults[1] as f32)]);
        for weights in [defaults, [0.0, 0.0], [1.0, -0.5]] {
            assert_same_shape(&bank.morphed(mesh, &weights), &face_at(weights));
        }
    }
    assert_eq!(bank.tables().curves.deltas.len(), 4);
}

#[test]
fn a_bank_without_geometry_keeps_the_names_and_default_weights() {
    let mut file = lone_face();
    file.json["nodes"][0]["weights"] = json!([0.5, 0]);
    file.json["meshes"][0]["extras"] = json!({"targetNames": [7]});
    let bank = Decoder::bake(file.baker().geometry(Geometry::Omit));
    assert_eq!(bank.targets("a.glb#Face"), [("Face#0", 0.5), ("Face#1", 0.0)]);
    assert!(bank.tables().curves.deltas.is_empty());
}

#[test]
fn art_without_curves_or_targets_gives_no_sections_for_them() {
    let bank = Gltf::random(&mut Random(1), 5).baker().bake().unwrap();
    for tag in [b"CRUN", b"CURV", b"CKEY", b"MRUN", b"MTGT", b"MDLT"] {
        assert!(!bank.bytes()[..1024].windows(4).any(|four| four == tag));
    }
}

#[test]
fn hundreds_of_sparse_targets_on_a_large_mesh_cost_only_what_they_move() {
    const VERTICES: usize = 30_000;
    let mut file = Gltf::new(json!([]));
    file.mesh(json!({"name": "Face"}), &vec![[0.0; 3]; VERTICES], &[]);
    let (indices, values) = (file.view(&29_999u16.to_le_bytes()), file.view(bytemuck::bytes_of(&[1f32, 2.0, 3.0])));
    let indices = json!({"bufferView": indices, "componentType": 5123});
    let sparse = json!({"count": 1, "indices": indices, "values": {"bufferView": values}});
    let moves =
        file.push("accessors", json!({"componentType": 5126, "count": VERTICES, "type": "VEC3", "sparse": sparse}));
    file.json["meshes"][0]["primitives"][0]["targets"] = json!(vec![json!({"POSITION": moves}); 400]);
    let bank = file.bake();
    assert_eq!(bank.tables().curves.deltas.len(), 400);
    assert_near(bank.morphed("a.glb#Face", &[0.01; 400])[29_999][0], [4.0, 8.0, 12.0], 1e-9);
}

#[test]
fn a_target_reaches_every_primitive_and_instance() {
    let mut file = lone_face();
    let primitive = file.json["meshes"][0]["primitives"][0].clone();
    file.json["meshes"][0]["primitives"] = json!([primitive, primitive]);
    let scales = file.floats(&[[1.0; 3], [2.0; 3]]);
    file.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": scales}}});
    let once = face_at([1.0, 0.5]).repeat(2);
    let doubled = Vec::from_iter(once.iter().map(|&[position, normal]| [2.0 * position, normal]));
    assert_same_shape(&file.bake().morphed("a.glb#Face", &[1.0, 0.5]), &[once, doubled].concat());
}

#[test]
fn targets_of_one_name_share_a_curve_unless_they_move_differently() {
    let mut file = lone_face();
    let teeth = face(&mut file, json!({"name": "Teeth"}), ["smile", "blink"]);
    animate(file.take("t"), 0, "LINEAR", &[0.0, 1.0], &[[0.0, 0.0], [1.0, 1.0]]);
    animate(&mut file, teeth, "LINEAR", &[0.0, 1.0], &[[0.0, 0.0], [1.0, 0.5]]);
    let baked = file.baker().bake().unwrap();
    assert_says(&baked.warnings()[0], "object `Teeth`: its `blink` does not move like that of `Face`");
    let bank = Decoder::new(&baked);
    assert_eq!(bank.targets("a.glb#Teeth"), [("smile", 0.0), ("blink#Teeth", 0.0)]);
    assert_eq!(["smile", "blink", "blink#Teeth"].map(|name| bank.curve("t", name, 1.0)), [1.0, 1.0, 0.5]);
}

#[test]
fn a_pointer_drives_one_weight() {
    let mut file = lone_face();
    let output = file.floats(&[[0.0], [1.0]]);
    let pointer = json!({"KHR_animation_pointer": {"pointer": "/nodes/0/weights/1"}});
    file.take("t").channel(json!({"path": "pointer", "extensions": pointer}), "LINEAR", &[0.0, 1.0], output);
    assert_eq!(file.bake().curves("t"), [("blink", 2)]);
}

#[test]
fn bounds_hold_a_skinned_mesh_at_its_weights() {
    let mut file = Gltf::arm();
    let node = face(&mut file, json!({"name": "Face", "skin": 0}), ["smile", "blink"]);
    animate(file.take("t"), node, "LINEAR", &[0.0, 1.0], &[[0.0, 0.0], [3.0, 1.0]]);
    let bank = file.bake();
    // The skin has no inverse bind matrices, so each vertex is also moved along X by its joint's place.
    for (bounds, step) in [(bank.clip("t").bounds, DVec3::X), (bank.mesh("a.glb#Face").bounds, DVec3::ZERO)] {
        let [min, max] = [bounds.min, bounds.max].map(|corner| glam::Vec3::from(corner).as_dvec3());
        for (at, [position, _]) in face_at([3.0, 1.0]).into_iter().enumerate() {
            let drawn = position + step * at as f64;
            assert_eq!(drawn.clamp(min, max), drawn);
        }
    }
}

#[test]
fn faults_name_their_part() {
    type Damage = fn(&mut Gltf);
    let cases: [(Damage, &str); 5] = [
        (
            |file| animate(file.take("t"), 0, "LINEAR", &[0.0, 1.0], &[[0.0; 2]]),
            "samplers[0]: its 2 times need 4 outputs",
        ),
        (|file| animate(file.take("t"), 0, "LINEAR", &[0.0], &[[f64::NAN; 2]]), "must be a finite number"),
        (
            |file| animate(file.take("t"), 0, "LINEAR", &[0.0], &[[1e20, 0.0]]),
            "clip `a.glb#t`: its curve `smile` reaches 1",
        ),
        (
            |file| file.json["meshes"][0]["primitives"][0]["targets"][1]["POSITION"] = file.floats(&BASE[..2]).into(),
            "primitives[0].targets[1]: accessors[6] has 2 elements, for 3 vertices",
        ),
        (
            |file| {
                file.json["meshes"][0]["primitives"][0]["targets"][0]["POSITION"] =
                    file.floats(&[[f64::NAN; 3]; 3]).into()
            },
            "targets[0]: the POSITION of vertex 0 must be finite",
        ),
    ];
    for (damage, words) in cases {
        let mut file = lone_face();
        damage(&mut file);
        assert_says(&file.refusal(), words);
    }
}
