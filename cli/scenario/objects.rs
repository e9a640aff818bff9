//! A scenario's commands for smart objects. A scenario has no level, so its objects stand on open ground.

use super::command::{Millis, Seed};
use super::report::Line;
use crate::Outcome;
use crate::output::short;
use serde::Deserialize;
use serde_json::{Value, json};
use throng::smart_object::{Answer, Location, Object, OpenGround, Place, Query, TagId, Validator, Variant};
use throng::{ActorId, Bank, Crowd, ErrorKind, Transform};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Command {
    QueryObject(Request),
    UseObject(Request),
    StopObject { fade_ms: Option<Millis> },
    ClaimPlace { object: Seed, set: Option<String>, lead: Option<String> },
    ReleasePlace {},
    ObjectPlace {},
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    object: Seed,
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
    from: Option<[f64; 3]>,
    #[serde(default)]
    from_turn_degrees: f64,
    seed: Option<Seed>,
    hold: Option<bool>,
    fade_ms: Option<Millis>,
}

#[derive(Default)]
pub struct Director {
    validator: Option<Validator>,
}

impl Director {
    /// Carries out a command at the start of a tick, and gives its answer if it is a question.
    pub fn give(&mut self, crowd: &mut Crowd, actor: ActorId, command: &Command) -> Outcome<Option<Line>> {
        let bank = &crowd.bank().clone();
        let validator = self.validator.get_or_insert_with(|| Validator::new(bank.clone()));
        let placement = crowd.span().placement(actor, crowd.now())?;
        let mut commands = crowd.objects(actor)?;
        if let Command::UseObject(Request { fade_ms: Some(fade), .. }) | Command::StopObject { fade_ms: Some(fade) } =
            command
        {
            commands = commands.fade(fade.0);
        }
        Ok(match command {
            Command::QueryObject(request) => {
                let answer = request.ask(bank, validator)?;
                let variants = answer.passing().map(|variant| describe(bank, &answer, variant));
                Some(Line("query_object", json!({"variants": variants.collect::<Outcome<Value>>()?})))
            }
            Command::UseObject(request) => {
                let answer = request.ask(bank, validator)?;
                let given =
                    request.from.map(|from| Location::upright(bank, from, request.from_turn_degrees.to_radians()));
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
                    (crowd.claimed(actor)?.map(Place::object), placement.map(|place| shown(bank, place)));
                Some(Line("object_place", json!({"object": object, "placement": placement})))
            }
        })
    }
}

impl Request {
    fn ask<'a>(&self, bank: &Bank, validator: &'a mut Validator) -> Outcome<Answer<'a>> {
        let look_up =
            |names: &Vec<String>| names.iter().map(|name| bank.fragment_tag(name)).collect::<Result<Vec<TagId>, _>>();
        let (tags, actor_tags) = (look_up(&self.tags)?, self.actor_tags.as_ref().map(look_up).transpose()?);
        let set = self.set.as_ref().map(|set| bank.helper_set(set)).transpose()?;
        let at = Location::upright(bank, self.position, self.turn_degrees.to_radians());
        let mut query = actor_tags
            .as_deref()
            .into_iter()
            .fold(Query::new(bank.actor_class(&self.class)?).tags(&tags), Query::actor_tags);
        query = self
            .fragment
            .iter()
            .try_fold(query, |query, name| bank.fragment(name).map(|fragment| query.fragment(fragment)))?;
        query = self
            .category
            .iter()
            .try_fold(query, |query, name| bank.name(name).map(|category| query.category(category)))?;
        if let Some(lead) = &self.lead {
            query = query.lead(bank.lead(set.ok_or("`lead` needs `set`")?, lead)?);
        }
        let object = set.map_or(Object::pivot(self.object.0, at), |set| Object::new(self.object.0, set, at));
        Ok(validator.query(&query, &object, &mut OpenGround)?)
    }
}

fn shown(bank: &Bank, place: Transform) -> Value {
    let matrix = place.to_array();
    let turn = matrix[if bank.space().up.is_some_and(|up| up.z > 0.0) { 4 } else { 2 }].atan2(matrix[0]);
    json!({"position": place.translation().as_array().map(short), "turn_degrees": short(turn.to_degrees())})
}

fn describe(bank: &Bank, answer: &Answer, variant: &Variant) -> Outcome<Value> {
    Ok(json!({
        "lead": answer.leads().find(|lead| Some(lead.id()) == variant.place().lead()).map(|lead| lead.name()),
        "fragment": bank.text(variant.fragment())?,
        "clip": variant.clip_name().map(|name| bank.text(name)).transpose()?,
        "kind": variant.kind().as_str(),
        "start": shown(bank, variant.start().into()),
        "end": shown(bank, variant.end().into()),
    }))
}
