//! An actor's calls: choosing a variant, claiming its place, and playing it.

use crate::core::axes::Axes;
use crate::core::bank::optional;
use crate::core::dice;
use crate::core::time::short_micros;
use crate::crowd::queue::Bulky;
use crate::drivers::smart_object::{Answer, LeadId, Location, ObjectCommand, Place, Variant, VariantKind};

use crate::{ActorId, Crowd, Error, ErrorKind, Result, Time};
use bytemuck::Zeroable;
use std::time::Duration;
use throng_formats::bank::NONE;

/// What one actor does with smart objects. A claim counts at once; a clip starts or stops at the crowd's present time
/// unless [`at`](Self::at) says otherwise,
/// when the next turn is played, and of several such calls before a turn the last one counts.
#[derive(Debug)]
pub struct ObjectCommands<'a> {
    crowd: &'a mut Crowd,
    actor: ActorId,
    fade: Option<Duration>,
    holds: bool,
    time: Option<Time>,
}

impl Crowd {
    /// Commands for any actor, whatever else drives it.
    ///
    /// # Errors
    /// If the id is stale.
    pub fn objects(&mut self, actor: ActorId) -> Result<ObjectCommands<'_>> {
        self.roster.get(actor)?;
        Ok(ObjectCommands { crowd: self, actor, fade: None, holds: false, time: None })
    }

    /// The actor that has claimed a place, if any has.
    pub fn holder(&self, place: Place) -> Option<ActorId> {
        let index = self.object_users.holder(self.key_of(place).ok()?)?;
        Some(self.roster.id(index)).filter(|&holder| self.contains(holder))
    }

    /// The place that an actor has claimed, if it has one.
    ///
    /// # Errors
    /// If the id is stale.
    pub fn claimed(&self, actor: ActorId) -> Result<Option<Place>> {
        self.roster.get(actor)?;
        let user = self.object_users.get(actor.index).filter(|user| user.has_claim == 1);
        Ok(user.map(|user| Place::new(user.object, optional(self.bank.tag(), user.lead, LeadId::new))))
    }

    fn key_of(&self, place: Place) -> Result<(u64, u32)> {
        Ok((place.object, place.lead.map_or(Ok(NONE), |lead| lead.checked(&self.bank))?))
    }
}

