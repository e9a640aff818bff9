//! Writes glTF files whose every field a test can reach, so that it can also write wrong ones.

use crate::decoder::Decoder;
use glam::{DQuat, DVec3};
use serde_json::{Value, json};
use throng_baker::{BakeError, Baker};
use throng_formats::source::scene::Scene;

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

/// A quaternion's four numbers.
pub fn turn(axis: DVec3, degrees: f64) -> [f64; 4] {
    DQuat::from_axis_angle(axis, degrees.to_radians()).to_array()
}

/// A small seeded generator (SplitMix64).
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ (mixed >> 31)) % count as u64) as usize
    }

    /// From −1 to 1.
    pub fn signed(&mut self) -> f64 {
        self.below(2_000_001) as f64 / 1e6 - 1.0
    }

    pub fn vector(&mut self) -> DVec3 {
        DVec3::new(self.signed(), self.signed(), self.signed())
    }
}

impl Gltf {
    pub fn new(nodes: Value) -> Self {
        Self { json: json!({"asset": {"version": "2.0"}, "nodes": nodes}), buffer: Vec::new() }
    }

    /// Three skinned joints, `a`, `b` and `c`, a metre apart along +X. Its error bound is 1 mm.
    pub fn arm() -> Self {
        let mut file = Self::new(json!([
            {"name": "a", "children": [1]},
            {"name": "b", "children": [2], "translation": [1, 0, 0]},
            {"name": "c", "translation": [1, 0, 0]},
        ]));
        file.push("skins", json!({"joints": [0, 1, 2]}));
        file
    }

