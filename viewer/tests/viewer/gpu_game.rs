//! A game that draws through a GPU scene and reads the result back, and the same picture from the CPU.

use crate::gpu_drivers::{Driver, Probe};
use std::collections::{BTreeMap, BTreeSet};
use throng::gpu::{Buffer, Scene, Settings};
use throng::ultraviolet::{Mat4, Vec3, projection};
use throng::*;

/// How many vertices of each model are compared.
const PROBES: usize = 12;

/// One model as it is drawn.
#[derive(Clone, Debug)]
pub struct Shown {
    pub mesh: MeshId,
    pub level: usize,
    pub positions: Vec<Vec3>,
    pub previous: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
    pub user_data: u32,
}

/// By actor index and model.
pub type Picture = BTreeMap<(usize, u16), Shown>;

/// Some vertices of a mesh. Each has its normal as its tangent too, since not every mesh has tangents.
fn probes(bank: &Bank, mesh: MeshId, instance: u32) -> impl Iterator<Item = Probe> + use<'_> {
    let vertices = bank.mesh_info(mesh).unwrap().vertices();
    let step = vertices.len().div_ceil(PROBES).max(1);
    vertices.step_by(step).map(move |Vertex { position, normal: normal @ [x, y, z], joints, weights, .. }| {
        let (joints, tangent) = (joints.map(u32::from), [x, y, z, 1.0]);
        Probe { position, instance, normal, user_data: 0, previous: [0.0; 4], tangent, joints, weights }
    })
}

/// A game with a scene.
pub struct Game<D> {
    pub crowd: Crowd,
    pub actors: Vec<Visible>,
    pub scene: Scene,
    pub frame: Frame,
    pub driver: D,
    /// In the last frame.
    pub uploaded: usize,
}

/// Sees every actor, from so far away that none is near, and draws whole meshes.
pub fn all_seeing() -> Camera {
    let to_clip = projection::orthographic_wgpu_dx(-1e3, 1e3, -1e3, 1e3, -1e3, 1e3);
    Camera::new(to_clip, 100.0).without_culling().at_level(0)
}

/// Sees every actor so large that each is near.
pub fn close_up() -> Camera {
    Camera::new(projection::orthographic_wgpu_dx(-1.0, 1.0, -1.0, 1.0, -1.0, 1.0), 1e5).without_culling().at_level(0)
}

pub fn looking(from: [f32; 3], at: [f32; 3]) -> (Camera, Mat4) {
    let view = Mat4::look_at(from.into(), at.into(), Vec3::unit_y());
    let to_clip = projection::perspective_wgpu_dx(0.6, 1.5, 0.5, 2000.0) * view;
    (Camera::new(to_clip, 600.0), to_clip)
}

pub fn standing(x: f32, z: f32, degrees: f32) -> Mat4 {
    Mat4::from_translation([x, 0.0, z].into()) * Mat4::from_rotation_y(degrees.to_radians())
}

impl<D: Driver> Game<D> {
    /// Its table is as exact as the keys, and it draws every prop.
    pub fn new(bank: &Bank, driver: D) -> Self {
        let (crowd, scene) = (Crowd::new(bank.clone()), Scene::new());
        let mut game = Self { crowd, actors: Vec::new(), scene, frame: Frame::new(), driver, uploaded: 0 };
        game.set(|settings| (settings.error_mm, settings.smallest_prop_pixels) = (1.0, 0.0));
        game
    }

    pub fn set(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.scene.settings();
        change(&mut settings);
        self.scene.set_settings(settings).unwrap();
    }

