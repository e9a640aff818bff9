//! Reads a model file of any format as it is, damaged in seeded ways, and saved in the ways that people do.

use crate::gltf_file::Random;
use throng_baker::Baker;
use throng_formats::source::{SourceError, scene::Scene};

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Scene, SourceError> {
    Scene::from_bytes(name, bytes.as_ref(), &|reference| unreachable!("{name} may not load {reference}"))
}

/// Every cut or altered copy must give an error that names the file, or else finite poses.
pub fn assert_survives(name: &str, clean: &[u8]) {
    let mut random = Random(7);
    let (mut accepted, mut refused) = (0, 0);
    for round in 0..600 {
        let (mut bytes, at) = (clean.to_vec(), random.below(clean.len()));
        match round % 4 {
            0 => bytes.truncate(at),
            1 => bytes[at] = random.below(256) as u8,
            2 => drop(bytes.drain(at..clean.len().min(at + random.below(40)))),
            _ => drop(bytes.splice(at..at, ["9999999", "e300", "-", "nan", "{", "}", "\""][random.below(7)].bytes())),
        }
        match read(name, bytes) {
            Ok(scene) => {
                let moments = scene.takes.iter().map(|take| Some((take, 0.37 * take.duration))).chain([None]);
                assert!(moments.flat_map(|at| scene.pose(at)).all(|node| node.is_finite()), "round {round}");
                accepted += 1;
            }
            Err(error) => {
                assert_eq!(error.file, name);
                refused += 1;
            }
        }
    }
    assert!(accepted > 0 && refused > 0, "{accepted} accepted, {refused} refused");
}

/// `clean` must hold only letters of Latin-1.
pub fn assert_bakes_alike_however_saved(name: &str, clean: &str) {
    let bake = |bytes: Vec<u8>| Baker::new().input_files("", [(name, bytes)]).bake().unwrap().bytes().to_vec();
    let (marked, expected) = (format!("\u{feff}{clean}"), bake(clean.into()));
    let forms = [
        marked.clone().into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace('\n', " \t\n\n\t").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        clean.chars().map(|letter| letter as u8).collect(),
    ];
    for (form, bytes) in forms.into_iter().enumerate() {
        assert!(bake(bytes) == expected, "form {form}");
    }
}

/// A node in model space, at a time in the first take.
pub fn place(scene: &Scene, name: &str, time: f64) -> glam::DAffine3 {
    let node = scene.nodes.iter().position(|node| node.name == name).unwrap();
    scene.pose(scene.takes.first().map(|take| (take, time)))[node]
}

pub fn joint_names(scene: &Scene) -> Vec<&str> {
    scene.joints.iter().map(|&node| &*scene.nodes[node].name).collect()
}
