//! What the game says about each actor, and Throng's crowd does not keep: where it stands, its colour and whether it shows.

use crate::refusal::{Answer, refuse};
use throng::{ActorId, Span, Time, Transform, Visible};

#[derive(Clone, Copy)]
pub struct Place {
    pub actor: ActorId,
    /// Where it was at the last turn's start, and at its end. It is drawn between the two.
    path: [Transform; 2],
    /// Where the next turn takes it.
    next: Transform,
    /// Where its node has it in this frame, if it has a node. That does its own interpolation, which no query may depend on.
    pub drawn_at: Option<Transform>,
    /// The team's colour in sRGB, as `0xRRGGBB`.
    pub colour: u32,
    pub is_visible: bool,
    pub has_root_motion: bool,
    /// Whether it appears at `next` in the next turn, instead of gliding there.
    pub jumps: bool,
}

impl Place {
    pub fn new(actor: ActorId, transform: Transform) -> Self {
        let path = [transform; 2];
        Self {
            actor,
            path,
            next: transform,
            drawn_at: None,
            colour: 0xff_ffff,
            is_visible: true,
            has_root_motion: false,
            jumps: true,
        }
    }

    pub fn transform(&self) -> Transform {
        self.next
    }

    pub fn move_to(&mut self, transform: Transform) -> Answer {
        self.next = finite(transform)?;
        Ok(())
    }

    /// Where the next turn starts from, unless it jumps.
    pub fn last_transform(&self) -> Transform {
        self.path[1]
    }

    /// Where it is drawn, from 0 at the last turn's start to 1 at its end.
    pub fn at(&self, fraction: f32) -> Transform {
        let [from, to] = self.path.map(Transform::to_array);
        if from == to {
            return self.path[1];
        }
        let mut between: [f32; 12] = std::array::from_fn(|at| from[at] + (to[at] - from[at]) * fraction);
        // Mixing two matrices shortens the axes that turn, so each gets its length back.
        for axis in (0..3).filter(|&axis| column(&from, axis) != column(&to, axis)) {
            let [first, last, mixed] = [&from, &to, &between].map(|matrix| axis_length(matrix, axis));
            let wanted = first + (last - first) * fraction;
            if mixed <= 1e-3 * wanted {
                // It has turned right round, and is half way.
                return self.path[1];
            }
            (0..3).for_each(|row| between[4 * row + axis] *= wanted / mixed);
        }
        Transform::from_array(between)
    }
}

fn column(matrix: &[f32; 12], axis: usize) -> [f32; 3] {
    [matrix[axis], matrix[4 + axis], matrix[8 + axis]]
}

pub fn axis_length(matrix: &[f32; 12], axis: usize) -> f32 {
    column(matrix, axis).iter().map(|number| number * number).sum::<f32>().sqrt()
}

pub fn finite(transform: Transform) -> Answer<Transform> {
    if !transform.to_array().iter().all(|number| number.is_finite()) {
        refuse!("an actor's transform must be finite");
    }
    Ok(transform)
}

/// By actor index.
#[derive(Default)]
pub struct Places(Vec<Option<Place>>);

impl Places {
    pub fn add(&mut self, place: Place) {
        let index = place.actor.index();
        self.0.resize(self.0.len().max(index + 1), None);
        self.0[index] = Some(place);
    }

    pub fn get(&self, actor: ActorId) -> Option<&Place> {
        self.0.get(actor.index())?.as_ref().filter(|place| place.actor == actor)
    }

    pub fn get_mut(&mut self, actor: ActorId) -> Option<&mut Place> {
        self.0.get_mut(actor.index())?.as_mut().filter(|place| place.actor == actor)
    }

    /// Those that were despawned in the last turn are still among them.
    pub fn iter(&self) -> impl Iterator<Item = &Place> {
        self.0.iter().flatten()
    }

    /// Moves all through the turn that has just been played, and forgets those that it no longer has.
    pub fn follow(&mut self, span: &Span) {
        for slot in &mut self.0 {
            slot.take_if(|place| !span.contains(place.actor));
            let Some(place) = slot else { continue };
            let start = if std::mem::take(&mut place.jumps) { place.next } else { place.path[1] };
            if place.has_root_motion
                && let Ok(motion) = span.root_motion(place.actor, span.start(), span.end())
            {
                place.next = motion.applied_to(place.next);
            }
            place.path = [start, place.next];
        }
    }

    /// Lists what is to be drawn at a time in the span, which is that `fraction` of it. Each one's first word is its colour.
    pub fn list(
        &self,
        (span, time, fraction): (&Span, Time, f32),
        actors: &mut Vec<Visible>,
        words: &mut Vec<[u32; 2]>,
    ) {
        actors.clear();
        words.clear();
        let hides_some = self.iter().any(|place| !place.is_visible);
        let has_hidden_carrier = |place: &Place| {
            let carrier = span.carrier(place.actor, time).ok().and_then(|carrier| self.get(carrier));
            carrier.is_some_and(|carrier| !carrier.is_visible)
        };
        for place in self.iter().filter(|place| place.is_visible && !(hides_some && has_hidden_carrier(place))) {
            actors.push(Visible::new(place.actor, place.drawn_at.unwrap_or_else(|| place.at(fraction))));
            words.push([place.colour, 0]);
        }
    }
}
