//! Reads the joints, and what each column of the motion means.

use super::Words;
use crate::bank::MAX_JOINTS;
use crate::source::SourceError;
use crate::source::scene::{Node, Scene, Transform};
use glam::DVec3;

/// The part of a joint's transform that a column sets.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Position,
    Rotation,
    Scale,
}

/// One column of the motion.
#[derive(Clone, Copy)]
pub struct Channel {
    pub node: usize,
    pub part: Part,
    pub axis: usize,
}

/// Gives the channels in the order of the columns, with those of a joint side by side.
pub fn read(words: &mut Words, scene: &mut Scene) -> Result<Vec<Channel>, SourceError> {
    words.expect("HIERARCHY")?;
    let mut channels: Vec<Channel> = Vec::new();
    let mut open: Option<usize> = None;
    loop {
        let joint = open.filter(|node| scene.joints.binary_search(node).is_ok());
        if open.is_none() && !scene.nodes.is_empty() && (words.at_end() || words.accept("MOTION")) {
            break;
        } else if open.is_none() && words.accept("ROOT") || joint.is_some() && words.accept("JOINT") {
            let name = Some(words.name()).filter(|name| !name.is_empty());
            scene.joints.push(scene.nodes.len());
            open = Some(add_node(words, scene, name.map_or(format!("#{}", scene.nodes.len()), String::from), open)?);
        } else if let Some(joint) = joint.filter(|_| words.accept("End") || words.accept("EndSite")) {
            words.name();
            open = Some(add_node(words, scene, format!("{:.200}_End", scene.nodes[joint].name), open)?);
        } else if let Some(node) = open.filter(|_| words.accept("OFFSET")) {
            scene.nodes[node].rest.translation = DVec3::new(words.number()?, words.number()?, words.number()?);
        } else if let Some(node) = open.filter(|&node| node + 1 == scene.nodes.len() && words.accept("CHANNELS")) {
            read_channels(words, node, &mut channels)?;
        } else if let Some(node) = open.filter(|_| words.accept("}")) {
            open = scene.nodes[node].parent;
        } else {
            return Err(words.unexpected(&match open {
                None if scene.nodes.is_empty() => "`ROOT`".into(),
                None => "`ROOT` or `MOTION`".into(),
                Some(node) => format!("a part of `{}` or the `}}` that ends it", scene.nodes[node].name),
            }));
        }
    }
    scene.tell_joints_apart(|place, _| place);
    Ok(channels)
}

/// The limit of joints also limits how deeply they nest.
fn add_node(words: &mut Words, scene: &mut Scene, name: String, parent: Option<usize>) -> Result<usize, SourceError> {
    if scene.joints.len() > MAX_JOINTS || scene.nodes.len() >= scene.joints.len() + MAX_JOINTS {
        return Err(words.fault(format!("it passes the limit of {MAX_JOINTS} joints, or of as many end sites")));
    }
    words.expect("{")?;
    scene.nodes.push(Node { name, parent, rest: Transform::IDENTITY });
    Ok(scene.nodes.len() - 1)
}

fn read_channels(words: &mut Words, node: usize, channels: &mut Vec<Channel>) -> Result<(), SourceError> {
    let parts = [("position", Part::Position), ("rotation", Part::Rotation), ("scale", Part::Scale)];
    let count = words.count()?;
    if channels.iter().rev().take_while(|channel| channel.node == node).count().saturating_add(count) > 9 {
        return Err(words.fault("a joint can have at most 9 channels"));
    }
    for _ in 0..count {
        let mut known = parts.iter().flat_map(|&(name, part)| (0..3).map(move |axis| (name, part, axis)));
        let (_, part, axis) = known
            .find(|&(name, _, axis)| words.accept(&format!("{}{name}", ["X", "Y", "Z"][axis])))
            .ok_or_else(|| words.unexpected(&format!("one of {count} channels, such as `Xposition` or `Zrotation`")))?;
        channels.push(Channel { node, part, axis });
    }
    Ok(())
}
