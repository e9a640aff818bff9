//! Takes an actor's look to a span of its own, where a job can change it, and brings back what has changed.

use super::history::Abridged;
use super::{Kind, Look, Span, View};
use crate::core::cache::LOOK_AHEAD;
use crate::core::layer::Layer;
use crate::core::model::Model;
use crate::core::pool::{Block, Pool};
use crate::core::state::memory;
use crate::pose::kernel::Flips;
use bytemuck::{Pod, cast_slice};
use std::sync::Arc;

/// One look that a job has made for an actor.
struct Revision {
    actor: u32,
    /// Whether the look before it goes into the past. Otherwise it takes that one's place.
    is_later: bool,
    /// Whether the look before it is the first of an abridged run, which is then the next in [`Revisions::abridged`].
    follows_run: bool,
    /// Its lists and its links mean nothing.
    look: Look,
    /// Into the pools of [`Revisions`]; none for a list that stays as it is.
    layers: Option<Block>,
    flips: Option<Block>,
    models: Option<Block>,
    extras: Option<Block>,
}

/// The looks that a job has made, each actor's in order of time.
#[derive(Default)]
pub(crate) struct Revisions {
    looks: Vec<Revision>,
    abridged: Vec<Arc<Abridged>>,
    layers: Pool<Layer>,
    flips: Pool<Flips>,
    models: Pool<Model>,
    extras: Pool<u64>,
}

memory!(Revisions: looks, abridged, layers, flips, models, extras);

/// Keeps a new list, unless it is the same as the old one.
#[inline]
fn keep_if_changed<T: Pod>(pool: &mut Pool<T>, old: Option<&[T]>, new: &[T]) -> Option<Block> {
    // `memcmp` can take 100 ns for an empty list, whose address is not mapped.
    let is_same =
        |old: &[T]| old.len() == new.len() && (new.is_empty() || cast_slice::<T, u8>(old) == cast_slice::<T, u8>(new));
    (!old.is_some_and(is_same)).then(|| pool.push(new))
}

/// All of a look that a turn can change, but for its lists.
fn outline(look: &Look) -> impl PartialEq + use<> {
    let Look {
        since,
        lines,
        hides_models,
        flip_words,
        has_undriven,
        has_overlays,
        layers: _,
        models: _,
        flips: _,
        extras: _,
        earlier: _,
        kind: _,
        generation: _,
    } = *look;
    (since, lines, hides_models, flip_words, has_undriven, has_overlays)
}

impl Revisions {
    /// About how many bytes have been noted.
    pub fn used_bytes(&self) -> usize {
        size_of_val(&self.looks[..]) + self.layers.used_bytes() + self.models.used_bytes()
    }

    /// Notes what has become of an actor of `source` in `alone`, which [was given](Span::hold_alone) its look. `kind` is the
    /// actor's in `source`.
    pub fn note(&mut self, source: &Span, actor: u32, kind: u32, alone: &Span) {
        let (mut last, mut follows_run) = (source.latest_view(actor), false);
        for (place, (look, run)) in alone.looks_of_only_actor().enumerate() {
            // A look that goes into the past takes its layers and flips with it.
            let replaced = Some(last).filter(|_| place == 0);
            let revision = Revision {
                actor,
                is_later: place > 0,
                follows_run,
                look: Look { kind, ..*look },
                layers: keep_if_changed(&mut self.layers, replaced.map(View::layers), look.layers()),
                flips: keep_if_changed(&mut self.flips, replaced.map(View::flips), look.flips()),
                models: keep_if_changed(&mut self.models, Some(last.models()), look.models()),
                extras: keep_if_changed(&mut self.extras, Some(last.extras()), look.extras()),
            };
            let lists = [revision.layers, revision.flips, revision.models, revision.extras];
            if lists.iter().any(Option::is_some) || outline(&last) != outline(&look) {
                self.looks.push(revision);
            }
            self.abridged.extend(run.cloned());
            (last, follows_run) = (look, run.is_some());
        }
    }
}

impl Span {
    /// Makes this a span of the same turn as `source`, whose only actor has the latest look of one of that span's actors.
    /// Its only kind is that actor's `kind`, without the meshes.
    pub(crate) fn hold_alone(&mut self, source: &Self, actor: u32, kind: u32) {
        self.hold_only(source.latest_view(actor));
        self.looks[0].kind = 0;
        self.kinds.clear();
        self.kinds.push(Kind { models: Block::default(), ..source.kinds[kind as usize] });
    }

    /// Gives actors the looks that a job has made for them, and empties `revisions`.
    pub(crate) fn adopt(&mut self, revisions: &mut Revisions) {
        let Revisions { looks, abridged, layers, flips, models, extras } = revisions;
        let mut runs = abridged.drain(..);
        for (place, revision) in looks.iter().enumerate() {
            self.prefetch_for_revisions(&looks[place..]);
            let actor = revision.actor;
            if revision.is_later {
                self.leave_in_past(actor);
            }
            if let Some(run) = revision.follows_run.then(|| runs.next()).flatten() {
                self.abridge_last(actor, run);
            }
            if let Some(new) = revision.models {
                let mut block = self.release(actor, |look| &mut look.models);
                self.models.set(&mut block, models.get(new));
                self.looks[actor as usize].models = block;
            }
            if let Some(new) = revision.extras {
                self.replace_extras(actor, extras.get(new));
            }
            if let Some(new) = revision.flips {
                self.set_flips(actor, flips.get(new), revision.look.flip_words.into());
            }
            let look = &mut self.looks[actor as usize];
            if let Some(new) = revision.layers {
                self.layers.set(&mut look.layers, layers.get(new));
            }
            let Look { layers, models, flips, extras, earlier, .. } = *look;
            *look = Look { layers, models, flips, extras, earlier, ..revision.look };
        }
        looks.clear();
        layers.clear();
        flips.clear();
        models.clear();
        extras.clear();
    }

    /// Asks for the memory that revisions a little further on will be written to.
    #[inline]
    fn prefetch_for_revisions(&self, coming: &[Revision]) {
        if let Some(far) = coming.get(2 * LOOK_AHEAD) {
            self.prefetch_look(far.actor);
        }
        if let Some(near) = coming.get(LOOK_AHEAD).filter(|near| !near.is_later) {
            let look = &self.looks[near.actor as usize];
            near.layers.inspect(|_| self.layers.prefetch(look.layers));
            near.flips.inspect(|_| self.flips.prefetch(look.flips));
            near.models.inspect(|_| self.models.prefetch(look.models));
        }
    }
}
