//! A humanoid whose joints have awkward axes and a scaled root, and a crowd of them.

use super::oracle::Pose;
use glam::{Affine3A, DAffine3, DMat4, DVec3, Mat4, Quat, Vec3};
use std::sync::LazyLock;
use throng::correction::{Correction, JointId};
use throng::*;
use throng_baker::{Baker, ModelFileSettings, RigType};
use throng_formats::bank::BankData;
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Node, Take};

/// Each joint's name, parent and place at rest, with +Y up. The legs are quite straight.
pub const JOINTS: [(&str, &str, [f32; 3]); 23] = [
    ("Rig", "", [0.0, 0.0, 0.0]),
    ("Hips", "Rig", [0.0, 0.95, 0.0]),
    ("Spine", "Hips", [0.0, 1.05, 0.0]),
    ("Chest", "Spine", [0.0, 1.25, 0.0]),
    ("Neck", "Chest", [0.0, 1.45, 0.0]),
    ("Head", "Neck", [0.0, 1.55, 0.02]),
    ("LeftEye", "Head", [0.03, 1.65, 0.1]),
    ("RightEye", "Head", [-0.03, 1.65, 0.1]),
    ("LeftUpperArm", "Chest", [0.2, 1.4, 0.0]),
    ("Sleeve", "LeftUpperArm", [0.35, 1.4, -0.01]),
    ("LeftLowerArm", "Sleeve", [0.5, 1.4, -0.03]),
    ("Cuff", "LeftLowerArm", [0.6, 1.4, -0.02]),
    ("LeftHand", "Cuff", [0.75, 1.4, 0.0]),
    ("Ring", "LeftHand", [0.8, 1.4, 0.0]),
    ("RightUpperArm", "Chest", [-0.2, 1.4, 0.0]),
    ("RightLowerArm", "RightUpperArm", [-0.5, 1.4, -0.03]),
    ("RightHand", "RightLowerArm", [-0.75, 1.4, 0.0]),
    ("LeftUpperLeg", "Hips", [0.1, 0.9, 0.0]),
    ("LeftLowerLeg", "LeftUpperLeg", [0.1, 0.5, 0.0]),
    ("LeftFoot", "LeftLowerLeg", [0.1, ANKLE, 0.0]),
    ("RightUpperLeg", "Hips", [-0.1, 0.9, 0.0]),
    ("RightLowerLeg", "RightUpperLeg", [-0.1, 0.5, 0.0]),
    ("RightFoot", "RightLowerLeg", [-0.1, ANKLE, 0.0]),
];
pub const ANKLE: f32 = 0.1;
pub const ARM: [&str; 3] = ["LeftUpperArm", "LeftLowerArm", "LeftHand"];
pub const LEGS: [[&str; 3]; 2] =
    [["LeftUpperLeg", "LeftLowerLeg", "LeftFoot"], ["RightUpperLeg", "RightLowerLeg", "RightFoot"]];

pub fn place_of(name: &str) -> usize {
    JOINTS.iter().position(|joint| joint.0 == name).unwrap()
}

pub fn parent_of(joint: usize) -> Option<usize> {
    (joint > 0).then(|| place_of(JOINTS[joint].1))
}

/// Numbers from −1 to 1 that depend only on the seed.
pub fn noise(seed: usize) -> Vec3 {
    Vec3::from_array([12.99, 78.23, 37.72].map(|rate| (((seed + 1) as f64 * rate).sin() * 43_758.545).fract() as f32))
}

pub struct Figure {
    pub bank: Bank,
    pub rig: RigId,
    pub joints: Vec<JointId>,
    pub up: DVec3,
    pub forward: DVec3,
}

pub static Y_UP: LazyLock<Figure> = LazyLock::new(|| Figure::new(Quat::IDENTITY, 1));
pub static Z_UP: LazyLock<Figure> = LazyLock::new(|| Figure::new(Quat::from_rotation_x(90f32.to_radians()), 2));

impl Figure {
    fn new(stand: Quat, up: u16) -> Self {
        let at_rest = |joint: usize| {
            let (turn, place) = (Quat::from_scaled_axis(noise(joint) * 2.0), stand * Vec3::from(JOINTS[joint].2));
            Affine3A::from_scale_rotation_translation(Vec3::splat(0.5), turn, place)
        };
        let node = |joint: usize| {
            let local = parent_of(joint).map_or(Affine3A::IDENTITY, at_rest).inverse() * at_rest(joint);
            let (scale, rotation, translation) = local.to_scale_rotation_translation();
            Node { scale, rotation, ..Node::new(JOINTS[joint].0, parent_of(joint), translation) }
        };
        let nodes: Vec<Node> = (0..JOINTS.len()).map(node).collect();
        let channel = |node: usize| {
            let key = |key: usize| nodes[node].rotation * Quat::from_scaled_axis(noise(100 * key + node) * 0.4);
            let keys = Keys::Rotation(vec![key(1), key(2)]);
            Channel { node, interpolation: Interpolation::Linear, times: vec![0.0, 1.0], keys }
        };
        let takes = vec![Take { name: "Move".into(), channels: (1..nodes.len()).map(channel).collect() }];
        let file = Document { skin: (0..nodes.len()).collect(), nodes, meshes: vec![], takes }.to_glb();
        let baker = Baker::new().input_files("figure", [("figure.glb", file)]).root_motion(false).error_mm(0.05);
        let baked = baker.model_file("*", ModelFileSettings::new().rig_type(RigType::Humanoid)).bake().unwrap();
        let mut tables = BankData::copy(baked.bytes()).unwrap().tables().to_buf();
        tables.space[0].up = up;
        let bank = Bank::from_bytes(&tables.to_bytes()).unwrap();
        let rig = bank.rig("figure.glb").unwrap();
        let joints = JOINTS.iter().map(|joint| bank.joint(rig, joint.0).unwrap()).collect();
        Self { bank, rig, joints, up: (stand * Vec3::Y).round().into(), forward: (stand * Vec3::Z).round().into() }
    }

