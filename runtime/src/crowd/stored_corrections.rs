//! Corrections in a snapshot. In a patched bank their joints go by their names, and one that has lost a joint is dropped.

use super::corrections::{MAX_ENTRIES, Request, key_of};
use crate::core::clock::Fade;
use crate::core::seat::ModelKey;
use crate::core::snapshot::{ANY_TIME, Archive, Need, Table};
use crate::pose::correction::Correction;
use crate::pose::correction::list::{Entry, GIVEN, Values};
use crate::pose::correction::shape::{Kind, MAX_PARTS, Shape};
use crate::{ActorId, Bank, Crowd, Result, RigId};
use bytemuck::Zeroable;
use throng_formats::bank::{MAX_DURATION_US, NONE};

impl Crowd {
    pub(crate) fn transfer_corrections(&mut self, a: &mut Archive) -> Result<()> {
        let (actors, corrections) = (self.roster.slots.len() as u32, &mut self.span.corrections);
        let mut corrected: Vec<u32> = (0..actors).filter(|&actor| !corrections.of(actor).is_empty()).collect();
        a.list("corrected", &mut corrected, (actors as usize, 0), |a, actor| {
            a.integer("actor", actor, 0..=actors - 1)?;
            let mut entries = corrections.of(*actor).to_vec();
            a.list(
                "corrections",
                &mut entries,
                (MAX_ENTRIES, Entry { model: ModelKey::NOTHING, ..Entry::zeroed() }),
                |a, entry| {
                    let stored = (!a.is_reading()).then(|| corrections.shapes[entry.shape]);
                    let shape = transfer_shape(a, &self.bank, stored)?;
                    entry.transfer(a, &self.bank, shape)?;
                    // A graph gives its own again.
                    let shape = shape.filter(|_| !a.is_patched || entry.key & GIVEN != 0);
                    corrections.has_given_ground |= shape.is_some_and(|shape| shape.kind == Kind::FootingOnGivenGround);
                    entry.shape = shape.map_or(NONE, |shape| corrections.shapes.intern(&shape));
                    Ok(())
                },
            )?;
            entries.retain(|entry| entry.shape != NONE);
            entries.sort_by_key(|entry| if entry.key & GIVEN == 0 { 0 } else { entry.key });
            corrections.lists.set(*actor, &entries);
            Ok(())
        })?;
        // The next turn keeps those that have a correction on its way out.
        self.corrections.fading = corrected;

        let blank = Request { actor: ActorId::ANY, correction: None, model: ModelKey::NOTHING, weight: 0.0, fade: 0 };
        let waiting = &mut self.corrections.waiting;
        waiting.retain(|request| self.roster.id(request.actor.index) == request.actor);
        a.list("waiting_corrections", waiting, (usize::MAX, blank), |a, request| {
            let mut actor = request.actor.index;
            a.integer("actor", &mut actor, 0..=u32::MAX)?;
            a.ensure(actor < actors, "there is no such actor")?;
            request.actor = self.roster.id(actor);
            transfer_model(a, &mut request.model)?;
            a.number("weight", &mut request.weight, 0.0..=1.0)?;
            a.integer("fade", &mut request.fade, 0..=MAX_DURATION_US)?;
            if !a.has("stops_all", request.correction.is_none())? {
                let shape = transfer_shape(a, &self.bank, request.correction.map(|(own, _)| corrections.shapes[own]))?;
                let mut values = request.correction.map_or(Values::default(), |(_, values)| values);
                transfer_values(a, &mut values, &self.bank, shape)?;
                request.correction = Some((shape.map_or(NONE, |shape| corrections.shapes.intern(&shape)), values));
            }
            Ok(())
        })?;
        waiting.retain(|request| request.correction.is_none_or(|(shape, _)| shape != NONE));
        Ok(())
    }
}

