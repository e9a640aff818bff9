//! An actor's nodes in a tree whose file has changed. Whatever happens to the groups, a leaf that played goes on playing,
//! and one that lay dormant under a faded group stays out.

use super::live::{Live, NodeState, ROOT, find, upwards};
use throng_formats::bank::trees::Node;

/// The most that a stored weight can be.
pub(super) const HEAVIEST: f32 = 2e6;

/// A node as a snapshot has it.
#[derive(Clone, Copy)]
pub(super) struct Stored<'a> {
    /// Its `node` and `speaker` are the new tree's, and `above` is its old parent's place among the stored nodes.
    pub state: NodeState,
    /// The names of its node and of its speaker, if the new tree lacks them.
    pub lost_name: Option<&'a str>,
    pub lost_speaker: Option<&'a str>,
    /// If a group above it was faded: whether that still showed, and for how many seconds more.
    faded_above: Option<(bool, f32)>,
}

impl Stored<'_> {
    pub fn new(state: NodeState) -> Self {
        Self { state, lost_name: None, lost_speaker: None, faded_above: None }
    }
}

/// Finds the groups that were renamed and the nodes that were dormant. Fails with the name of a node that has gone and
/// is needed.
pub(super) fn follow_changes<'a>(stored: &mut [Stored<'a>], tree: &[Node], has_parents: bool) -> Result<(), &'a str> {
    let mut has_children = vec![false; stored.len()];
    for place in 0..stored.len() {
        if !has_parents {
            stored[place].state.above = guess_parent(stored, place, tree);
        }
        let above = usize::from(stored[place].state.above);
        if let Some(&Stored { state: parent, faded_above, .. }) = stored[..place].get(above) {
            has_children[above] = true;
            let own = (parent.goal == 0.0).then_some((parent.weight > 0.0, parent.left));
            stored[place].faded_above = own.into_iter().chain(faded_above).reduce(|a, b| (a.0 && b.0, a.1.min(b.1)));
        }
    }
    // A group that has gone is taken to be the new one that its child is now in. Children go first, as they may be groups.
    for place in (0..stored.len()).rev() {
        let child = stored[place].state;
        let Some(group) = tree.get(usize::from(child.node)).map(|node| node.parent) else { continue };
        let is_new = group != 0 && stored.iter().all(|own| own.state.node != group);
        if let Some(lost) =
            stored[..place].get_mut(usize::from(child.above)).filter(|own| own.lost_name.is_some() && is_new)
        {
            (lost.state.node, lost.lost_name) = (group, None);
        }
    }
    for (own, is_group) in stored.iter_mut().zip(has_children) {
        let is_playing = own.state.goal > 0.0 && own.faded_above.is_none();
        let is_flagged = own.state.flag != 0;
        let lost = own.lost_name.filter(|_| !is_group || is_flagged).or(own.lost_speaker.filter(|_| is_flagged));
        match lost {
            Some(name) if is_playing => return Err(name),
            Some(_) => own.state.flag = 0,
            None => {}
        }
    }
    Ok(())
}

/// A snapshot of version 1 lists the nodes in the tree's order, and does not say which is whose parent.
fn guess_parent(stored: &[Stored], place: usize, tree: &[Node]) -> u16 {
    let parent_of = |own: &Stored| tree.get(usize::from(own.state.node)).map(|node| node.parent);
    let own = &stored[place];
    if let Some(last) = stored[..place].last() {
        // A node with no clip, or with nothing to show, was kept for a child, which follows it.
        if last.lost_name.is_some() && (last.state.clock.period() == 0 || last.state.weight + last.state.goal == 0.0) {
            return place as u16 - 1;
        }
        if parent_of(own).is_some_and(|parent| parent != 0) && parent_of(own) == parent_of(last) {
            return last.state.above;
        }
    }
    let holds = |group: &Stored| {
        tree.get(usize::from(group.state.node))
            .is_some_and(|node| (group.state.node..node.end).contains(&own.state.node))
    };
    stored[..place].iter().rposition(holds).map_or(ROOT, |place| place as u16)
}

/// Runs once the stored nodes have been given their state, and so all the groups above them have some.
pub(super) fn refit(live: &mut Live, stored: &[Stored]) {
    let mut sources = vec![None; live.nodes.len()];
    for own in stored {
        find(live.nodes, own.state.node).into_iter().for_each(|place| sources[place] = Some(own));
    }
    // A new group weighs what its children did, so that they keep their shares. So does a faded one that a patch has put a
    // playing node in.
    let mut is_raised = vec![false; live.nodes.len()];
    for place in (0..live.nodes.len()).rev() {
        let (child, above) = (live.nodes[place], usize::from(live.nodes[place].above));
        let Some(group) = live.nodes.get_mut(above) else { continue };
        let was_playing = sources[place].is_none_or(|own| own.faded_above.is_none());
        let takes_weight = sources[above].is_none() || is_raised[above] || group.goal == 0.0 && child.goal > 0.0;
        if was_playing && takes_weight {
            if !std::mem::replace(&mut is_raised[above], true) {
                (group.weight, group.goal, group.left) = (0.0, 0.0, 0.0);
            }
            group.weight = (group.weight + child.weight).min(HEAVIEST);
            group.goal = (group.goal + child.goal).min(HEAVIEST);
            group.left = group.left.max(child.left);
        }
    }
    for (place, source) in sources.into_iter().enumerate() {
        let has_surfaced = upwards(live.nodes, place).skip(1).all(|up| live.nodes[up].goal > 0.0);
        if let Some((shows, left)) = source.and_then(|own| own.faded_above).filter(|_| has_surfaced) {
            let own = &mut live.nodes[place];
            (own.goal, own.flag) = (0.0, 0);
            (own.weight, own.left) = if shows { (own.weight, left) } else { (0.0, 0.0) };
        }
        // A clip that has lost its length is rewound.
        let node = live.nodes[place].node;
        if !live.node(node).is(Node::GROUP) && live.rewound_clock(node).period() == 0 {
            live.nodes[place].clock = live.rewound_clock(node);
        }
    }
}
