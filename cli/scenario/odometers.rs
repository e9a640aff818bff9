//! Adds up root motion from turn to turn, for the actors that a scenario will ask about.

use std::collections::BTreeMap;
use throng::{ActorId, Result, RootMotion, Span, Time};

/// Since the spawn or the last question, and up to `read_at`.
#[derive(Default)]
struct Odometer {
    moved: RootMotion,
    read_at: Time,
}

#[derive(Default)]
pub struct Odometers(BTreeMap<ActorId, Odometer>);

impl Odometer {
    fn read(&mut self, span: &Span, actor: ActorId, time: Time) -> Result<()> {
        // An actor that is despawned at the start of a turn is not in its span, and has no more to add.
        if time > span.start() {
            self.moved = self.moved.then(span.root_motion(actor, self.read_at.max(span.start()), time)?);
        }
        self.read_at = time;
        Ok(())
    }
}

impl Odometers {
    pub fn fit(&mut self, actor: ActorId) {
        self.0.insert(actor, Odometer::default());
    }

    /// Takes in the rest of a turn, once its questions are answered, and forgets the actors that are gone.
    pub fn catch_up(&mut self, span: &Span) {
        self.0.retain(|&actor, odometer| odometer.read(span, actor, span.end()).is_ok());
    }

    /// The actor's motion up to `time`, from which it then counts afresh.
    pub fn take(&mut self, span: &Span, actor: ActorId, time: Time) -> Result<RootMotion> {
        let Some(odometer) = self.0.get_mut(&actor) else { return Ok(RootMotion::IDENTITY) };
        odometer.read(span, actor, time)?;
        Ok(std::mem::take(&mut odometer.moved))
    }
}
