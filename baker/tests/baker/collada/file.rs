//! Writes small COLLADA files.

use glam::{DAffine3, DMat4};
use throng_baker::{Baker, Space};
use throng_formats::source::{Files, scene::Scene};

/// The parts of a file, as XML.
#[derive(Clone, Default)]
pub struct Dae {
    pub asset: String,
    pub libraries: String,
    pub animations: String,
    pub nodes: String,
}

pub fn source(id: &str, stride: usize, numbers: &str) -> String {
    let count = numbers.split_whitespace().count() / stride;
    format!(
        "<source id='{id}'><float_array id='{id}-a'>{numbers}</float_array><technique_common>\
         <accessor source='#{id}-a' count='{count}' stride='{stride}'/></technique_common></source>\n"
    )
}

/// Sixteen numbers, row by row.
pub fn rows(matrix: DAffine3) -> String {
    DMat4::from(matrix).transpose().to_cols_array().map(|number| format!("{number} ")).concat()
}

/// An animation of one channel. `more` holds further inputs, as their meanings and numbers. All such animations use the
/// same ids for their sources, as some exporters' do.
pub fn animation(id: &str, target: &str, [times, values, modes]: [&str; 3], more: &[(&str, &str)]) -> String {
    let inputs = [&[("INPUT", times), ("OUTPUT", values)], more].concat();
    let sources: String = inputs.iter().map(|(meaning, numbers)| source(meaning, 1, numbers)).collect();
    let meanings = inputs.iter().map(|(meaning, _)| *meaning).chain(["INTERPOLATION"]);
    let inputs: String = meanings.map(|meaning| format!("<input semantic='{meaning}' source='#{meaning}'/>")).collect();
    format!(
        "<animation id='{id}'>{sources}<source id='INTERPOLATION'><Name_array>{modes}</Name_array></source>\
         <sampler id='s'>{inputs}</sampler>\n<channel source='#s' target='{target}'/></animation>\n"
    )
}

/// A triangle of [`Dae::geometry`].
pub const TRIANGLE: &str = "<triangles>INPUTS<p>0 0 1 0 2 0</p></triangles>";
/// Shows the controller of [`Dae::skin`].
pub const SKINNED: &str = "<node name='body'><instance_controller url='#skin'/></node>";

impl Dae {
    pub fn new(nodes: &str) -> Self {
        Self { nodes: nodes.into(), ..Self::default() }
    }

    /// The joint `j` with these transform elements, and its child `tip` at x = 1.
    pub fn arm(stack: &str) -> Self {
        let tip = "<node id='tip' sid='tip' type='JOINT'><translate sid='t'>1 0 0</translate></node>";
        Self::new(&format!("<node id='j' sid='j' type='JOINT'>{stack}\n{tip}</node>\n"))
    }

    pub fn and(self, nodes: &str) -> Self {
        Self { nodes: self.nodes + nodes, ..self }
    }

    pub fn asset(self, asset: &str) -> Self {
        Self { asset: self.asset + asset, ..self }
    }

    pub fn library(self, kind: &str, content: &str) -> Self {
        Self { libraries: format!("{}<library_{kind}>{content}</library_{kind}>\n", self.libraries), ..self }
    }

    pub fn animated(self, animations: &str) -> Self {
        Self { animations: self.animations + animations, ..self }
    }

    pub fn linear(self, target: &str, times: &str, values: &str) -> Self {
        self.animated(&animation("a", target, [times, values, "LINEAR"], &[]))
    }

    /// The geometry `g`: the corners of a unit square, with one normal and one UV, which `INPUTS` in `faces` brings in.
    pub fn geometry(self, faces: &str) -> Self {
        let inputs = "<input semantic='VERTEX' source='#v' offset='0'/><input semantic='NORMAL' source='#n' offset='1'/>\
                      <input semantic='TEXCOORD' source='#uv' offset='1'/>";
        let sources =
            [source("p", 3, "0 0 0 1 0 0 1 1 0 0 1 0"), source("n", 3, "0 0 1"), source("uv", 2, "0.25 0.75")];
        let (sources, faces) = (sources.concat(), faces.replace("INPUTS", inputs));
        let vertices = "<vertices id='v'><input semantic='POSITION' source='#p'/></vertices>";
        self.library("geometries", &format!("<geometry id='g'><mesh>{sources}{vertices}\n{faces}</mesh></geometry>"))
    }

    /// The controller `skin` of the geometry, with each joint's bind pose and each position's joints and weights.
    pub fn skin(self, shape: DAffine3, joints: &[(&str, DAffine3)], points: &[&[(i32, f64)]]) -> Self {
        let names: String = joints.iter().map(|(name, _)| format!("{name} ")).collect();
        let binds = source("b", 16, &joints.iter().map(|(_, bind)| rows(bind.inverse())).collect::<String>());
        let weights =
            source("w", 1, &points.concat().iter().map(|(_, weight)| format!("{weight} ")).collect::<String>());
        let counts: String = points.iter().map(|own| format!("{} ", own.len())).collect();
        let pairs: String = points.concat().iter().zip(0..).map(|((joint, _), at)| format!("{joint} {at} ")).collect();
        let (shape, count) = (rows(shape), joints.len());
        let controller = format!(
            "<controller id='skin'><skin source='#g'><bind_shape_matrix>{shape}</bind_shape_matrix>\
             <source id='j'><Name_array count='{count}'>{names}</Name_array></source>{binds}{weights}\
             <joints><input semantic='JOINT' source='#j'/><input semantic='INV_BIND_MATRIX' source='#b'/></joints>\
             <vertex_weights><input semantic='JOINT' source='#j' offset='0'/><input semantic='WEIGHT' source='#w' offset='1'/>\
             <vcount>{counts}</vcount><v>{pairs}</v></vertex_weights></skin></controller>"
        );
        self.library("controllers", &controller)
    }

    pub fn text(&self) -> String {
        let Self { asset, libraries, animations, nodes } = self;
        format!(
            "<?xml version='1.0'?>\n<COLLADA xmlns='urn:collada' version='1.4.1'><asset>{asset}</asset>\n{libraries}\
             <library_animations>{animations}</library_animations>\n<library_visual_scenes><visual_scene id='scene'>\
             {nodes}</visual_scene></library_visual_scenes><scene><instance_visual_scene url='#scene'/></scene></COLLADA>"
        )
    }

    #[track_caller]
    pub fn scene(&self) -> Scene {
        Scene::read(&Files::memory("", [("a.dae", self.text())]), "a.dae").unwrap()
    }

    /// In the file's own space.
    pub fn baker(&self) -> Baker {
        Baker::new().input_files("", [("a.dae", self.text())]).space(Space::Source).root_motion(false)
    }
}

/// A node in model space, at a time in a take.
pub fn posed(scene: &Scene, take: usize, time: f64, name: &str) -> DAffine3 {
    scene.pose(Some((&scene.takes[take], time)))[scene.nodes.iter().position(|node| node.name == name).unwrap()]
}
