//! A scenario's commands for smart objects. A scenario has no level, so its objects stand on open ground.

use super::command::{Millis, Whole};
use super::placement::Placement;
use super::report::Line;
use crate::Outcome;
use crate::objects::Request;
use serde::Deserialize;
use serde_json::{Value, json};
use throng::smart_object::{Answer, Location, Object, OpenGround, Place, Validator, Variant};
use throng::{ActorId, Bank, Crowd, ErrorKind};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Command {
    QueryObject(WrittenRequest),
    UseObject(WrittenRequest),
    StopObject { fade_ms: Option<Millis> },
    ClaimPlace { object: Whole, set: Option<String>, lead: Option<String> },
    ReleasePlace {},
    ObjectPlace {},
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenRequest {
    object: Whole,
    /// With none, the object's pivot is used.
    set: Option<String>,
    #[serde(default)]
    position: [f64; 3],
    #[serde(default)]
    turn_degrees: f64,
    class: String,
    fragment: Option<String>,
    #[serde(default)]
    tags: Vec<String>,
    actor_tags: Option<Vec<String>>,
    category: Option<String>,
    lead: Option<String>,
    from: Option<Placement>,
    seed: Option<Whole>,
    hold: Option<bool>,
    fade_ms: Option<Millis>,
}

#[derive(Default)]
pub struct Director {
    validator: Option<Validator>,
}

impl Director {
    /// Carries out a command between two turns, and gives its answer if it is a question.
    pub fn give(
        &mut self,
        crowd: &mut Crowd,
        actor: ActorId,
        command: &Command,
        warn: impl FnMut(String),
    ) -> Outcome<Option<Line>> {
        let bank = &crowd.bank().clone();
        let validator = self.validator.get_or_insert_with(|| Validator::new(bank.clone()));
        let placement = crowd.span().placement(actor, crowd.now())?;
        let mut commands = crowd.objects(actor)?;
        if let Command::UseObject(WrittenRequest { fade_ms: Some(fade), .. })
        | Command::StopObject { fade_ms: Some(fade) } = command
        {
            commands = commands.fade(fade.0);
        }
        Ok(match command {
            Command::QueryObject(request) => {
                if !matches!(request, WrittenRequest { from: None, seed: None, hold: None, fade_ms: None, .. }) {
                    return Err("from, seed, hold and fade_ms are for `use_object`".into());
                }
                let answer = request.ask(bank, validator, warn)?;
                let variants = answer.passing().map(|variant| describe(bank, &answer, variant));
                Some(Line("query_object", json!({"variants": variants.collect::<Outcome<Value>>()?})))
            }
            Command::UseObject(request) => {
                let answer = request.ask(bank, validator, warn)?;
                let given = request.from.map(|from| from.location(bank));
                let from = given.or(placement.map(Into::into)).unwrap_or(Location::ORIGIN);
                let variant = commands.choose(&answer, from, request.seed.map_or(0, |seed| seed.0));
                if let Some(variant) = &variant {
                    if request.hold == Some(true) { commands.hold() } else { commands }.play(variant, from)?;
                }
                Some(Line(
                    "use_object",
                    json!({"variant": variant.map(|variant| describe(bank, &answer, &variant)).transpose()?}),
                ))
            }
            Command::StopObject { .. } => commands.stop().map(|_| None)?,
            Command::ClaimPlace { object, set, lead } => {
                let lead = match (set, lead) {
                    (Some(set), Some(lead)) => Some(bank.lead(bank.helper_set(set)?, lead)?),
                    (None, None) => None,
                    _ => return Err("it needs both `set` and `lead`, or neither for the pivot".into()),
                };
                match commands.claim(Place::new(object.0, lead)) {
                    Err(error) if error.kind() != ErrorKind::PlaceTaken => return Err(error.into()),
                    outcome => Some(Line("claim_place", json!({"claimed": outcome.is_ok()}))),
                }
            }
            Command::ReleasePlace {} => {
                commands.release();
                None
            }
            Command::ObjectPlace {} => {
                let (object, placement) =
                    (crowd.claimed(actor)?.map(Place::object), placement.map(|place| Placement::describe(bank, place)));
                Some(Line("object_place", json!({"object": object, "placement": placement})))
            }
        })
    }
}

impl WrittenRequest {
    fn ask<'a>(&self, bank: &Bank, validator: &'a mut Validator, warn: impl FnMut(String)) -> Outcome<Answer<'a>> {
        let set = self.set.as_ref().map(|set| bank.helper_set(set)).transpose()?;
        let request = Request {
            class: &self.class,
            fragment: self.fragment.as_deref(),
            tags: &self.tags,
            actor_tags: self.actor_tags.as_deref(),
            category: self.category.as_deref(),
            lead: self
                .lead
                .as_deref()
                .map(|lead| set.map(|set| (set, lead)).ok_or("`lead` needs `set`"))
                .transpose()?,
        };
        let at = Placement { position: self.position, turn_degrees: self.turn_degrees }.location(bank);
        let object = set.map_or(Object::pivot(self.object.0, at), |set| Object::new(self.object.0, set, at));
        request.ask(bank, validator, &object, &mut OpenGround, warn)
    }
}

fn describe(bank: &Bank, answer: &Answer, variant: &Variant) -> Outcome<Value> {
    Ok(json!({
        "lead": answer.leads().find(|lead| Some(lead.id()) == variant.place().lead()).map(|lead| lead.name()),
        "fragment": bank.text(variant.fragment())?,
        "clip": variant.clip_name().map(|name| bank.text(name)).transpose()?,
        "kind": variant.kind().as_str(),
        "start": Placement::describe(bank, variant.start().into()),
        "end": Placement::describe(bank, variant.end().into()),
    }))
}
