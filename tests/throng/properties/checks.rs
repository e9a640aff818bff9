//! The properties. Each plays a [`Game`], and counts what it tried and what went wrong.

use super::host::{Game, Host, TURN};
use crate::fixtures::{Dice, backends, evaluate};
use std::collections::BTreeMap;
use std::time::Duration;
use throng::*;

#[derive(Debug, Default)]
pub struct Count {
    pub tried: usize,
    pub faults: Vec<String>,
}

/// Each model's mesh and palette, by actor and model.
type Poses = BTreeMap<(ActorId, u16), (Option<MeshId>, Vec<Transform>)>;

fn poses(span: &Span, time: Time, actors: &[ActorId], backend: Backend) -> Poses {
    let (draws, palettes) = evaluate(span, time, actors, backend);
    let skinned = draws.iter().filter(|draw| draw.palette().is_some());
    skinned.map(|draw| ((draw.actor(), draw.model()), (draw.mesh(), palettes.of(draw).to_vec()))).collect()
}

/// The most by which a joint's axes differ, which for a small turn is its angle.
fn turn_between(a: &Transform, b: &Transform) -> f32 {
    let (a, b) = (a.to_array(), b.to_array());
    let size = (0..12).filter(|at| at % 4 != 3).map(|at| a[at].abs()).fold(1.0, f32::max);
    (0..12).filter(|at| at % 4 != 3).map(|at| (a[at] - b[at]).abs() / size).fold(0.0, f32::max)
}

/// A crowd that is restored in each turn, with or without waiting commands, must go on as the one that was saved.
pub fn restores(mut host: Host, turns: usize) -> Count {
    let mut count = Count::default();
    for turn in 0..turns {
        if turn % 2 == 0 {
            host.command();
        }
        let restored = Crowd::restore(host.crowd.bank().clone(), &host.crowd.snapshot()).unwrap();
        let mut twin = Host { crowd: restored, ..host.clone() };
        let is_same_at_once = twin.crowd.lockstep_hash() == host.crowd.lockstep_hash();
        let is_same_later = twin.play() == host.play() && twin.crowd.lockstep_hash() == host.crowd.lockstep_hash();
        let [own, other] = [&host, &twin]
            .map(|host| poses(host.crowd.span(), host.crowd.span().start() + ms(70), &host.ids(), Backend::best()));
        count.tried += 1;
        if !is_same_at_once || !is_same_later || own != other {
            let difference = first_difference(&host.crowd.snapshot(), &twin.crowd.snapshot());
            count
                .faults
                .push(format!("turn {turn}: {is_same_at_once} {is_same_later} {} {difference:?}", own == other));
        }
    }
    count
}

/// One actor of a twin is given other commands than the host's. Counts the turns after which the hashes differ.
pub fn differences(mut host: Host, turns: usize) -> Count {
    let mut count = Count::default();
    for turn in 0..turns {
        let mut twin = host.clone();
        let all = std::mem::replace(&mut twin.actors, vec![host.actors[turn * 7 % host.actors.len()]]);
        let seed = twin.seed;
        for other in 1..4 {
            twin.seed = seed + (other << 20);
            twin.command();
        }
        (twin.actors, twin.seed) = (all, seed);
        host.play();
        twin.play();
        if host.crowd.lockstep_hash() != twin.crowd.lockstep_hash() {
            count.tried += 1;
            let difference = first_difference(&host.crowd.snapshot(), &twin.crowd.snapshot()).unwrap();
            if difference.is_none_or(|found| found.field().is_empty() || found.values()[0] == found.values()[1]) {
                count.faults.push(format!("turn {turn}"));
            }
        }
    }
    count
}

/// Whether each loop of the art ends in the pose that it starts in.
#[derive(Clone, Copy, PartialEq)]
pub enum Seams {
    Closed,
    /// A jump at a clip's own seam is then the art's.
    MayJump,
}

/// A joint that turns further than this in one microsecond has jumped. A tree's node starts with a thousandth of its goal,
/// which can turn a joint by 0.03 radians where two clips are far apart.
const JUMP_RADIANS: f32 = 0.05;
const STEP: Duration = ms(5);

