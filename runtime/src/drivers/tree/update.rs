//! One turn of one actor: controllers, weights, clocks, layers and notes.

use super::live::{LEAST, Live, NodeState, ROOT};
use super::state::{Extras, Trees};
use super::{Flag, NodeId};
use crate::EventKind;
use crate::core::clock::{AttackTimer, Clock, Edge};
use crate::core::time::{MILLION, NEVER};
use crate::drivers::{ReportingClip, Turn};
use bytemuck::Zeroable;
use throng_formats::bank::trees::{NO_NODE, Node};
use throng_formats::bank::{Marker, NONE};

/// What a turn works out for one node. There is one for each of the actor's nodes, and then one for the root.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Row {
    /// The clock that it is drawn and reports by in this turn.
    pub clock: Clock,
    /// The product of its own rate and its ancestors'.
    rate: f64,
    /// Cycles a microsecond; until its children are summed, the weighted sum of theirs.
    frequency: f64,
    /// The weights of the children that move, and the largest of them.
    moving: [f32; 2],
    /// For how many seconds from the turn's start its own weight or an ancestor's changes.
    pub blends_for: f32,
    /// After how many seconds it or an ancestor has no weight left; infinite if they keep some.
    pub fades_out_in: f32,
    /// The length of the heaviest clip below it that moves.
    period: u32,
    /// The parent's row.
    pub above: u16,
    /// It and its ancestors have a weight.
    is_weighted: bool,
    /// It and its ancestors have a goal.
    has_goal: bool,
    is_visible: bool,
    /// It is, or lies in, an additive group.
    pub is_additive: bool,
}

impl Trees {
    /// Gives the first instant at which a turn that reaches it has anything to change or report.
    pub(super) fn update(&mut self, state: u32, turn: &mut Turn) -> i64 {
        let actor = &mut self.actors[state];
        self.draft.clear();
        self.draft
            .extend(self.nodes.get(actor.nodes).iter().map(|own| NodeState { earlier_weight: own.weight, ..*own }));
        let (mut live, rows) = (Live::new(turn.t, actor.tree, &mut self.draft, turn.now), &mut self.rows);
        let mut extras = (actor.extras != NONE).then(|| &mut self.extras[actor.extras]);
        let (plays, seconds) = (turn.now < turn.until, ((turn.until - turn.now) as f64 / 1e6) as f32);
        let mut rests = true;
        if let Some(extras) = extras.as_mut().filter(|_| plays) {
            rests = extras.control(&mut live, turn.until, seconds);
            live.end_what_was_interrupted(extras);
            if extras.attacker == NO_NODE {
                *turn.attack = AttackTimer::NONE;
            }
        }
        let blended_by = blend(&mut live, rows, seconds, turn);
        let attacker = extras.as_ref().map_or(NO_NODE, |extras| extras.attacker);
        run_clocks(&mut live, rows, attacker, plays);
        self.mixer.mix(&live, rows, [turn.now, blended_by], turn);
        if !plays {
            return turn.until;
        }
        let due = report(&mut live, rows, extras, turn);
        rests &= live.nodes.iter().all(|own| own.left == 0.0);
        drop_idle(live.nodes, rows);
        self.nodes.set(&mut actor.nodes, live.nodes);
        if rests { due } else { turn.until }
    }
}

