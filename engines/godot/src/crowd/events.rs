//! A turn's events, as signals and as packed arrays.

use super::ThrongCrowd;
use crate::convert::{script_id, seconds};
use crate::refusal::{Answer, refuse};
use godot::prelude::*;
use throng::{Bank, Event, EventKind, Events};

/// Each kind with its signal, in the order of the `EVENT_` constants.
const KINDS: [(EventKind, &str); 6] = [
    (EventKind::Event, "hit"),
    (EventKind::Load, "loaded"),
    (EventKind::Sound, "sound"),
    (EventKind::Note, "note"),
    (EventKind::End, "ended"),
    (EventKind::State, "state_entered"),
];

fn kind_number(event: &Event) -> Option<usize> {
    KINDS.iter().position(|&(kind, _)| kind == event.kind)
}

/// What the last turn reported.
#[derive(Default)]
pub struct Report {
    pub events: Events,
    /// The bank that their names are of, since the crowd may have moved to another.
    bank: Option<Bank>,
    pub is_emitting: bool,
}

impl Report {
    /// Gives the list for a new turn to fill.
    pub fn begin(&mut self, bank: &Bank) -> &mut Events {
        self.bank = Some(bank.clone());
        &mut self.events
    }

    fn name(&self, event: &Event) -> &str {
        let name = |bank| match event.kind {
            EventKind::Event => Bank::model_name(bank, event.projectile?).ok(),
            _ => bank.text(event.name?).ok(),
        };
        self.bank.as_ref().and_then(name).unwrap_or_default()
    }

    fn of_kind(&self, number: i32) -> Answer<impl Iterator<Item = &Event>> {
        let kind = usize::try_from(number).ok().and_then(|number| KINDS.get(number)).map(|&(kind, _)| kind);
        if kind.is_none() && number != ThrongCrowd::EVENT_ANY {
            refuse!("{number} is no kind of event; give one of ThrongCrowd's `EVENT_` constants");
        }
        Ok(self.events.iter().filter(move |event| kind.is_none_or(|kind| kind == event.kind)))
    }
}

impl ThrongCrowd {
    /// The crowd is not bound while a signal is out, since a handler may call it, or even free it.
    pub(super) fn emit_events(mut this: Gd<Self>) {
        let mut object = this.clone().upcast::<Object>();
        let mut next = 0;
        if !this.bind().report.events.is_empty() {
            let mut is_heard = KINDS.map(|(_, signal)| object.has_connections(signal));
            this.bind_mut().report.is_emitting = true;
            while let Some((kind, node, arguments)) = { this.bind().next_heard(&mut next, is_heard) } {
                if is_heard[kind] {
                    object.emit_signal(KINDS[kind].1, &arguments);
                }
                if let Some(mut node) = node.and_then(|node| Gd::<Object>::try_from_instance_id(node).ok()) {
                    node.emit_signal(KINDS[kind].1, &arguments[1..]);
                }
                if !object.is_instance_valid() {
                    return;
                }
                // A handler may have connected another signal, as an `await` does.
                for (is_heard, (_, signal)) in is_heard.iter_mut().zip(KINDS) {
                    *is_heard = *is_heard || object.has_connections(signal);
                }
            }
            this.bind_mut().report.is_emitting = false;
        }
        object.emit_signal("turn_ended", &[]);
    }

    /// From `next` on, the first event that a script listens to: its kind, its actor's node and the signal's arguments.
    fn next_heard(&self, next: &mut usize, is_heard: [bool; 6]) -> Option<(usize, Option<InstanceId>, [Variant; 3])> {
        self.report.events.get(*next..)?.iter().find_map(|event| {
            *next += 1;
            let node = self.nodes.get(&event.actor).copied();
            let kind = kind_number(event).filter(|&kind| is_heard[kind] || node.is_some())?;
            let name = StringName::from(self.report.name(event));
            Some((
                kind,
                node,
                [script_id(event.actor).to_variant(), name.to_variant(), seconds(event.time).to_variant()],
            ))
        })
    }
}

#[godot_api(secondary)]
impl ThrongCrowd {
    /// Returns the actor of each of the last turn's events of one kind, such as `EVENT_HIT`, in order of time. With
    /// thousands of events this costs far less than the signals. Call it from `turn_ended`.
    #[func]
    fn get_event_actors(&self, #[opt(default = -1)] kind: i32) -> Answer<PackedInt64Array> {
        Ok(self.report.of_kind(kind)?.map(|event| script_id(event.actor)).collect())
    }

    /// Returns the times of the events that `get_event_actors` lists.
    #[func]
    fn get_event_times(&self, #[opt(default = -1)] kind: i32) -> Answer<PackedFloat64Array> {
        Ok(self.report.of_kind(kind)?.map(|event| seconds(event.time)).collect())
    }

    /// Returns the names of the events that `get_event_actors` lists, as their signals give them.
    #[func]
    fn get_event_names(&self, #[opt(default = -1)] kind: i32) -> Answer<PackedStringArray> {
        Ok(self.report.of_kind(kind)?.map(|event| GString::from(self.report.name(event))).collect())
    }

    /// Returns the kind of each of the last turn's events, as one of the `EVENT_` constants.
    #[func]
    fn get_event_kinds(&self) -> PackedInt32Array {
        self.report.events.iter().map(|event| kind_number(event).map_or(Self::EVENT_ANY, |kind| kind as i32)).collect()
    }
}
