//! The binary chunk of a `.glb` file, and the JSON that describes what is in it.

use super::{Interpolation, Keys, Mesh, Take};
use glam::Vec3;
use serde_json::{Value, json};
use std::sync::Arc;

const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const VERTEX_DATA: Option<u32> = Some(34962);
const INDEX_DATA: Option<u32> = Some(34963);

/// The binary chunk and its accessors. Every element is a multiple of four bytes, so only images need padding.
#[derive(Default)]
pub struct Buffer {
    pub bytes: Vec<u8>,
    pub views: Vec<Value>,
    pub accessors: Vec<Value>,
    /// Lists of key times already written, with their accessors: most channels of a take have the same one.
    times: Vec<(Vec<f32>, usize)>,
    /// For each material, its PNG file and the view that holds that.
    images: Vec<(Arc<[u8]>, usize)>,
}

impl Buffer {
    fn accessor<const SIZE: usize>(
        &mut self,
        components: impl Iterator<Item = [u8; SIZE]>,
        component_type: u32,
        width: usize,
        target: Option<u32>,
    ) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(components.flatten());
        let length = self.bytes.len() - start;
        let mut view = json!({ "buffer": 0, "byteOffset": start, "byteLength": length });
        if let Some(target) = target {
            view["target"] = json!(target);
        }
        let shape = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        self.accessors.push(json!({
            "bufferView": self.views.len(),
            "componentType": component_type,
            "count": length / (SIZE * width),
            "type": shape,
        }));
        self.views.push(view);
        self.accessors.len() - 1
    }

    pub fn floats<const WIDTH: usize>(&mut self, items: &[[f32; WIDTH]], target: Option<u32>) -> usize {
        self.accessor(items.as_flattened().iter().map(|value| value.to_le_bytes()), FLOAT, WIDTH, target)
    }

    /// Positions and key times must state their bounds.
    fn bounded_floats<const WIDTH: usize>(&mut self, items: &[[f32; WIDTH]], target: Option<u32>) -> usize {
        let index = self.floats(items, target);
        let column = |axis: usize| items.iter().map(move |item| item[axis]);
        self.accessors[index]["min"] = (0..WIDTH).map(|axis| column(axis).fold(f32::MAX, f32::min)).collect();
        self.accessors[index]["max"] = (0..WIDTH).map(|axis| column(axis).fold(f32::MIN, f32::max)).collect();
        index
    }

    pub fn mesh(&mut self, mesh: &Mesh) -> Value {
        let mut value = json!({ "name": mesh.name, "primitives": [self.primitive(mesh)] });
        if !mesh.morph_targets.is_empty() {
            let targets = || mesh.morph_targets.iter();
            value["primitives"][0]["targets"] = targets().map(|own| self.shape(&own.positions, &own.normals)).collect();
            value["weights"] = targets().map(|own| own.default_weight).collect();
            value["extras"]["targetNames"] = targets().map(|own| own.name.as_str()).collect();
        }
        value
    }

    /// The attributes that a mesh and a morph target both have.
    fn shape(&mut self, positions: &[[f32; 3]], normals: &[[f32; 3]]) -> Value {
        let mut attributes = json!({ "POSITION": self.bounded_floats(positions, VERTEX_DATA) });
        if !normals.is_empty() {
            attributes["NORMAL"] = json!(self.floats(normals, VERTEX_DATA));
        }
        attributes
    }

    fn primitive(&mut self, mesh: &Mesh) -> Value {
        let mut attributes = self.shape(&mesh.positions, &mesh.normals);
        for (key, items) in [("COLOR_0", &mesh.colours), ("WEIGHTS_0", &mesh.weights)] {
            if !items.is_empty() {
                attributes[key] = json!(self.floats(items, VERTEX_DATA));
            }
        }
        if !mesh.joints.is_empty() {
            let joints = mesh.joints.as_flattened().iter().map(|joint| joint.to_le_bytes());
            attributes["JOINTS_0"] = json!(self.accessor(joints, UNSIGNED_SHORT, 4, VERTEX_DATA));
        }
        if !mesh.uvs.is_empty() {
            attributes["TEXCOORD_0"] = json!(self.floats(&mesh.uvs, VERTEX_DATA));
        }
        let corners = mesh.triangles.as_flattened().iter().map(|corner| corner.to_le_bytes());
        let mut primitive =
            json!({ "attributes": attributes, "indices": self.accessor(corners, UNSIGNED_INT, 1, INDEX_DATA) });
        if let Some(png) = &mesh.texture {
            primitive["material"] = json!(self.material(png));
        }
        primitive
    }

    fn material(&mut self, png: &Arc<[u8]>) -> usize {
        self.images.iter().position(|(written, _)| written == png).unwrap_or_else(|| {
            self.images.push((png.clone(), self.views.len()));
            self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": png.len() }));
            self.bytes.extend_from_slice(png);
            self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
            self.images.len() - 1
        })
    }

    /// The file's images, textures and materials, which are as many as each other.
    pub fn materials(&self) -> [Vec<Value>; 3] {
        let images = self.images.iter().map(|(_, view)| json!({ "bufferView": view, "mimeType": "image/png" }));
        let textures = (0..self.images.len()).map(|image| json!({ "source": image }));
        let materials = (0..self.images.len()).map(|texture| {
            let surface = json!({ "baseColorTexture": { "index": texture }, "metallicFactor": 0.0 });
            json!({ "name": format!("Paint{texture}"), "pbrMetallicRoughness": surface })
        });
        [images.collect(), textures.collect(), materials.collect()]
    }

    fn key_times(&mut self, times: &[f32]) -> usize {
        if let Some((_, index)) = self.times.iter().find(|(written, _)| written == times) {
            return *index;
        }
        let index = self.bounded_floats(times.as_chunks::<1>().0, None);
        self.times.push((times.to_vec(), index));
        index
    }

    fn vectors(&mut self, vectors: &[Vec3]) -> usize {
        self.floats(&vectors.iter().map(Vec3::to_array).collect::<Vec<_>>(), None)
    }

    pub fn take(&mut self, take: &Take) -> Value {
        let (mut samplers, mut channels) = (Vec::new(), Vec::new());
        for channel in &take.channels {
            let input = self.key_times(&channel.times);
            let (path, output) = match &channel.keys {
                Keys::Translation(keys) => ("translation", self.vectors(keys)),
                Keys::Scale(keys) => ("scale", self.vectors(keys)),
                Keys::Weights(keys) => ("weights", self.floats(keys.as_chunks::<1>().0, None)),
                Keys::Rotation(keys) => {
                    ("rotation", self.floats(&keys.iter().map(|key| key.to_array()).collect::<Vec<_>>(), None))
                }
            };
            let interpolation = match channel.interpolation {
                Interpolation::Step => "STEP",
                Interpolation::Linear => "LINEAR",
                Interpolation::CubicSpline => "CUBICSPLINE",
            };
            channels.push(json!({ "sampler": samplers.len(), "target": { "node": channel.node, "path": path } }));
            samplers.push(json!({ "input": input, "output": output, "interpolation": interpolation }));
        }
        json!({ "name": take.name, "samplers": samplers, "channels": channels })
    }
}