/// Moves the weights, and starts the rows. Gives the instant from which they are as at the turn's end.
fn blend(live: &mut Live, rows: &mut Vec<Row>, seconds: f32, turn: &Turn) -> i64 {
    let (count, mut longest) = (live.nodes.len(), 0.0f32);
    rows.clear();
    rows.resize(
        count + 1,
        Row { rate: 1.0, fades_out_in: f32::INFINITY, is_weighted: true, has_goal: true, ..Row::zeroed() },
    );
    for (place, own) in live.nodes.iter_mut().enumerate() {
        let above = own.above.min(count as u16);
        let parent = rows[usize::from(above)];
        // What a controller has just changed is shown as a change over the whole turn.
        longest = longest.max(if own.weight == own.earlier_weight { own.left } else { seconds });
        let blends_for = own.left.min(seconds);
        if seconds > 0.0 && (!parent.is_weighted || own.left < seconds + LEAST) {
            (own.weight, own.left) = (own.goal, 0.0);
        } else if seconds > 0.0 {
            own.weight += (own.goal - own.weight) * seconds / own.left;
            own.left -= seconds;
        }
        rows[place] = Row {
            above,
            rate: parent.rate * f64::from(own.rate) / f64::from(MILLION),
            blends_for: parent.blends_for.max(blends_for),
            fades_out_in: if own.weight > 0.0 { parent.fades_out_in } else { parent.fades_out_in.min(blends_for) },
            is_weighted: parent.is_weighted && own.weight > 0.0,
            has_goal: parent.has_goal && own.goal > 0.0,
            is_additive: parent.is_additive || live.tree[usize::from(own.node)].is(Node::ADDITIVE),
            ..parent
        };
    }
    turn.until.min(turn.now + (f64::from(longest) * 1e6 + 0.5) as i64)
}

fn run_clocks(live: &mut Live, rows: &mut [Row], attacker: u16, plays: bool) {
    for (place, own) in live.nodes.iter().enumerate().rev() {
        let row = &mut rows[place];
        if live.node(own.node).is(Node::GROUP) {
            row.frequency = if row.moving[0] > 0.0 { row.frequency / f64::from(row.moving[0]) } else { 0.0 };
        } else {
            (row.is_visible, row.period) = (row.is_weighted, live.clip(own.node).map_or(0, |clip| clip.duration_us));
            row.frequency = if row.period > 0 { 1.0 / f64::from(row.period) } else { 0.0 };
        }
        let Row { above, is_visible, frequency, period, .. } = *row;
        let parent = &mut rows[usize::from(above)];
        parent.is_visible |= is_visible;
        if own.weight > 0.0 && frequency > 0.0 {
            parent.frequency += f64::from(own.weight) * f64::from(own.rate) / f64::from(MILLION) * frequency;
            parent.moving[0] += own.weight;
            if own.weight >= parent.moving[1] {
                (parent.moving[1], parent.period) = (own.weight, period);
            }
        }
    }
    for place in 0..live.nodes.len() {
        let (NodeState { node, mut clock, .. }, row, now) = (live.nodes[place], rows[place], live.now);
        if live.node(node).owner != node {
            rows[place].clock = rows[usize::from(row.above)].clock;
            continue;
        }
        // A sync group whose clips all fade out within this turn has no pace left, and is drawn by its old clock.
        if node != attacker && (row.is_visible || row.frequency > 0.0) {
            if clock.period() == 0 {
                clock = Clock::new(now, 0, row.period, 0, clock.wrap());
            } else if row.period != clock.period() && row.period > 0 && row.moving[0] == row.moving[1] {
                clock = with_own_period(live, node, clock, row.period);
            }
            // Rounding up keeps an end that is due on a turn's boundary from slipping into the next turn.
            let rate = row.frequency * f64::from(clock.period()) * row.rate * f64::from(MILLION);
            clock = clock.with_rate(now, (rate - 1e-4).ceil() as i32).settled();
            live.nodes[place].clock = clock;
        }
        rows[place].clock = clock;
        if plays && !row.is_visible {
            live.rewind(place);
        }
    }
}

/// The clock of a sync group in which one clip moves, with that clip's period, so that its rate is exact. Markers lie on
/// whole microseconds of a period, so the change waits if it would round one to the other side of the clock.
#[cold]
fn with_own_period(live: &Live, group: u16, clock: Clock, period: u32) -> Clock {
    let (now, changed) = (live.now, clock.with_period(live.now, period, 0));
    let speakers = live.nodes.iter().filter(|own| own.flag != 0 && live.node(own.node).owner == group);
    let mut markers =
        speakers.filter_map(|own| live.clip(own.speaker)).flat_map(|clip| clip.markers.of(live.t.markers));
    if markers.all(|own| clock.is_past(now, own.phase) == changed.is_past(now, own.phase)) { changed } else { clock }
}

