//! Banks that were baked apart, and then joined.

mod curves;
mod damage;
mod names;
mod rigs;
mod whole;

use crate::fixtures::{Solo, evaluate, skinned};
use crate::graphs::figure::JOINTS;
use glam::{Quat, Vec3};
use throng::*;
use throng_baker::Baker;
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Mesh, Node, Take};

fn bake(baker: Baker) -> Bank {
    Bank::from_bytes(baker.bake().unwrap().bytes()).unwrap()
}

fn baker(files: &[(&str, &Figure)]) -> Baker {
    Baker::new().input_files("art", files.iter().map(|(name, figure)| (*name, figure.0.to_glb())))
}

/// The names and texts of the sample village's files, with some texts replaced by others.
fn village_files(edits: &[(&str, &str)]) -> Vec<(String, String)> {
    let entries = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/village")).unwrap();
    let read = |entry: std::fs::DirEntry| {
        let text = std::fs::read_to_string(entry.path()).unwrap();
        (entry.file_name().into_string().unwrap(), edits.iter().fold(text, |text, (from, to)| text.replace(from, to)))
    };
    entries.map(Result::unwrap).map(read).collect()
}

fn village(edits: &[(&str, &str)]) -> Bank {
    bake(Baker::new().input_files("village", village_files(edits)))
}

/// A model file with a human skeleton.
struct Figure(Document);

impl Figure {
    fn new() -> Self {
        let node = |(place, &(name, parent, at)): (usize, &(&str, usize, [f32; 3]))| {
            Node::new(name, (place > 0).then_some(parent), at.into())
        };
        let (nodes, skin) = (JOINTS.iter().enumerate().map(node).collect(), (0..JOINTS.len()).collect());
        Self(Document { nodes, skin, meshes: vec![], takes: vec![] })
    }

    fn node(&self, name: &str) -> usize {
        self.0.nodes.iter().position(|node| node.name == name).unwrap()
    }

    /// Puts a node that is no joint above the hips. Call it before adding takes.
    fn under(mut self, stage: Node) -> Self {
        self.0.nodes.iter_mut().for_each(|node| node.parent = Some(node.parent.map_or(0, |parent| parent + 1)));
        self.0.nodes.insert(0, stage);
        self.0.skin.iter_mut().for_each(|node| *node += 1);
        self
    }

    /// Adds a joint at the end of a chain.
    fn tip(mut self, name: &str, parent: &str) -> Self {
        self.0.skin.push(self.0.nodes.len());
        self.0.nodes.push(Node::new(name, Some(self.node(parent)), Vec3::new(0.3, 0.2, 0.1)));
        self
    }

    /// Adds a mesh with a triangle on each joint, whose corners are `girth` from the middle of the body.
    fn body(mut self, girth: f32) -> Self {
        let mut mesh = Mesh { name: "Body".into(), ..Mesh::default() };
        for joint in 0..self.0.skin.len() as u16 {
            let corners = [[girth, 1.0, 0.0], [0.0, 1.0 + girth, 0.0], [0.0, 1.0, -girth]];
            mesh.positions.extend(corners);
            mesh.joints.extend([[joint, 0, 0, 0]; 3]);
            mesh.weights.extend([[1.0, 0.0, 0.0, 0.0]; 3]);
            mesh.triangles.push([0, 1, 2].map(|corner| 3 * u32::from(joint) + corner));
        }
        self.0.meshes.push(mesh);
        self
    }

    /// Adds a take in which every `stride`th node swings, each in a way of its own, and the first bobs by `height`.
    fn take(mut self, name: &str, stride: usize, height: f32) -> Self {
        let times = Vec::from_iter((0..=12).map(|frame| frame as f32 / 12.0));
        let wave = |time: f32| (time * std::f32::consts::TAU).sin();
        let channel = |node, keys| Channel { node, interpolation: Interpolation::Linear, times: times.clone(), keys };
        let swing = |(node, rest): (usize, &Node)| {
            let seed = (rest.name.len() * 7 + name.len()) as f32;
            let axis = Vec3::new(seed.sin(), (seed * 2.9).cos(), 0.4).normalize();
            let angle = if node % 2 == 0 { 0.9 } else { 0.03 };
            let turns = times.iter().map(|&time| rest.rotation * Quat::from_axis_angle(axis, angle * wave(time)));
            channel(node, Keys::Rotation(turns.collect()))
        };
        let mut channels = Vec::from_iter(self.0.nodes.iter().enumerate().step_by(stride).map(swing));
        let places = times.iter().map(|&time| self.0.nodes[0].translation + Vec3::Y * height * wave(time));
        channels.push(channel(0, Keys::Translation(places.collect())));
        self.0.takes.push(Take { name: name.into(), channels });
        self
    }
}

/// Where a clip has each joint of the skeleton throughout a second, on an actor of `body`.
fn joints_in<'a>(bank: &Bank, body: impl Into<Spawn<'a>>, clip: &str) -> Vec<f32> {
    let mut solo = Solo::new(bank, body);
    solo.plain().play(bank.clip(clip).unwrap()).unwrap();
    let mut numbers = Vec::new();
    for _ in 0..14 {
        solo.step(ms(70));
        for (name, ..) in JOINTS {
            numbers.extend(solo.crowd.span().socket(solo.actor, solo.name(name), solo.crowd.now()).unwrap().to_array());
        }
    }
    numbers
}

/// An actor's vertices now. Its bounds must hold them.
#[track_caller]
fn vertices(solo: &Solo) -> Vec<f32> {
    let (span, bank) = (solo.crowd.span(), solo.crowd.bank());
    let (mut draws, palettes) = evaluate(span, span.end(), &[solo.actor], Backend::Portable);
    draws.sort_by_key(Draw::model);
    let bounds = span.bounds(solo.actor).unwrap();
    let vertices = Vec::from_iter(draws.iter().flat_map(|draw| skinned(bank, draw, &palettes)));
    for &vertex in &vertices {
        assert!(vertex.clamped(bounds.min(), bounds.max()) == vertex, "{vertex:?} is outside {bounds:?}");
    }
    vertices.into_iter().flat_map(<[f32; 3]>::from).collect()
}

#[track_caller]
fn assert_within(found: &[f32], expected: &[f32], tolerance: f32) {
    assert!(found.len() == expected.len() && !found.is_empty(), "{} and {} numbers", found.len(), expected.len());
    for (place, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "number {place} is {found} and not {expected}");
    }
}
