//! An actor's claim, call and clip in a snapshot. In a patched bank, leads go by their names and options by their clips.

use super::users::{ObjectCommand, User, Users};
use crate::Result;
use crate::core::snapshot::{Archive, Need, Table};
use crate::core::time::NEVER;
use bytemuck::Zeroable;
use throng_formats::bank::objects::Set;
use throng_formats::bank::{MAX_DURATION_US, NONE};

impl Users {
    /// Gives a call that was stored with the actor, and not among the crowd's commands.
    pub fn transfer(&mut self, a: &mut Archive, actor: u32) -> Result<Option<ObjectCommand>> {
        if !a.has("uses_objects", self.get(actor).is_some())? {
            return Ok(None);
        }
        a.group("objects", |a| {
            let User { mut object, mut lead, has_claim, .. } = *self.get_or_add(actor);
            if a.has("has_claim", has_claim == 1)? {
                a.integer("object", &mut object, 0..=u64::MAX)?;
                transfer_lead(a, &mut lead)?;
                self.claim(actor, (object, lead));
            }
            // The format has a place for the due time, which follows from the clock.
            a.integer("due", &mut { a.now }, 0..=NEVER)?;
            self.get_or_add(actor).transfer(a)
        })
    }
}

/// `NONE` is an object's pivot.
fn transfer_lead(a: &mut Archive, lead: &mut u32) -> Result<()> {
    let t = a.t;
    let holds = |set: &Set| lead.wrapping_sub(set.leads.start) < set.leads.len;
    let mut set = t.objects.sets.iter().position(holds).map_or(NONE, |set| set as u32);
    a.refer("set", Table::HELPER_SET, &mut set, Need::IfThere)?;
    let Some(set) = t.objects.sets.get(set as usize) else {
        *lead = NONE;
        return Ok(());
    };
    let name = a.text("lead", t.objects.leads.get(*lead as usize).map(|lead| t.name(lead.name)))?.unwrap_or_default();
    let names = set.leads.of(t.objects.leads).iter().map(|lead| t.name(lead.name));
    let name = a.present_name(name, |name| names.clone().any(|own| own == name));
    let place = names.clone().position(|own| own == name).ok_or_else(|| a.missing("lead", name, names))?;
    *lead = set.leads.start + place as u32;
    Ok(())
}

/// An option that has a clip, and the name that its end is reported with.
fn transfer_choice(a: &mut Archive, choice: &mut u32, fragment: &mut u32) -> Result<()> {
    let (t, choices) = (a.t, a.t.objects.choices);
    let clip_of = |choice: u32| Some(t.objects.motions.get(choices.get(choice as usize)?.motion as usize)?.clip);
    let (mut clip, mut flags) =
        (clip_of(*choice).unwrap_or(NONE), choices.get(*choice as usize).map_or(0, |own| own.flags));
    a.refer("fragment", Table::NAME, fragment, Need::Always)?;
    a.refer("clip", Table::CLIP, &mut clip, Need::Always)?;
    a.integer("option", choice, 0..=u32::MAX)?;
    a.integer("flags", &mut flags, 0..=u32::MAX)?;
    let alike = std::iter::once(*choice).chain(0..choices.len() as u32).filter(|&own| clip_of(own) == Some(clip));
    let found = alike.min_by_key(|&own| choices[own as usize].flags != flags);
    let name = t.name(t.clips[clip as usize].name);
    *choice = found.ok_or_else(|| a.missing("smart-object option with the clip", name, std::iter::empty()))?;
    Ok(())
}

impl ObjectCommand {
    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        let Self { places, choice, fragment, fade, flags } = self;
        a.integer("flags", flags, 0..=Self::PLAYS | Self::STOPS | Self::WARPS | Self::HOLDS)?;
        a.integer("fade", fade, 0..=MAX_DURATION_US)?;
        if *flags & Self::PLAYS != 0 {
            a.doubles("places", places.as_flattened_mut())?;
            transfer_choice(a, choice, fragment)?;
        }
        Ok(())
    }
}

impl User {
    /// All but its claim.
    fn transfer(&mut self, a: &mut Archive) -> Result<Option<ObjectCommand>> {
        a.integer("requests", &mut self.requests, 0..=u64::MAX >> 1)?;
        let mut call = ObjectCommand::zeroed();
        a.group("call", |a| call.transfer(a))?;
        a.integer("is_playing", &mut self.is_playing, 0..=1)?;
        if self.is_playing == 1 {
            transfer_choice(a, &mut self.choice, &mut self.fragment)?;
            self.clock.transfer(a)?;
            a.integer("fades_out_at", &mut self.fades_out_at, a.now..=NEVER)?;
        }
        Ok((call.flags != 0).then_some(call))
    }
}
