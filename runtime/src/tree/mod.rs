//! Anim trees.

pub mod behaviour;

use crate::crowd::Tick;

/// A label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flag(u32);
/// A node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(u32);

#[derive(Clone, Default)]
pub(crate) struct Trees;

impl Trees {
    pub fn create(&mut self, _tree: u32) -> u32 {
        0
    }
    pub fn destroy(&mut self, _state: u32) {}
    pub fn tick(&mut self, _state: u32, _tick: &mut Tick) -> i64 {
        crate::time::NEVER
    }
    pub fn hash(&self, _state: u32, _hasher: &mut impl std::hash::Hasher) {}
    pub fn memory(&self) -> usize {
        0
    }
}
