//! A knight whose poses can be worked out by hand, his gear, and ways to bake and look at units of them.
//!
//! At rest his `hips` are at (0, 1, 0) and his `hand` at (0, 1.5, 1). `Body` and `Cape` are skinned. `Sword` and `Club`
//! hang from the hand, half a metre further along Z.

use crate::fixtures::Solo;
use glam::Vec3;
use throng::*;
use throng_baker::Baker;
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Mesh, Node, Take};

pub const ROOT: usize = 0;
pub const HAND: usize = 4;
pub const HAND_AT_REST: Vec3 = Vec3::new(0.0, 0.5, 1.0);

/// Evenly spaced places of a node.
pub fn path(node: usize, seconds: f32, places: &[Vec3]) -> Channel {
    let times = (0..places.len()).map(|key| seconds * key as f32 / (places.len() - 1) as f32).collect();
    Channel { node, interpolation: Interpolation::Linear, times, keys: Keys::Translation(places.to_vec()) }
}

/// The hand rises by `lift`.
pub fn gesture(name: &str, seconds: f32, lift: f32) -> Take {
    Take { name: name.into(), channels: vec![path(HAND, seconds, &[HAND_AT_REST, HAND_AT_REST + Vec3::Y * lift])] }
}

/// On the spot. Each foot is planted for half of the cycle, in which it goes 0.8 backwards.
pub fn gait(name: &str, seconds: f32) -> Take {
    let cycle = [(0.0, 0.4), (0.0, 0.0), (0.0, -0.4), (0.2, 0.0)];
    let foot = |node: usize, x: f32, first: usize| {
        let places = (first..=first + 4).map(|key| cycle[key % 4]).map(|(y, z)| Vec3::new(x, y - 1.0, z));
        path(node, seconds, &Vec::from_iter(places))
    };
    Take { name: name.into(), channels: vec![foot(2, 0.2, 0), foot(3, -0.2, 2)] }
}

pub fn rigid(name: &str, node: Option<usize>) -> Mesh {
    let positions = vec![[0.0, 0.0, 0.0], [0.1, 0.0, 0.0], [0.0, 0.1, 0.0]];
    Mesh { name: name.into(), node, positions, triangles: vec![[0, 1, 2]], ..Mesh::default() }
}

pub fn skinned(name: &str) -> Mesh {
    let positions = vec![[0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.2, 0.0, 0.0], [-0.2, 0.0, 0.0], [0.0, 1.5, 1.0]];
    let (joints, weights) = (0..5).map(|joint| ([joint, 0, 0, 0], [1.0, 0.0, 0.0, 0.0])).unzip();
    Mesh { positions, joints, weights, triangles: vec![[0, 1, 2], [1, 3, 4]], ..rigid(name, None) }
}

/// The knight's skeleton, with his meshes or with none.
pub fn figure(has_meshes: bool, takes: Vec<Take>) -> Vec<u8> {
    document(has_meshes, takes).to_glb()
}

/// The nodes of `Sword` and `Club` are the last two.
pub fn document(has_meshes: bool, takes: Vec<Take>) -> Document {
    let nodes = vec![
        Node::new("root", None, Vec3::ZERO),
        Node::new("hips", Some(ROOT), Vec3::Y),
        Node::new("foot_l", Some(1), Vec3::new(0.2, -1.0, 0.0)),
        Node::new("foot_r", Some(1), Vec3::new(-0.2, -1.0, 0.0)),
        Node::new("hand", Some(1), HAND_AT_REST),
        Node::new("Sword", Some(HAND), Vec3::Z * 0.5),
        Node::new("Club", Some(HAND), Vec3::Z * 0.5),
    ];
    let meshes = vec![rigid("Sword", Some(5)), rigid("Club", Some(6)), skinned("Body"), skinned("Cape")];
    let meshes = if has_meshes { meshes } else { Vec::new() };
    Document { nodes, skin: (0..5).collect(), meshes, takes }
}

