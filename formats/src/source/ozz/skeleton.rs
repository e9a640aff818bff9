//! Skeletons: names, parents and a rest pose.

use super::cursor::Cursor;
use crate::bank::MAX_JOINTS;
use crate::source::SourceError;
use crate::source::scene::{Node, Transform};
use glam::{DQuat, DVec3};

/// ozz stores joints in groups of this many, and pads the last group.
pub const GROUP: usize = 4;
/// Translation, rotation and scale.
const NUMBERS: usize = 10;
const NO_PARENT: usize = 0xffff;

pub fn joint_count(cursor: &mut Cursor) -> Result<usize, SourceError> {
    match cursor.count()? {
        count @ 1..=MAX_JOINTS => Ok(count),
        count => Err(cursor.error(format!("it has {count} joints; it must have from 1 to {MAX_JOINTS}"))),
    }
}

pub fn read(cursor: &mut Cursor) -> Result<Vec<Node>, SourceError> {
    cursor.version("skeleton", 2)?;
    let (count, name_bytes) = (joint_count(cursor)?, cursor.count()?);
    let names: Vec<_> = cursor.skip(name_bytes, 1)?.split(|&byte| byte == 0).take(count + 1).collect();
    // Each name ends in a zero, so one more piece follows the last.
    if names.len() <= count {
        return Err(cursor.error(format!("it has {count} joints, but {} names", names.len() - 1)));
    }
    let mut nodes = Vec::new();
    for (joint, name) in names[..count].iter().enumerate() {
        let name = if name.is_empty() { format!("#{joint}") } else { String::from_utf8_lossy(name).into() };
        let parent = Some(cursor.unsigned(2)? as usize).filter(|&parent| parent != NO_PARENT);
        if let Some(parent) = parent.filter(|&parent| parent >= joint) {
            return Err(cursor.error(format!("the parent of joint {joint} is {parent}; it must come earlier")));
        }
        nodes.push(Node { name, parent, rest: Transform::IDENTITY });
    }
    for group in nodes.chunks_mut(GROUP) {
        let numbers = cursor.list(NUMBERS * GROUP, 4, Cursor::float)?;
        for (lane, node) in group.iter_mut().enumerate() {
            let own: [f64; NUMBERS] = std::array::from_fn(|number| numbers[number * GROUP + lane]);
            node.rest = Transform {
                translation: DVec3::from_slice(&own),
                rotation: cursor.unit(DQuat::from_slice(&own[3..]))?,
                scale: DVec3::from_slice(&own[7..]),
            };
        }
    }
    Ok(nodes)
}
