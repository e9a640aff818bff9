//! What a bank holds and a crowd plays, as lines of words and numbers that depend on no type's layout.

use crate::objects::sitter;
use throng::smart_object::{OpenGround, Query, Validator};
use throng::tree::behaviour::{EffectKind, Soldiers};
use throng::*;

fn text(bank: &Bank, name: Option<Name>) -> &str {
    name.map_or("-", |name| bank.text(name).unwrap())
}

/// Two sums that weigh the numbers differently, scaled so that their rounding does not grow with the count.
fn digest(numbers: impl IntoIterator<Item = f32>) -> String {
    let numbers = Vec::from_iter(numbers);
    let sum = |period: usize| {
        let weighed =
            numbers.iter().enumerate().map(|(place, &number)| f64::from(number) * (1 + place % period) as f64);
        weighed.sum::<f64>() / (numbers.len().max(1) as f64).sqrt()
    };
    format!("{:.5} {:.5}", sum(7), sum(5))
}

pub fn of_bank(bank: &Bank) -> String {
    let clips = bank.clips().map(|clip| {
        let (mut crowd, markers) = (Crowd::new(bank.clone()), clip.markers().count());
        let actor = crowd.spawn(clip.rig().id()).unwrap();
        let stage = if clip.is_additive() { Stage::additive(0) } else { Stage::BASE };
        crowd.plain(actor).unwrap().stage(stage).play(clip.id()).unwrap();
        crowd.advance(clip.duration() * 2 / 5, &mut Events::new()).unwrap();
        let [full, finished] = [Tier::FULL, Tier::FULL.finished()].map(|tier| picture(crowd.span(), actor, tier));
        format!(
            "clip {} {} {markers} {:.5} {full} {finished}\n",
            clip.name(),
            clip.duration().as_micros(),
            clip.speed()
        )
    });
    let meshes = bank.meshes().map(|mesh| {
        let vertices = digest(mesh.vertices().flat_map(|vertex| vertex.position));
        format!("mesh {} {vertices} {:?} {:?}\n", mesh.name(), mesh.triangles(), Vec::from_iter(mesh.points()))
    });
    let units = bank.units().map(|unit| {
        let attacks = Vec::from_iter(unit.attacks().map(|(state, attack)| (text(bank, Some(state)), attack.repeat())));
        format!("unit {} {:.5} {attacks:?} {}\n", unit.name(), unit.run_speed(), text(bank, unit.sound("gather_tree")))
    });
    let (mut validator, query) = (Validator::new(bank.clone()), Query::new(bank.actor_class("Villager").unwrap()));
    let answer = validator.query(&query, &sitter::bench(bank), &mut OpenGround).unwrap();
    let offers = answer.passing().map(|offer| format!("bench {}\n", text(bank, offer.clip_name())));
    clips.chain(meshes).chain(units).chain(offers).collect()
}

/// An actor's draws at the end of the span.
fn picture(span: &Span, actor: ActorId, tier: Tier) -> String {
    let (mut frame, mut palettes, visible) =
        (Frame::new(), Palettes::new(), [Visible::new(actor, Transform::IDENTITY)]);
    frame.set_tiers(&[tier]).unwrap();
    let plan = span.plan(span.end(), &visible, &mut frame).unwrap();
    let floats = plan.palette_len();
    let draws = plan.evaluate(palettes.at_least(floats)).unwrap();
    let matrices = draws.iter().flat_map(|draw| [draw.world()].into_iter().chain(palettes.of(draw)));
    let looks = draws.iter().filter_map(Draw::appearance).map(|key| span.bank().appearance_info(key).unwrap());
    let looks = looks.map(|look| format!(" {:?} {:?}", look.colour(), look.decal().map(|decal| decal.size)));
    digest(matrices.flat_map(|matrix| matrix.to_array())) + &looks.collect::<String>()
}

fn of_events(bank: &Bank, events: &[Event]) -> String {
    let line = |event: &Event| {
        let (time, actor, name) = (event.time.as_micros(), event.actor.index(), text(bank, event.name));
        format!("{time} actor {actor} model {} {} {name}\n", event.model, event.kind.as_str())
    };
    events.iter().map(line).collect()
}

pub fn of_crowd(mut crowd: Crowd, actors: &[ActorId]) -> String {
    let (mut lines, mut events) = (String::new(), Events::new());
    for turn in 0..10 {
        crowd.advance(ms(200), &mut events).unwrap();
        lines += &of_events(crowd.bank(), &events);
        let span = crowd.span();
        for &actor in actors.iter().filter(|&&actor| turn % 8 == 0 && span.models(actor, span.end()).is_ok()) {
            let moved = span.root_motion(actor, span.start(), span.end()).unwrap();
            let (distance, picture) = (digest(*moved.translation().as_array()), picture(span, actor, Tier::FULL));
            lines += &format!("actor {} moves {distance} turns {:.5} shows {picture}\n", actor.index(), moved.turn());
        }
    }
    lines
}

pub fn of_soldiers(mut crowd: Crowd, mut soldiers: Soldiers) -> String {
    let (mut lines, mut events) = (String::new(), Events::new());
    for _ in 0..20 {
        crowd.advance(ms(130), &mut events).unwrap();
        soldiers.update(&mut crowd, &events).unwrap();
        lines += &of_events(crowd.bank(), &events);
        for effect in soldiers.drain_effects() {
            let what = if let EffectKind::Sound(sound) = effect.kind { sound.to_string() } else { "effect".into() };
            lines += &format!("{} soldier {} {what}\n", effect.time.as_micros(), effect.actor.index());
        }
    }
    lines
}