pub fn files() -> Vec<(String, Vec<u8>)> {
    let gestures =
        [("Idle", 1.0, 0.0), ("Swing", 2.0, 1.0), ("Shoot", 1.0, 2.0), ("Fall", 1.0, -1.0), ("Kneel", 1.0, -0.5)];
    let mut takes = Vec::from_iter(gestures.map(|(name, seconds, lift)| gesture(name, seconds, lift)));
    takes.extend([gait("Walk", 1.0), gait("Run", 0.5)]);
    let thing = |name: &str| Document { meshes: vec![rigid(name, None)], ..Document::default() }.to_glb();
    let files = [("knight.glb", figure(true, takes)), ("axe.glb", thing("Axe")), ("arrow.glb", thing("Arrow"))];
    files.map(|(path, bytes)| (path.to_owned(), bytes)).into()
}

/// A folder `art` of [`files`] and more.
pub fn baker<T: AsRef<[u8]>>(more: &[(&str, T)]) -> Baker {
    let more = more.iter().map(|(path, bytes)| (path.to_string(), bytes.as_ref().to_vec()));
    Baker::new().input_files("art", files().into_iter().chain(more)).error_mm(0.01)
}

/// Also asserts that there is no warning.
#[track_caller]
pub fn bank_of(baker: Baker) -> Bank {
    let baked = baker.bake().unwrap();
    assert_eq!(baked.warnings(), []);
    Bank::from_bytes(baked.bytes()).unwrap()
}

/// A bank whose unit `u` has the knight as its model, and these further lines.
#[track_caller]
pub fn bake(lines: &str) -> Bank {
    bank_of(baker(&[("u.unit.toml", format!("model = 'knight.glb'\n{lines}"))]))
}

/// A unit after its first turn, which takes no time.
pub fn spawn(bank: &Bank, unit: &str) -> Solo {
    let mut solo = Solo::new(bank, bank.unit(unit).unwrap());
    solo.step(ms(0));
    solo
}

impl Solo {
    /// Each mesh that has something to draw now, by its own name, with its model's number. In order of name.
    fn drawn_meshes(&self) -> Vec<(String, u16)> {
        let models = (0..).zip(self.crowd.span().models(self.actor, self.crowd.now()).unwrap());
        let meshes = models.filter(|(_, model)| model.is_shown).filter_map(|(place, model)| {
            let mesh = self.crowd.bank().mesh_info(model.mesh?).unwrap();
            (mesh.vertices().len() > 0).then(|| (mesh.name().rsplit('#').next().unwrap().to_owned(), place))
        });
        let mut meshes = Vec::from_iter(meshes);
        meshes.sort();
        meshes
    }

    pub fn outfit(&self) -> String {
        Vec::from_iter(self.drawn_meshes().into_iter().map(|(name, _)| name)).join(" ")
    }

    pub fn place_of(&self, mesh: &str) -> Transform {
        let (_, model) = self.drawn_meshes().into_iter().find(|(name, _)| name == mesh).unwrap();
        self.crowd.span().model_transform(self.actor, model, self.crowd.now()).unwrap()
    }

    pub fn choose(&mut self, variant: &str) {
        let variant = self.name(variant);
        self.unit().select(Selection::VARIANT, variant).unwrap();
        self.step(ms(200));
    }

    /// Starts one of a unit's attacks, with the times that the bank has for it.
    pub fn strike_as(&mut self, unit: &str, state: &str) {
        let (bank, state) = (self.crowd.bank().clone(), self.name(state));
        let mut attacks = bank.unit_info(bank.unit(unit).unwrap()).unwrap().attacks();
        let (_, attack) = attacks.find(|&(own, _)| own == state).unwrap();
        self.unit().fade(ms(0)).attack(state, attack).unwrap();
    }

    /// The name of the clip that the first model has started last, and its cycles in a second.
    pub fn base_clip(&self) -> (String, f64) {
        let layer = self.layers().into_iter().rfind(|layer| layer.model == 0).unwrap();
        (self.crowd.bank().clip_info(layer.clip).unwrap().name().to_owned(), layer.cycles_per_second)
    }
}

#[track_caller]
pub fn assert_at(found: ultraviolet::Vec3, expected: [f32; 3]) {
    assert!((found - ultraviolet::Vec3::from(expected)).mag() < 2e-3, "{found:?} is not {expected:?}");
}