    pub fn spawn<'a>(&mut self, what: impl Into<Spawn<'a>>, world: impl Into<Transform>) -> ActorId {
        let actor = self.crowd.spawn(what.into()).unwrap();
        self.actors.push(Visible::new(actor, world));
        actor
    }

    pub fn unit(&mut self, name: &str, world: impl Into<Transform>) -> ActorId {
        self.spawn(Spawn::from(self.crowd.bank().unit(name).unwrap()).seed(1), world)
    }

    pub fn attack(&mut self, actor: ActorId, name: &str, at: Time) {
        let bank = self.crowd.bank().clone();
        let (state, attack) = bank.unit_info(bank.unit(name).unwrap()).unwrap().attacks().next().unwrap();
        self.crowd.unit(actor).unwrap().at(at).attack(state, attack).unwrap();
    }

    pub fn turn(&mut self, millis: u64) {
        self.crowd.advance(ms(millis), &mut Events::new()).unwrap();
        self.place();
    }

    pub fn place(&mut self) {
        let span = self.crowd.span();
        self.actors.retain(|entry| span.contains(entry.actor()));
        let words = Vec::from_iter(self.actors.iter().map(|entry| [0, !entry.actor().index() as u32]));
        assert_eq!(self.scene.place(span, span.end(), &self.actors, &words).unwrap(), [0usize; 0]);
    }

    /// What each camera draws of the actors that are `wanted`, read back from the indirect draws.
    pub fn draw_some(&mut self, time: Time, cameras: &[Camera], wanted: impl Fn(usize) -> bool) -> Vec<Picture> {
        let list = self.scene.draw(self.crowd.span(), time, cameras, &mut self.frame).unwrap();
        self.uploaded = list.uploads().map(|(.., bytes)| bytes.len()).sum();
        self.driver.carry_out(list);
        let [draws, instances] = [Buffer::Draws, Buffer::Instances].map(|buffer| self.driver.read(buffer));
        let picture = |camera: usize| {
            let (mut picture, mut all) = (Picture::new(), Vec::new());
            for (offset, batch @ &Batch { mesh, level, .. }) in list.batches(camera) {
                let [corners, count, first_corner, 0, first] = draws[offset as usize / 4..][..5] else { panic!() };
                assert_eq!(
                    [first_corner, corners],
                    [batch.triangles.start, batch.triangles.len()].map(|own| 3 * own as u32)
                );
                let own = instances[first as usize..][..count as usize].iter().filter(|_| batch.part == 0);
                for &instance in own.filter(|&&instance| wanted(instance as usize >> 12)) {
                    let (positions, previous, normals, tangents) = Default::default();
                    let shown = Shown { mesh, level, positions, previous, normals, tangents, user_data: 0 };
                    assert!(picture.insert(key_of(instance), shown).is_none(), "a model is drawn twice");
                    all.extend(probes(self.crowd.bank(), mesh, instance));
                }
            }
            for probe in all.chunks(60_000).flat_map(|probes| self.driver.skin(probes)) {
                let shown = picture.get_mut(&key_of(probe.instance)).unwrap();
                shown.positions.push(probe.position.into());
                shown.previous.push(ultraviolet::Vec4::from(probe.previous).truncated());
                shown.normals.push(probe.normal.into());
                shown.tangents.push(ultraviolet::Vec4::from(probe.tangent).truncated());
                shown.user_data = probe.user_data;
            }
            picture
        };
        (0..cameras.len()).map(picture).collect()
    }

    pub fn draw(&mut self, time: Time, camera: Camera) -> Picture {
        self.draw_some(time, &[camera], |_| true).remove(0)
    }

    /// Every model, skinned on the CPU at full detail.
    pub fn expected(&self, time: Time) -> Picture {
        on_cpu(self.crowd.span(), time, &self.actors)
    }

    /// Whether an actor, and the one that carries it, play one clip on each model.
    pub fn is_steady(&self, index: usize, time: Time) -> bool {
        let (span, mut actors) = (self.crowd.span(), self.actors.iter().map(Visible::actor));
        let actor = actors.find(|actor| actor.index() == index).unwrap();
        [actor, span.carrier(actor, time).unwrap()].iter().all(|&actor| {
            let mut models = BTreeSet::new();
            span.layers(actor, time).unwrap().filter(|layer| layer.weight > 0.0).all(|layer| models.insert(layer.model))
        })
    }
}

fn key_of(instance: u32) -> (usize, u16) {
    (instance as usize >> 12, instance as u16 & 4095)
}

pub fn on_cpu(span: &Span, time: Time, actors: &[Visible]) -> Picture {
    let (mut frame, mut palettes) = (Frame::new(), Palettes::new());
    let draws = span.plan(time, actors, &mut frame).unwrap().evaluate(&mut palettes).unwrap();
    let shown = |draw: &Draw| {
        let mesh = draw.mesh().filter(|&mesh| !span.bank().mesh_info(mesh).unwrap().triangles().is_empty())?;
        let (mut positions, mut normals, mut tangents) = (Vec::new(), Vec::new(), Vec::new());
        for Probe { position, normal, joints, weights, .. } in probes(span.bank(), mesh, 0) {
            let blended = |at: usize| {
                (0..4).map(|own| palettes.of(draw)[joints[own] as usize].to_array()[at] * weights[own]).sum()
            };
            let skin =
                draw.palette().map_or(Transform::IDENTITY, |_| Transform::from_array(std::array::from_fn(blended)));
            let matrix = *draw.world() * skin;
            positions.push(matrix.transform_point(position));
            normals.push(Mat4::from(matrix).inversed().transposed().transform_vec3(normal.into()).normalized());
            tangents.push(matrix.transform_vector(normal).normalized());
        }
        let (previous, user_data) = (Vec::new(), !draw.actor().index() as u32);
        Some((
            (draw.actor().index(), draw.model()),
            Shown { mesh, level: 0, positions, previous, normals, tangents, user_data },
        ))
    };
    draws.iter().filter_map(shown).collect()
}

/// The farthest apart that two of their points are. A NaN counts as infinite.
pub fn distance(own: &[Vec3], other: &[Vec3]) -> f32 {
    assert_eq!(own.len(), other.len());
    own.iter().zip(other).map(|(a, b)| (*a - *b).mag().min(f32::INFINITY)).fold(0.0, f32::max)
}

pub fn models_of(picture: &Picture) -> Vec<((usize, u16), MeshId, u32)> {
    picture.iter().map(|(&key, shown)| (key, shown.mesh, shown.user_data)).collect()
}

/// Requires the same models, each within some millimetres.
#[track_caller]
pub fn assert_same(found: &Picture, expected: &Picture, millimetres: f32) {
    assert!(!expected.is_empty());
    assert_eq!(models_of(found), models_of(expected));
    for (key, own) in found {
        let apart = 1000.0 * distance(&own.positions, &expected[key].positions);
        assert!(apart <= millimetres, "{key:?} is {apart} mm off");
    }
}