/// Looks for jumps by halving each step in which a joint turns far. Counts the turns in which an actor blends clips.
pub fn fades<G: Game>(mut host: G, turns: usize, seams: Seams) -> Count {
    let (mut count, actors) = (Count::default(), host.ids());
    let mut last = poses(host.crowd().span(), host.crowd().now(), &actors, Backend::best());
    for _ in 0..turns {
        let earlier = host.crowd().span().clone();
        host.play();
        let (span, mut blending) = (host.crowd().span(), BTreeMap::new());
        for step in 0..=TURN.as_millis() as u32 / STEP.as_millis() as u32 {
            let times = [span.start() + STEP * step.saturating_sub(1), span.start() + STEP * step];
            let next = poses(span, times[1], &actors, Backend::best());
            for (&(actor, model), (mesh, palette)) in &next {
                let Some((_, before)) = last.get(&(actor, model)).filter(|(own, _)| own == mesh) else { continue };
                if !times.iter().any(|&time| layers_of(span, actor, model, time).len() > 1) {
                    continue;
                }
                blending.insert(actor, ());
                let turns = before.iter().zip(palette).map(|(a, b)| turn_between(a, b)).enumerate();
                let (joint, turn) = turns.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
                let jump = if step == 0 { Some((times, turn)) } else { narrow(span, actor, model, joint, times, turn) };
                let Some((times, turn)) = jump.filter(|&(_, turn)| turn > JUMP_RADIANS) else { continue };
                let sides = [(if step == 0 { &earlier } else { span }, times[0]), (span, times[1])];
                let [early, late] = sides.map(|(span, time)| layers_of(span, actor, model, time));
                let files = sides.map(|(span, time)| {
                    Vec::from_iter(span.models(actor, time).unwrap().map(|own| (own.id, own.parent, own.point)))
                });
                let is_swapped = files[0].get(..=model.into()) != files[1].get(..=model.into());
                let wraps = |own: &LayerInfo| !(0.001..0.999).contains(&own.phase) && own.cycles_per_second != 0.0;
                let is_at_seam = seams == Seams::MayJump && early.iter().any(|own| own.weight > 0.0 && wraps(own));
                if early.len().max(late.len()) > 1 && !is_swapped && !is_at_seam {
                    let place = format!("{actor}, model {model}, joint {joint}");
                    count.faults.push(format!("{place}: {turn} at {}: {early:?} to {late:?}", times[1]));
                }
            }
            last = next;
        }
        count.tried += blending.len();
    }
    count
}

fn layers_of(span: &Span, actor: ActorId, model: u16, time: Time) -> Vec<LayerInfo> {
    span.layers(actor, time).unwrap().filter(|layer| layer.model == model).collect()
}

/// The microsecond in which a joint turns most, and by how much; none once it is clear that it does not jump.
fn narrow(
    span: &Span,
    actor: ActorId,
    model: u16,
    joint: usize,
    mut times: [Time; 2],
    mut turn: f32,
) -> Option<([Time; 2], f32)> {
    if turn < 3.0 * JUMP_RADIANS {
        return None;
    }
    let at = |time| poses(span, time, &[actor], Backend::best()).get(&(actor, model))?.1.get(joint).copied();
    let mut ends = [at(times[0])?, at(times[1])?];
    while times[1].as_micros() - times[0].as_micros() > 1 && turn > JUMP_RADIANS {
        let time = Time::from_micros((times[0].as_micros() + times[1].as_micros()) / 2);
        let middle = at(time)?;
        let turns = ends.map(|end| turn_between(&end, &middle));
        let calmer = usize::from(turns[0] > turns[1]);
        (times[calmer], ends[calmer], turn) = (time, middle, turns[1 - calmer]);
    }
    Some((times, turn))
}

