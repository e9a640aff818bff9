//! Writes ASCII FBX. An object's id is its place in the file, counted from 1; the scene's root is 0.

use crate::decoder::{Decoder, assert_near};
use crate::model_file;
use throng_baker::{Baker, Space};
use throng_formats::source::scene::Scene;

/// A key's flags.
pub const STEP: u32 = 0x2;
pub const LINEAR: u32 = 0x4;
/// With flat tangents.
pub const EASED: u32 = 0x408;
pub const TICKS_PER_SECOND: f64 = 46_186_158_000.0;

pub type Properties<'a> = &'a [(&'a str, &'a [f64])];

#[derive(Clone, Default)]
pub struct Fbx {
    settings: String,
    objects: Vec<String>,
    connections: String,
    /// The take and the layer that were last added.
    take: usize,
    layer: usize,
}

fn list(numbers: &[f64]) -> String {
    numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(",")
}

pub fn array(name: &str, numbers: &[f64]) -> String {
    format!("{name}: *{} {{\na: {}\n}}\n", numbers.len(), list(numbers))
}

pub fn properties(properties: Properties) -> String {
    let lines = properties.iter().map(|(name, value)| {
        let kind = if value.len() == 3 { "Vector3D" } else { "double" };
        format!("P: \"{name}\", \"{kind}\", \"\", \"A\",{}\n", list(value))
    });
    format!("Properties70: {{\n{}}}\n", lines.collect::<String>())
}

impl Fbx {
    /// Centimetres with +Y up, unless `settings` say otherwise.
    pub fn new(settings: Properties) -> Self {
        Self { settings: properties(settings), ..Self::default() }
    }

    pub fn object(&mut self, class: &str, name: &str, kind: &str, body: &str) -> usize {
        let id = self.objects.len() + 1;
        let prefix = class.replace("Animation", "Anim");
        self.objects.push(format!("{class}: {id}, \"{prefix}::{name}\", \"{kind}\" {{\n{body}}}\n"));
        id
    }

    pub fn connect(&mut self, child: usize, parent: usize) -> usize {
        self.connections += &format!("C: \"OO\",{child},{parent}\n");
        child
    }

    pub fn connect_to_property(&mut self, child: usize, parent: usize, property: &str) {
        self.connections += &format!("C: \"OP\",{child},{parent}, \"{property}\"\n");
    }

    /// It inherits scale plainly unless `own` says otherwise.
    pub fn node(&mut self, name: &str, parent: usize, own: Properties) -> usize {
        let plain: Properties =
            if own.iter().any(|it| it.0 == "InheritType") { &[] } else { &[("InheritType", &[1.0])] };
        let node = self.object("Model", name, "Null", &properties(&[own, plain].concat()));
        self.connect(node, parent)
    }

    pub fn bone(&mut self, name: &str, parent: usize, own: Properties) -> usize {
        let (node, attribute) = (self.node(name, parent, own), self.object("NodeAttribute", "", "LimbNode", ""));
        self.connect(attribute, node);
        node
    }

    /// With a base layer.
    pub fn take(&mut self, name: &str, start: f64, stop: f64) {
        let [start, stop] = [start, stop].map(|seconds| [(seconds * TICKS_PER_SECOND).round()]);
        let range: Properties = &[("LocalStop", &stop), ("LocalStart", &start)];
        self.take = self.object("AnimationStack", name, "", &properties(&range[..1 + usize::from(start != [0.0])]));
        self.layer(&[]);
    }

    pub fn layer(&mut self, own: Properties) -> usize {
        self.layer = self.object("AnimationLayer", "", "", &properties(own));
        self.connect(self.layer, self.take)
    }

    /// Animates a property in the last layer. Each axis has its own times and values, or none.
    pub fn animate(&mut self, target: usize, property: &str, flags: u32, axes: [&[(f64, f64)]; 3]) {
        self.animate_with(target, property, flags, axes, "");
    }

