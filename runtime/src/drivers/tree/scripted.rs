//! Scripted animation: a clip that is played at a fixed place in the world.

use super::info::not_a_leaf;
use super::live::{Live, find};
use super::modes::upright;
use super::{Flag, NodeId, Set, TreeCommands, TreeState};
use crate::core::axes::Axes;
use crate::core::clock::{Clock, Wrap};
use crate::core::root_motion::Up;
use crate::core::root_track::Track;
use crate::drivers::Turn;
use crate::span::Warp;
use crate::{Result, RootMotion, Transform};
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::trees::{self, NO_NODE};

/// The time in which the other clips fade out, and the actor comes onto the clip's path.
const BLEND_US: u32 = 200_000;

/// What the game should do for a scripted animation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ScriptedMode {
    /// Put the actor where the clip has it.
    #[default]
    Normal,
    /// The same, and settle its body on the ground.
    DeathPlant,
}

/// A leaf to play at a fixed place, for [`TreeCommands::start_scripted`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Scripted {
    flag: Flag,
    leaf: NodeId,
    top: NodeId,
    anchor: Transform,
    mode: ScriptedMode,
}

impl Scripted {
    /// Plays `leaf` under `flag`, in place of all below `top`, with the origin of the clip's own scene at `anchor`. Only
    /// the anchor's position and heading count.
    pub fn new(flag: Flag, leaf: NodeId, top: NodeId, anchor: Transform) -> Self {
        Self { flag, leaf, top, anchor, mode: ScriptedMode::Normal }
    }

    /// Keeps a mode for the game to read.
    pub fn mode(self, mode: ScriptedMode) -> Self {
        Self { mode, ..self }
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Scene {
    /// Where the clip's path starts, and where the actor was: each a position and a turn.
    pub places: [[f64; 4]; 2],
    /// `NO_NODE` unless one is playing.
    pub leaf: u16,
    pub plants: u16,
    /// 1 until a turn has begun it.
    pub is_new: u16,
    /// 1 while the span has a warp of this tree's that has not ended.
    pub has_warp: u16,
}

impl Scene {
    pub const NONE: Self = Self { places: [[0.0; 4]; 2], leaf: NO_NODE, plants: 0, is_new: 0, has_warp: 0 };

    pub fn leaf(&self) -> Option<u16> {
        Some(self.leaf).filter(|&leaf| leaf != NO_NODE)
    }

    pub fn stop(&mut self) {
        *self = Self { has_warp: self.has_warp, ..Self::NONE };
    }

    /// Keeps the span's warp in step with the leaf's clock for this turn, and gives the instant of its end.
    pub fn follow(&mut self, live: &Live, turn: &mut Turn) -> Option<i64> {
        let (t, actor, now) = (turn.t, turn.actor.index, turn.now);
        let owner = self.leaf().and_then(|leaf| find(live.nodes, live.node(leaf).owner));
        let Some(clock) = owner.map(|owner| live.nodes[owner].clock) else {
            if std::mem::take(&mut self.has_warp) != 0 {
                turn.span.replace_warps(actor, now, &[]);
            }
            return None;
        };
        let until = end_of(&clock, now);
        if std::mem::take(&mut self.is_new) != 0 {
            let [start, actual] = self.places.map(|[x, y, z, turn]| RootMotion::new([x, y, z], turn, Up::of(t)));
            let warp = Warp::new(live.node(self.leaf).clip, clock, start, [now, until]).from(t, actual, BLEND_US);
            turn.span.replace_warps(actor, now, &[warp]);
            self.has_warp = 1;
        } else if !turn.span.plays_object(actor)
            && let Some(warp) = turn.span.warps.get_mut(actor).last_mut()
        {
            (warp.clock, warp.until) = (clock, until);
        }
        Some(until)
    }

    pub fn finish(&mut self) {
        *self = Self::NONE;
    }
}

/// When a clock next reaches the end of its cycle, or `now` if it has nowhere to go.
fn end_of(clock: &Clock, now: i64) -> i64 {
    if clock.period() == 0 || clock.has_ended(now) { now } else { clock.next_due(now, [].iter(), true) }
}

impl TreeCommands<'_> {
    /// Plays a leaf at a fixed place, for an actor that is now at `actual`. It starts again unless it loops.
    ///
    /// Until its first end, [`Span::placement`](crate::Span::placement) has the actor on the clip's path, which it comes
    /// onto within 200 ms, and its root motion leads along that. Then the flag is taken off, and the leaf keeps its
    /// weight. Fading the leaf, or setting it without a flag, ends it sooner.
    ///
    /// # Errors
    /// If the node is a group, or a number is not finite.
    pub fn start_scripted(&mut self, scripted: Scripted, actual: Transform) -> Result<&mut Self> {
        self.edit(|bank, live, extras| {
            let (leaf, top, axes) = (live.place_of(scripted.leaf)?, live.place_of(scripted.top)?, &Axes::of(live.t));
            if live.node(leaf).is(trees::Node::GROUP) {
                return Err(not_a_leaf(live.name(leaf)));
            }
            let track = live.clip(leaf).and_then(|clip| Track::of(live.t, clip));
            let start = upright("the anchor", &scripted.anchor, axes)?
                .then(track.map_or(RootMotion::IDENTITY, |track| track.start()));
            let places = [start, upright("the actor's transform", &actual, axes)?];
            let places = places.map(|RootMotion { translation: [x, y, z], turn, .. }| [x, y, z, turn]);
            live.clear_descendants(top, BLEND_US as f32 / 1e6);
            let (set, loops) = (
                Set::new(scripted.leaf).flagged(scripted.flag),
                live.rewound_clock(live.node(leaf).owner).wrap() == Wrap::Loop,
            );
            live.take_set(bank, extras, &if loops { set } else { set.restart() })?;
            let plants = (scripted.mode == ScriptedMode::DeathPlant).into();
            extras.scene = Scene { places, leaf, plants, is_new: 1, ..extras.scene };
            Ok(())
        })
    }
}

impl TreeState<'_> {
    /// None unless a scripted animation is playing.
    pub fn scripted_mode(&self) -> Option<ScriptedMode> {
        let scene = &self.extras.scene;
        scene.leaf().map(|_| if scene.plants == 0 { ScriptedMode::Normal } else { ScriptedMode::DeathPlant })
    }
}