/// Reports the hits and the flagged nodes' markers, and gives the next instant that has any.
fn report(live: &mut Live, rows: &[Row], mut extras: Option<&mut Extras>, turn: &mut Turn) -> i64 {
    let scene_end = extras.as_mut().and_then(|extras| extras.scene.follow(live, turn));
    let mut due = NEVER;
    for (place, row) in rows[..live.nodes.len()].iter().enumerate() {
        let own = live.nodes[place];
        let attacks = extras.as_ref().is_some_and(|extras| extras.attacker == own.node);
        let speaks = own.flag != 0 && row.is_visible && row.has_goal;
        if !speaks && !attacks {
            continue;
        }
        let mut reporter =
            ReportingClip { node: Some(NodeId::new(live.record.identity, own.node)), ..ReportingClip::SILENT };
        if speaks {
            let clip = live.clip(own.speaker);
            (reporter.flag, reporter.edge) = (Flag::from_bits(own.flag), Edge::Leaving);
            reporter.markers = clip.map_or(&[], |clip| clip.markers.of(live.t.markers));
            reporter.end = Some(clip.map_or(NONE, |clip| clip.name));
        }
        if attacks {
            due = due.min(turn.play_attack(&mut live.nodes[place].clock, &reporter));
            continue;
        }
        // A scripted animation reports nothing after its first end.
        let scene = extras.as_mut().map(|extras| &mut extras.scene).filter(|scene| scene.leaf() == Some(own.node));
        let finish = scene.zip(scene_end).filter(|&(_, end)| end <= turn.until);
        let until = finish.as_ref().map_or(turn.until, |&(_, end)| end);
        // A static or empty leaf with a clock of its own has all its markers, and its end, at once.
        let record = live.node(own.node);
        let is_still = row.clock.period() == 0 && record.owner == own.node && !record.is(Node::GROUP);
        if is_still || row.clock.period() > 0 && row.clock.has_ended(turn.now) {
            if own.has_ended == 0 {
                let markers: &[Marker] = if is_still { reporter.markers } else { &[] };
                markers.iter().for_each(|marker| turn.report_marker(turn.now, marker, &reporter));
                turn.report(turn.now, EventKind::End, reporter.end.unwrap_or(NONE), &reporter);
            }
            live.nodes[place].has_ended = 1;
        } else if row.clock.period() > 0 {
            due = due.min(turn.play_between([turn.now, until], &row.clock, &reporter, None));
            live.nodes[place].has_ended = row.clock.has_ended(until).into();
        } else if finish.is_some() {
            turn.report(until, EventKind::End, reporter.end.unwrap_or(NONE), &reporter);
        }
        if let Some((scene, _)) = finish {
            scene.finish();
            live.nodes[place].flag = 0;
        }
    }
    due
}

/// Drops the nodes that have no weight, no goal and no descendant that has either.
fn drop_idle(nodes: &mut Vec<NodeState>, rows: &mut [Row]) {
    if nodes.iter().all(|own| own.weight > 0.0 || own.goal > 0.0) {
        return;
    }
    // The rows have served their turn: one field now says whether a node stays, and another where it goes.
    rows.iter_mut().for_each(|row| row.has_goal = false);
    for (place, own) in nodes.iter().enumerate().rev() {
        rows[place].has_goal |= own.weight > 0.0 || own.goal > 0.0;
        rows[usize::from(rows[place].above)].has_goal |= rows[place].has_goal;
    }
    let mut kept = 0;
    for place in 0..nodes.len() {
        if rows[place].has_goal {
            let own = nodes[place];
            nodes[kept] =
                NodeState { above: if own.above == ROOT { ROOT } else { rows[usize::from(own.above)].above }, ..own };
            rows[place].above = kept as u16;
            kept += 1;
        }
    }
    nodes.truncate(kept);
}