    /// `more` goes into each curve.
    pub fn animate_with(&mut self, target: usize, property: &str, flags: u32, axes: [&[(f64, f64)]; 3], more: &str) {
        let default = [f64::from(property == "Lcl Scaling")];
        let defaults = properties(&[("d|X", &default), ("d|Y", &default), ("d|Z", &default)]);
        let group = self.object("AnimationCurveNode", "", "", &defaults);
        self.connect(group, self.layer);
        self.connect_to_property(group, target, property);
        for (axis, keys) in ["X", "Y", "Z"].into_iter().zip(axes).filter(|(_, keys)| !keys.is_empty()) {
            let body = [
                array("KeyTime", &Vec::from_iter(keys.iter().map(|key| (key.0 * TICKS_PER_SECOND).round()))),
                array("KeyValueFloat", &Vec::from_iter(keys.iter().map(|key| key.1))),
                array("KeyAttrFlags", &[flags.into()]),
                array("KeyAttrDataFloat", &[0.0; 4]),
                array("KeyAttrRefCount", &[keys.len() as f64]),
            ];
            let curve = self.object("AnimationCurve", "", "", &(body.concat() + more));
            self.connections += &format!("C: \"OP\",{curve},{group}, \"d|{axis}\"\n");
        }
    }

    /// One polygon on `node`. `more` goes into the geometry.
    pub fn polygon(&mut self, node: usize, corners: &[[f64; 3]], more: &str) -> usize {
        let mut indices: Vec<f64> = (0..corners.len()).map(|corner| corner as f64).collect();
        indices[corners.len() - 1] = -(corners.len() as f64);
        let body = array("Vertices", corners.as_flattened()) + &array("PolygonVertexIndex", &indices) + more;
        let geometry = self.object("Geometry", "", "Mesh", &body);
        self.connect(geometry, node)
    }

    /// Each cluster is a bone, where that stood when it was bound, and the weights of the first vertices.
    pub fn skin(&mut self, geometry: usize, clusters: &[(usize, [f64; 3], &[f64])]) {
        let skin = self.object("Deformer", "", "Skin", "");
        self.connect(skin, geometry);
        for &(bone, at, weights) in clusters {
            let matrix = |sign: f64| glam::DMat4::from_translation(glam::DVec3::from(at) * sign).to_cols_array();
            let body = [
                array("Indexes", &Vec::from_iter((0..weights.len()).map(|vertex| vertex as f64))),
                array("Weights", weights),
                array("Transform", &matrix(-1.0)),
                array("TransformLink", &matrix(1.0)),
            ];
            let cluster = self.object("Deformer", "", "Cluster", &body.concat());
            self.connect(cluster, skin);
            self.connect(bone, cluster);
        }
    }

    pub fn text(&self) -> String {
        let (Self { settings, connections, .. }, objects) = (self, self.objects.concat());
        format!(
            "; FBX 7.5.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7500\n}}\nGlobalSettings: {{\n{settings}}}\n\
             Objects: {{\n{objects}}}\nConnections: {{\n{connections}}}\n"
        )
    }

    pub fn scene(&self) -> Scene {
        model_file::read("a.fbx", self.text()).unwrap()
    }

    pub fn bake(&self, space: Space) -> Decoder {
        Decoder::new(
            &Baker::new().input_files("", [("a.fbx", self.text())]).space(space).root_motion(false).bake().unwrap(),
        )
    }

    /// Checks where a node's origin is, as read, at 201 times across the first take.
    #[track_caller]
    pub fn assert_path(&self, name: &str, expected: impl Fn(f64) -> [f64; 3]) {
        let scene = self.scene();
        for time in (0..=200).map(|step| scene.takes[0].duration * f64::from(step) / 200.0) {
            assert_near(model_file::place(&scene, name, time).translation, expected(time), 1e-4);
        }
    }
}