impl Entry {
    /// All but its shape's number.
    fn transfer(&mut self, a: &mut Archive, bank: &Bank, shape: Option<Shape>) -> Result<()> {
        let given = if a.has("given", self.key & GIVEN != 0)? {
            self.key = shape.as_ref().map_or(GIVEN, key_of);
            shape
        } else {
            a.integer("node", &mut self.key, 0..=u16::MAX.into())?;
            a.ensure(!matches!(shape, Some(Shape { kind: Kind::Override { .. }, .. })), "a graph overrides no joint")?;
            None
        };
        transfer_model(a, &mut self.model)?;
        self.weight.transfer(a, "weight")?;
        a.integer("since", &mut self.since, ANY_TIME)?;
        // Values glide only across a turn, and a snapshot is taken at its end.
        transfer_values(a, &mut self.after, bank, given)?;
        (self.before, self.glide) = (self.after, Fade::level(0.0));
        Ok(())
    }
}

/// `given` is their shape, if they are the game's and so keep to the ranges that its calls do.
fn transfer_values(a: &mut Archive, values: &mut Values, bank: &Bank, given: Option<Shape>) -> Result<()> {
    a.numbers("value", values)?;
    let correction =
        given.map(|shape| Correction { rig: RigId::new(bank.tag(), shape.rig), shape, values: *values, model: None });
    a.ensure(correction.is_none_or(|correction| correction.check().is_ok()), "a setting is out of range")
}

/// Gives none if a patch has taken away its rig or a joint, or has rearranged them.
fn transfer_shape(a: &mut Archive, bank: &Bank, shape: Option<Shape>) -> Result<Option<Shape>> {
    let (t, shape) = (a.t, shape.unwrap_or(Shape::new(NONE, Kind::Reach, &[])));
    let (mut rig, mut kind, mut axes) = (shape.rig, shape.kind, [0, 1, 2].map(|number| shape.axis(number)));
    a.refer("rig", Table::RIG, &mut rig, Need::Never)?;
    let blanks = [
        ("reach", Kind::Reach),
        ("look_at", Kind::LookAt { spine: 0 }),
        ("footing", Kind::Footing),
        ("footing_on_given_ground", Kind::FootingOnGivenGround),
        ("override", Kind::Override { in_model_space: false, rotation_only: false }),
        ("ragdoll", Kind::Ragdoll),
    ];
    a.variant("kind", &mut kind, &blanks)?;
    match &mut kind {
        Kind::LookAt { spine } => {
            a.integer("spine", spine, 0..=u8::MAX)?;
            a.numbers("facing", axes.as_flattened_mut())?;
        }
        Kind::Override { in_model_space, rotation_only } => {
            a.flag("in_model_space", in_model_space)?;
            a.flag("rotation_only", rotation_only)?;
        }
        _ => {}
    }
    let all = t.rigs.get(rig as usize).map_or(&[][..], |rig| rig.joints.of(t.joints));
    let mut joints: Vec<u32> = shape.joints().iter().map(|&joint| joint.into()).collect();
    a.list("joints", &mut joints, (MAX_PARTS, NONE), |a, joint| {
        let name_of = |joint: u32| all.get(joint as usize).map(|joint| t.name(joint.name));
        let exists = |name: &str| all.iter().any(|joint| t.name(joint.name) == name);
        let name = a.text("name", name_of(*joint))?.map(|name| a.present_name(name, exists));
        a.integer("index", joint, 0..=u32::MAX)?;
        let mut places = std::iter::once(*joint).chain(0..all.len() as u32);
        *joint = places.find(|&place| name.is_some() && name_of(place) == name).unwrap_or(NONE);
        Ok(())
    })?;
    if !a.is_reading() {
        return Ok(Some(shape));
    }
    let remade = (!joints.contains(&NONE)).then(|| Shape::remade(bank, rig, kind, &joints, axes)).flatten();
    a.ensure(remade.is_some() || a.is_patched, "the joints do not suit the correction").map(|()| remade)
}

fn transfer_model(a: &mut Archive, model: &mut ModelKey) -> Result<()> {
    a.optional("on", *model != ModelKey::NOTHING, |a| model.transfer(a)).map(drop)
}