    /// Appends to a top-level list and returns the index.
    pub fn push(&mut self, list: &str, value: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(value);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    /// An accessor of any component type.
    pub fn accessor<T: bytemuck::Pod, const N: usize>(&mut self, component: u32, elements: &[[T; N]]) -> usize {
        let view = self.view(bytemuck::cast_slice(elements.as_flattened()));
        let kind = if N == 1 {
            "SCALAR".into()
        } else if N == 16 {
            "MAT4".into()
        } else {
            format!("VEC{N}")
        };
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "count": elements.len(), "type": kind}),
        )
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f64; N]]) -> usize {
        self.accessor(5126, &elements.iter().map(|element| element.map(|number| number as f32)).collect::<Vec<_>>())
    }

    /// Starts an animation, which later channels join.
    pub fn take(&mut self, name: &str) -> &mut Self {
        self.push("animations", json!({"name": name, "channels": [], "samplers": []}));
        self
    }

    /// A channel whose outputs are already an accessor.
    pub fn channel(&mut self, target: Value, interpolation: &str, times: &[f64], output: usize) -> &mut Self {
        let input = self.floats(times.as_chunks::<1>().0);
        let take = self.json["animations"].as_array_mut().unwrap().last_mut().unwrap();
        let samplers = take["samplers"].as_array_mut().unwrap();
        samplers.push(json!({"input": input, "output": output, "interpolation": interpolation}));
        let channel = json!({"sampler": samplers.len() - 1, "target": target});
        take["channels"].as_array_mut().unwrap().push(channel);
        self
    }

    pub fn curve<const N: usize>(
        &mut self,
        node: usize,
        path: &str,
        mode: &str,
        times: &[f64],
        keys: &[[f64; N]],
    ) -> &mut Self {
        let output = self.floats(keys);
        self.channel(json!({"node": node, "path": path}), mode, times, output)
    }

    pub fn linear<const N: usize>(&mut self, node: usize, path: &str, times: &[f64], keys: &[[f64; N]]) -> &mut Self {
        self.curve(node, path, "LINEAR", times, keys)
    }

    /// Puts a mesh on `node`, and returns the node's index. With `follows`, each vertex follows one entry of a skin.
    pub fn mesh(&mut self, mut node: Value, positions: &[[f64; 3]], follows: &[u8]) -> usize {
        let mut attributes = json!({"POSITION": self.floats(positions)});
        if !follows.is_empty() {
            attributes["JOINTS_0"] =
                self.accessor(5121, &follows.iter().map(|&joint| [joint, 0, 0, 0]).collect::<Vec<_>>()).into();
            attributes["WEIGHTS_0"] = self.floats(&vec![[1.0, 0.0, 0.0, 0.0]; follows.len()]).into();
        }
        node["mesh"] = self.push("meshes", json!({"primitives": [{"attributes": attributes}]})).into();
        self.push("nodes", node)
    }

    /// A skinned tree of joints with a mesh, and takes with every kind of curve at uneven times.
    pub fn random(random: &mut Random, joints: usize) -> Self {
        let mut file = Self::new(json!([]));
        for joint in 0..joints {
            let (translation, rotation) = ((random.vector() * 0.3).to_array(), turn(random.vector().normalize(), 40.0));
            file.push(
                "nodes",
                json!({"name": format!("j{joint}"), "translation": translation, "rotation": rotation, "children": []}),
            );
            if joint > 0 {
                let parent = joint - 1 - random.below(joint.min(5));
                file.json["nodes"][parent]["children"].as_array_mut().unwrap().push(joint.into());
            }
        }
        file.push("skins", json!({"joints": (0..joints).rev().collect::<Vec<_>>()}));
        let positions: Vec<[f64; 3]> = (0..12).map(|_| (random.vector() * 0.4).to_array()).collect();
        let follows: Vec<u8> = (0..12).map(|_| random.below(joints) as u8).collect();
        file.mesh(json!({"skin": 0}), &positions, &follows);
        for take in ["one", "two"] {
            file.take(take);
            for joint in (0..joints).filter(|joint| joint % 4 != 3) {
                let mode = ["LINEAR", "LINEAR", "CUBICSPLINE", "STEP"][random.below(4)];
                let times: Vec<f64> =
                    (0..4).map(|key| f64::from(key * 250 + random.below(200) as u32) / 1000.0).collect();
                let keys = 0..if mode == "CUBICSPLINE" { 12 } else { 4 };
                match random.below(6) {
                    0 => file.curve(
                        joint,
                        "translation",
                        mode,
                        &times,
                        &Vec::from_iter(keys.map(|_| (random.vector() * 0.3).to_array())),
                    ),
                    1 => file.curve(
                        joint,
                        "scale",
                        mode,
                        &times,
                        &Vec::from_iter(keys.map(|_| (random.vector() * 0.2 + 1.0).to_array())),
                    ),
                    _ => {
                        let keys = keys.map(|_| turn(random.vector().normalize(), 70.0 * random.signed()));
                        file.curve(joint, "rotation", mode, &times, &Vec::from_iter(keys))
                    }
                };
            }
        }
        file
    }

    /// The JSON, with its buffer at `uri`.
    pub fn text(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"uri": uri, "byteLength": self.buffer.len()}]);
        serde_json::to_string_pretty(&json).unwrap()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        let mut json = json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let size = |size: usize| (size as u32).to_le_bytes();
        let header = [*b"glTF", size(2), size(28 + json.len() + self.buffer.len()), size(json.len()), *b"JSON"];
        [header.as_flattened(), &json, &size(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    /// The file as read, before any baking.
    pub fn scene(&self) -> Scene {
        Scene::from_bytes("a.glb", &self.glb(), &|_| unreachable!("a .glb has its buffer inside")).unwrap()
    }

    /// A bake of this file as `a.glb`.
    pub fn baker(&self) -> Baker {
        Baker::new().input_files("", [("a.glb", self.glb())]).root_motion(false)
    }

    /// Bakes it, which must give no warning.
    #[track_caller]
    pub fn bake(&self) -> Decoder {
        Decoder::bake(self.baker())
    }

    #[track_caller]
    pub fn refusal(&self) -> BakeError {
        self.baker().bake().unwrap_err()
    }
}
