//! What the user's changes to a unit do.
//!
//! A marker, a speed or a prop moves on the stage at once. If it is written in a unit file, the change also goes to that
//! file's draft, which is baked when the mouse is let go. For actor XML it is listed as an attribute to copy.

use crate::edit::{Change, ClipEntry, Owner, PropEntry};
use crate::parts::{Entry, Part};
use crate::tracks::{Animation, Marker};
use crate::viewer::Open;
use crate::{Outcome, Viewer};
use throng::{Bank, Event, EventKind};
use throng_baker::UnitFileReport;
use throng_formats::source::zero_ad::Offset;

impl Open {
    /// The unit file that a model was baked from, if it was and the sources are open.
    pub fn unit_file(&self, model: &str) -> Option<&UnitFileReport> {
        self.loaded.unit_files.iter().find(|report| report.model == model)
    }

    /// Whether markers can be added to an animation and removed.
    pub fn is_in_unit_file(&self, animation: &Animation) -> bool {
        animation.entry.as_ref().is_some_and(|entry| self.unit_file(&entry.model).is_some())
    }
}

/// A unit file's own keys are the first group of its model, and its variants follow.
pub fn owner(report: &UnitFileReport, group: usize, variant: &str) -> Owner {
    let group = group.checked_sub(1).and_then(|group| report.groups.get(group));
    group.map_or(Owner::Unit, |group| Owner::Variant(group.clone(), variant.into()))
}

impl Animation {
    /// Whether a marker comes from the clip's settings, and so is written in no unit file or actor.
    pub fn is_of_clip(&self, marker: &Marker) -> bool {
        self.bank.clip_info(self.clip).is_ok_and(|clip| clip.markers().any(|own| Marker::from(own) == *marker))
    }

    fn clip_entry(&self) -> ClipEntry {
        ClipEntry { state: self.state.clone(), place: self.entry.as_ref().map_or(0, |entry| entry.place) }
    }

    /// What finds its line in the XML.
    fn describe(&self) -> Outcome<String> {
        Ok(format!("name=\"{}\" file=\"{}\"", self.state, self.bank.clip_info(self.clip)?.name()))
    }
}

impl Viewer {
    /// Makes a change in the draft of an entry's unit file, or else lists `xml` under an element and an attribute.
    fn write(&mut self, entry: Option<&Entry>, change: &Change, heading: (String, String), xml: String) -> Outcome {
        let Some(open) = &mut self.open else { return Ok(()) };
        match entry.map(|entry| (entry, open.unit_file(&entry.model))) {
            Some((entry, Some(report))) => {
                return self.library.drafts.apply(report, &owner(report, entry.group, &entry.variant), change);
            }
            Some((entry, None)) if entry.model.to_lowercase().ends_with(".unit.toml") => {
                return Err(format!("a bank cannot be changed; open the folder that has {}", entry.model).into());
            }
            _ => open.changes.insert(heading, xml),
        };
        Ok(())
    }

    /// Shows a changed copy of the bank.
    fn try_bank(&mut self, bank: Bank) -> Outcome {
        let (Some(open), Some(stage)) = (&mut self.open, &mut self.stage) else { return Ok(()) };
        stage.restage(&bank)?;
        open.bank = bank;
        Ok(())
    }

    /// Moves one of an animation's markers, which an earlier part of the same drag may have brought to `from`.
    pub(crate) fn move_marker(&mut self, animation: &Animation, marker: usize, from: f64, to: f64) -> Outcome {
        let own @ Marker { kind, name, .. } = &animation.markers[marker];
        if animation.is_of_clip(own) && self.open.as_ref().is_some_and(|open| open.is_in_unit_file(animation)) {
            return Err(format!("`{name}` comes from the clip's settings; move it there").into());
        }
        let (attribute, xml) = match kind {
            EventKind::Note => {
                let name = throng_sandbox::xml::escaped(name);
                (format!("{name} {marker}"), format!("<marker name=\"{name}\" at=\"{to}\"/>"))
            }
            _ => (name.clone(), format!("{name}=\"{to}\"")),
        };
        let (clip, bank) = (animation.clip_entry(), animation.bank.with_marker(animation.id, marker, to)?);
        let change = Change::Marker { clip, kind: *kind, name: name.clone(), from: Some(from), to: Some(to) };
        self.write(animation.entry.as_ref(), &change, (animation.describe()?, attribute), xml)?;
        self.try_bank(bank)?;
        self.followed = Some(own.clone());
        self.go_to_marker();
        Ok(())
    }

    /// Goes to the nearest instant at which the marker that was last changed is passed, to show the pose there.
    pub(crate) fn go_to_marker(&mut self) {
        let (Some(stage), Some(Marker { kind, name, .. })) = (&mut self.stage, &self.followed) else { return };
        let is_named = |event: &Event| *kind != EventKind::Note || event.name == stage.bank().name(name).ok();
        let passes = stage.events_of_page().iter().filter(|event| event.kind == *kind && is_named(event));
        let nearest = passes.map(|event| event.time).min_by_key(|&time| (time - stage.time).max(stage.time - time));
        (stage.time, self.playing) = (nearest.unwrap_or(stage.time), false);
    }

    /// Adds a marker to an animation of a unit file, or removes one.
    pub(crate) fn set_marker(&mut self, animation: &Animation, marker: Marker, is_there: bool) -> Outcome {
        let (from, to) = if is_there { (None, Some(marker.phase)) } else { (Some(marker.phase), None) };
        let change =
            Change::Marker { clip: animation.clip_entry(), kind: marker.kind, name: marker.name.clone(), from, to };
        self.followed = is_there.then_some(marker);
        let entry = animation.entry.as_ref().ok_or("the animation is in no unit file")?;
        self.change_unit_file(&entry.model, entry.group, &entry.variant, &change)
    }

    pub(crate) fn change_unit_file(&mut self, model: &str, group: usize, variant: &str, change: &Change) -> Outcome {
        let report = self.open.as_ref().and_then(|open| open.unit_file(model)).ok_or("it is in no unit file")?;
        self.library.drafts.apply(report, &owner(report, group, variant), change)
    }

    pub(crate) fn set_speed(&mut self, animation: &Animation, percent: u32) -> Outcome {
        let (change, heading) =
            (Change::Speed(animation.clip_entry(), percent), (animation.describe()?, "speed".into()));
        self.write(animation.entry.as_ref(), &change, heading, format!("speed=\"{percent}\""))?;
        self.try_bank(animation.bank.with_speed(animation.id, percent)?)
    }

    pub(crate) fn move_prop(&mut self, part: &Part, offset: Offset) -> Outcome {
        let Some(seat) = &part.seat else { return Ok(()) };
        let (prop, prefix) = match part.info.is_ammunition {
            true => (PropEntry::Ammunition, "loaded-"),
            false => (PropEntry::Held(seat.at.clone(), seat.entry.place), ""),
        };
        let element = format!("actor=\"{}\" attachpoint=\"{prefix}{}\"", part.name, seat.at);
        let [translation, degrees] = [offset.translation, offset.degrees].map(|[x, y, z]| format!("{x} {y} {z}"));
        let xml = format!("offset=\"{translation}\" rotation_degrees=\"{degrees}\"");
        self.write(Some(&seat.entry), &Change::Offset(prop, offset), (element, part.key.clone()), xml)?;
        let (Some(open), Some(stage)) = (&self.open, &mut self.stage) else { return Ok(()) };
        stage.act.offsets.insert(part.key.clone(), offset);
        stage.restage(&open.bank)
    }
}