    pub fn joint(&self, name: &str) -> JointId {
        self.joints[place_of(name)]
    }
}

pub fn precise(transform: &Transform) -> DAffine3 {
    let columns = ultraviolet::Mat4::from(*transform);
    DAffine3::from_mat4(Mat4::from_cols_slice(columns.as_slice()).as_dmat4())
}

pub fn rough(transform: DAffine3) -> Transform {
    ultraviolet::Mat4::from(DMat4::from(transform).as_mat4().to_cols_array()).into()
}

pub fn point(point: DVec3) -> [f32; 3] {
    point.as_vec3().to_array()
}

/// Figures that stand upright, each with a place, heading and size of its own, and a frame to draw them with.
pub struct Troop {
    pub figure: &'static Figure,
    pub crowd: Crowd,
    pub actors: Vec<ActorId>,
    pub worlds: Vec<DAffine3>,
    pub frame: Frame,
}

impl Troop {
    /// At rest and at the origin.
    pub fn one() -> Self {
        let mut crowd = Crowd::new(Y_UP.bank.clone());
        let actors = vec![crowd.spawn(Y_UP.rig).unwrap()];
        Self { figure: &Y_UP, crowd, actors, worlds: vec![DAffine3::IDENTITY], frame: Frame::new() }
    }

    /// Each at its own phase of the clip.
    pub fn moving(figure: &'static Figure, count: usize, backend: Backend) -> Self {
        let (mut crowd, clip) = (Crowd::new(figure.bank.clone()), figure.bank.clip("Move").unwrap());
        let actors: Vec<_> = (0..count).map(|_| crowd.spawn(figure.rig).unwrap()).collect();
        for (index, &actor) in (0..).zip(&actors) {
            crowd.plain(actor).unwrap().play(Playback::new(clip).starting_at(ms(index * 37 % 700))).unwrap();
        }
        let world = |index: usize| {
            let (turn, size) = (glam::DQuat::from_axis_angle(figure.up, index as f64), 0.7 + 0.3 * (index % 4) as f64);
            DAffine3::from_scale_rotation_translation(DVec3::splat(size), turn, noise(index).as_dvec3() * 3.0)
        };
        Self {
            figure,
            crowd,
            actors,
            worlds: (0..count).map(world).collect(),
            frame: Frame::with_backend(backend).unwrap(),
        }
    }

    pub fn correct(&mut self, index: usize, correction: impl Into<Correction>, weight: f32) {
        self.crowd.correct(self.actors[index], correction, weight, ms(0)).unwrap();
    }

    pub fn advance(&mut self, millis: u64) {
        self.crowd.advance(ms(millis), &mut Events::new()).unwrap();
    }

    pub fn visible(&self) -> Vec<Visible> {
        self.actors.iter().zip(&self.worlds).map(|(&actor, &world)| Visible::new(actor, rough(world))).collect()
    }

    /// In model space, from the sockets, which no correction moves.
    pub fn animated(&self, index: usize) -> Pose {
        let name = |joint: &(&str, _, _)| self.figure.bank.name(joint.0).unwrap();
        let socket = |name| precise(&self.crowd.span().socket(self.actors[index], name, self.crowd.now()).unwrap());
        Pose(JOINTS.iter().map(name).map(socket).collect())
    }

    /// Each actor's joints in model space, from its palette. It also holds the bounds to them.
    pub fn drawn_at(&mut self, time: Time) -> Vec<Pose> {
        let (visible, mut palettes) = (self.visible(), Palettes::new());
        let plan = self.crowd.span().plan(time, &visible, &mut self.frame).unwrap();
        let floats = plan.palette_len();
        let draws = plan.evaluate(palettes.at_least(floats)).unwrap();
        assert!(palettes.iter().all(|number| number.is_finite()));
        let pose = |draw: &Draw| {
            let bounds = self.crowd.span().bounds(draw.actor()).unwrap();
            let skin = self.figure.bank.mesh_info(draw.mesh().unwrap()).unwrap().joints().zip(palettes.of(draw));
            let joints: Vec<_> =
                skin.map(|(joint, own)| precise(own) * precise(&joint.inverse_bind).inverse()).collect();
            for place in joints.iter().map(|&joint| rough(joint).translation()) {
                assert!(
                    (place.clamped(bounds.min(), bounds.max()) - place).mag() < 1e-5,
                    "{place:?} is outside {bounds:?}"
                );
            }
            Pose(joints)
        };
        draws.iter().map(pose).collect()
    }

    pub fn drawn(&mut self) -> Vec<Pose> {
        self.drawn_at(self.crowd.now())
    }
}
