//! Adds up root motion from turn to turn, for the actors that a scenario will ask about.

use super::report::{Question, Topic};
use std::collections::BTreeMap;
use throng::{ActorId, Result, RootMotion, Span, Time};

struct Odometer {
    actor: ActorId,
    /// Since the spawn or the last question, and up to `read_at`.
    moved: RootMotion,
    read_at: Time,
    last_question: Time,
}

/// By actor index.
pub struct Odometers(BTreeMap<usize, Odometer>);

impl Odometer {
    fn read(&mut self, span: &Span, time: Time) -> Result<()> {
        // Past its last question the actor may be gone.
        if self.read_at < time.min(self.last_question) {
            self.moved = self.moved.then(span.root_motion(self.actor, self.read_at, time)?);
            self.read_at = time;
        }
        Ok(())
    }
}

impl Odometers {
    /// `questions` are in order of time.
    pub fn new(questions: &[Question]) -> Self {
        let asked = questions.iter().filter(|question| matches!(question.topic, Topic::RootMotion));
        let odometer = |&Question { actor, time, .. }: &Question| {
            (actor.index(), Odometer { actor, moved: RootMotion::IDENTITY, read_at: Time::ZERO, last_question: time })
        };
        let mut odometers = BTreeMap::new();
        odometers.extend(asked.map(odometer));
        Self(odometers)
    }

    /// Takes in the rest of a turn, once its questions are answered.
    pub fn catch_up(&mut self, span: &Span) -> Result<()> {
        self.0.values_mut().try_for_each(|odometer| odometer.read(span, span.end()))
    }

    /// The actor's motion up to `time`, from which it then counts afresh.
    pub fn take(&mut self, span: &Span, actor: ActorId, time: Time) -> Result<RootMotion> {
        let Some(odometer) = self.0.get_mut(&actor.index()) else { return Ok(RootMotion::IDENTITY) };
        odometer.read(span, time)?;
        Ok(std::mem::take(&mut odometer.moved))
    }
}