/// Palettes are compared with each other, and with the sockets, which have code of their own.
pub fn back_ends_agree(mut host: Host, turns: usize) {
    let (bank, actors) = (host.crowd.bank().clone(), host.ids());
    let joints = [7, 18].map(|joint| (joint, bank.name(&format!("j{joint}")).unwrap()));
    for _ in 0..turns {
        host.play();
        let (span, time) = (host.crowd.span(), host.crowd.span().start() + ms(120));
        for ((actor, model), (mesh, palette)) in backends().flat_map(|backend| poses(span, time, &actors, backend)) {
            let from_model = span.model_transform(actor, model, time).unwrap();
            for (joint, name) in joints {
                // The skin's inverse bind matrices only move, so a palette has the joints' own axes.
                let turn =
                    turn_between(&(from_model * palette[joint]), &span.model_socket(actor, model, name, time).unwrap());
                assert!(turn < 2e-3, "{actor}, model {model} with {mesh:?}, is {turn} off its socket at {time}");
            }
        }
    }
}

/// After a turn of each of so many seconds, and after a flood of commands, a few ordinary turns are played.
pub fn memory<G: Game>(mut host: G, seconds: &[u64]) -> Count {
    let (mut count, mut copy) = (Count::default(), host.crowd().span().clone());
    let mut play = |host: &mut G, step: Duration| {
        host.command();
        host.advance(step);
        copy.clone_from(host.crowd().span());
        [host.crowd().memory(), copy.memory()]
    };
    let before =
        (0..30).map(|_| play(&mut host, TURN)).fold([0; 2], |most, own| [0, 1].map(|at| own[at].max(most[at])));
    for &seconds in seconds {
        (0..if seconds < 10 { 300 } else { 0 }).for_each(|_| host.command());
        play(&mut host, Duration::from_secs(seconds));
        let after = [(); 6].map(|()| play(&mut host, TURN))[5];
        count.tried += 1;
        if after[0] > 2 * before[0] || after[1] > 2 * before[1] {
            count.faults.push(format!("{before:?} bytes became {after:?} after a turn of {seconds} s"));
        }
    }
    count
}

/// Plays the same units through one turn of so many seconds, and through turns of one.
pub fn long_turn(mut host: Host, seconds: u64) {
    (0..3).for_each(|_| drop(host.play()));
    // The first question makes the room in which boxes are remembered.
    host.crowd.span().bounds(host.ids()[0]).unwrap();
    let (mut short, before, actors) = (host.clone(), host.crowd.memory(), host.ids());
    let events = host.advance(Duration::from_secs(seconds));
    let (long, after) = (host.crowd.span(), host.crowd.memory());
    let bounds = Vec::from_iter(actors.iter().map(|&actor| long.bounds(actor).unwrap()));
    assert_eq!(host.crowd.memory(), after, "a question about the whole turn keeps nothing");
    assert!(after < before + actors.len() * 40_000, "{before} bytes became {after}");

    let (mut heard, mut dice) = (Vec::new(), Dice(seconds));
    for second in 0..seconds {
        let own = short.advance(ms(1000));
        let (span, time) = (short.crowd.span(), short.crowd.span().start() + dice.millis(1000));
        if second % 37 == 0 || second == seconds - 1 {
            assert_eq!(poses(long, time, &actors, Backend::best()), poses(span, time, &actors, Backend::best()));
            own.iter().for_each(|event| assert_eq!(long.launch_point(event), span.launch_point(event)));
            for (&actor, whole) in actors.iter().zip(&bounds) {
                assert!(long.layers(actor, time).unwrap().eq(span.layers(actor, time).unwrap()));
                assert_eq!(long.root_motion(actor, span.start(), time), span.root_motion(actor, span.start(), time));
                let last_model = span.models(actor, time).unwrap().count() as u16 - 1;
                let tip = span.model_transform(actor, last_model, time).unwrap().translation();
                let holds_tip = |bounds: &Bounds| {
                    [tip - bounds.min(), bounds.max() - tip].iter().all(|gap| gap.x.min(gap.y).min(gap.z) >= 0.0)
                };
                // A prop's origin may lie outside its mesh, and so outside any box.
                assert!(holds_tip(whole) || !holds_tip(&span.bounds(actor).unwrap()), "{actor} at {time}");
            }
        }
        heard.extend(own);
    }
    assert_eq!((heard, short.crowd.lockstep_hash()), (events, host.crowd.lockstep_hash()));
}