impl ObjectCommands<'_> {
    /// Makes clips start or stop at a later time, which may be in the middle of a turn.
    #[must_use]
    pub fn at(self, time: Time) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Fades for so long, in place of the database's time for fading in or, on a stop, out.
    #[must_use]
    pub fn fade(self, fade: Duration) -> Self {
        Self { fade: Some(fade), ..self }
    }

    /// Has the clip stay on its last frame until it is stopped or replaced, as for sitting. Otherwise it fades out at
    /// its end.
    #[must_use]
    pub fn hold(self) -> Self {
        Self { holds: true, ..self }
    }

    /// Picks among the passing variants whose places no other actor has: the entry that starts nearest to `from`, and
    /// one of its passing options by a hash of `seed`, the actor and how often it has chosen.
    pub fn choose(&mut self, answer: &Answer, from: impl Into<Location>, seed: u64) -> Option<Variant> {
        let from = from.into();
        let free = answer.passing().filter(|variant| self.rival(variant.place).is_none());
        let nearest = free.min_by(|a, b| a.start().distance(&from).total_cmp(&b.start().distance(&from)))?;
        let mut options = answer.passing().filter(|variant| variant.resolution == nearest.resolution);
        let user = self.crowd.object_users.get_or_add(self.actor.index);
        let option = dice::roll(seed, self.actor.to_bits(), user.requests, options.clone().count() as u64);
        user.requests += 1;
        options.nth(option as usize).copied()
    }

    fn rival(&self, place: Place) -> Option<ActorId> {
        self.crowd.holder(place).filter(|&holder| holder != self.actor)
    }

    /// Keeps a place for the actor until it releases it, claims another or is despawned.
    ///
    /// # Errors
    /// [`ErrorKind::PlaceTaken`] if another actor has it; or if the lead is another bank's.
    pub fn claim(&mut self, place: Place) -> Result<&mut Self> {
        let key @ (object, lead) = self.crowd.key_of(place)?;
        if let Some(rival) = self.rival(place) {
            let t = self.crowd.bank.tables();
            let lead = t.objects.leads.get(lead as usize).map_or("the pivot", |lead| t.name(lead.name));
            return Err(Error::new(
                ErrorKind::PlaceTaken,
                format_args!("{lead} of object {object} is taken by {rival}"),
            ));
        }
        self.crowd.object_users.claim(self.actor.index, key);
        Ok(self)
    }

    /// Frees the actor's place, if it has one. What it plays goes on.
    pub fn release(&mut self) -> &mut Self {
        self.crowd.object_users.release(self.actor.index);
        self
    }

    /// Claims a variant's place and plays it over the actor's pose, in place of any earlier one. `from` is where the
    /// actor is now. A variant of [`VariantKind::In`] is warped from there onto its helper; others move the actor as their clips do.
    ///
    /// Its markers are reported, and an [`EventKind::End`](crate::EventKind::End) with its fragment's name.
    ///
    /// # Errors
    /// If the place is taken; if the variant failed a check, is another bank's or was baked from a summary alone; if its
    /// clip is for another rig; or if the location is not finite, or the fade is over an hour.
    pub fn play(&mut self, variant: &Variant, from: impl Into<Location>) -> Result<&mut Self> {
        let time = self.crowd.waiting_time(self.time)?;
        self.crowd.prepare_models(self.actor.index);
        let (bank, from) = (&self.crowd.bank, from.into().checked("the actor")?);
        variant.fragment().checked(bank).map_err(|error| Error::new(error.kind(), "the variant is another bank's"))?;
        let (t, name) = (bank.tables(), variant.clip_name().and_then(|name| bank.text(name).ok()).unwrap_or_default());
        if let Some(fault) = variant.fault() {
            return Err(Error::argument(format_args!(
                "`{name}` cannot be played here, since it is {}",
                fault.as_str()
            )));
        }
        let choice = &t.objects.choices[variant.choice as usize];
        let Some(clip) = t.clips.get(t.objects.motions[choice.motion as usize].clip as usize) else {
            let cure = "bake the level together with a model that has it";
            return Err(Error::argument(format_args!(
                "`{name}` is only in the clip summary, so there is nothing to play; {cure}"
            )));
        };
        self.crowd.check_rig(self.actor.index, clip.rig)?;
        let command = ObjectCommand {
            places: [from, variant.start()].map(|place| {
                let [x, y, z] = place.position();
                [x, y, z, place.turn(&Axes::of(t))]
            }),
            choice: variant.choice,
            fragment: variant.fragment,
            fade: self.fade_or(choice.fades_us[0])?,
            flags: ObjectCommand::PLAYS
                | (ObjectCommand::WARPS * u32::from(variant.kind() == VariantKind::In))
                | (ObjectCommand::HOLDS * u32::from(self.holds)),
        };
        Ok(self.claim(variant.place)?.give(time, command))
    }

    /// Fades out what the actor plays or holds, with no event. Its own driver moves it from now on, and its claim stays.
    ///
    /// # Errors
    /// If the fade is over an hour.
    pub fn stop(&mut self) -> Result<&mut Self> {
        let playing = self.crowd.object_users.get(self.actor.index).filter(|user| user.is_playing == 1);
        let usual =
            playing.map_or(0, |user| self.crowd.bank.tables().objects.choices[user.choice as usize].fades_us[1]);
        Ok(self.give(
            self.crowd.waiting_time(self.time)?,
            ObjectCommand { fade: self.fade_or(usual)?, flags: ObjectCommand::STOPS, ..ObjectCommand::zeroed() },
        ))
    }

    fn fade_or(&self, usual: u32) -> Result<u32> {
        self.fade.map_or(Ok(usual), |fade| short_micros("the fade", fade))
    }

    fn give(&mut self, time: Option<i64>, command: ObjectCommand) -> &mut Self {
        self.crowd.enqueue_bulky(time, self.actor, Bulky::Object(command));
        self
    }
}
