//! The nodes that this layer names, resolved once for each tree.

use crate::drivers::tree::{NodeId, TreeInfo};
use crate::{Bank, Error, ErrorKind, Result, TreeId};
use throng_formats::nearest_name;

macro_rules! roles {
    ($($role:ident $name:literal)*) => {
        /// What a node is used for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Role { $($role),* }

        /// The usual node of each role, by which the role is known.
        pub(super) const NAMES: &[&str] = &[$($name),*];
    };
}

roles! {
    Body "body"
    Shoot "shoot"
    WalkStand "walk_stand"
    RunStand "run_stand"
    WalkCrouch "walk_crouch"
    RunCrouch "run_crouch"
    Crawl "crawl"
    StartWalk "start_walk"
    StartCrouchWalk "start_crouch_walk"
    StartCrouchRun "start_crouch_run"
    CrawlStart "crawl_start"
    HaltRightFoot "halt_right_foot"
    HaltLeftFoot "halt_left_foot"
    HaltCrouch "halt_crouch"
    CrawlHalt "crawl_halt"
    KneelDown "kneel_down"
    KneelUp "kneel_up"
    Dive "dive"
    DropFromStand "drop_from_stand"
    DropFromCrouch "drop_from_crouch"
    RiseToCrouch "rise_to_crouch"
    RiseToRun "rise_to_run"
    LegsLowered "legs_lowered"
    LegsLevel "legs_level"
    LegsRaised "legs_raised"
    LegsRaisedPose "legs_raised_pose"
    LegsLoweredPose "legs_lowered_pose"
}

#[derive(Clone, Debug)]
pub(super) struct Nodes {
    pub tree: TreeId,
    /// A tree need not have the nodes of poses that its soldiers never take, so a fault waits until one is needed.
    of_roles: Vec<Result<NodeId>>,
}

impl Nodes {
    pub fn resolve(tree: TreeInfo, renamed: &[(&str, &str)]) -> Result<Self> {
        let mut of_roles: Vec<_> = NAMES.iter().map(|name| tree.node(name)).collect();
        for &(role, name) in renamed {
            let place = NAMES.iter().position(|own| own.eq_ignore_ascii_case(role)).ok_or_else(|| {
                let nearest = nearest_name(role, NAMES.iter().copied()).unwrap_or_default();
                let message = format_args!("behaviours use no node `{role}`; the nearest is `{nearest}`");
                Error::new(ErrorKind::UnknownName, message)
            })?;
            of_roles[place] = Ok(tree.node(name)?);
        }
        Ok(Self { tree: tree.id(), of_roles })
    }

    pub fn get(&self, role: Role) -> Result<NodeId> {
        self.of_roles[role as usize].clone()
    }

    /// The pairs that it was resolved with.
    pub fn renamed<'a>(&self, bank: &'a Bank) -> Vec<(&'a str, &'a str)> {
        let name_of = |node: &Result<NodeId>| Some(bank.node_info(*node.as_ref().ok()?).ok()?.name());
        let pairs = NAMES.iter().zip(&self.of_roles).filter_map(|(&role, node)| Some((role, name_of(node)?)));
        pairs.filter(|(role, name)| role != name).collect()
    }

    pub fn bits(&self) -> impl Iterator<Item = u64> {
        self.of_roles.iter().map(|node| node.as_ref().map_or(u64::MAX, |node| node.to_bits()))
    }
}
