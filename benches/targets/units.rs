//! Units with their props: the battle's cost for each matrix, and what a turn costs beside a frame.

use crate::{ACTORS, Outcome, Samples, report};
use std::collections::BTreeSet;
use std::time::Duration;
use throng::{
    ActorId, Bank, Crowd, Draw, Events, Frame, Palettes, Span, Spawn, Time, Transform, UnitInfo, Visible, ms,
};
use throng_sandbox::battle::{Battle, Setup};
use throng_sandbox::bench::{FRAME, Flock, Timings, time};

const TURN: Duration = ms(200);
const FRAMES_IN_A_TURN: u32 = 12;

#[derive(Default)]
struct View {
    frame: Frame,
    palettes: Palettes,
}

impl View {
    fn draw(&mut self, span: &Span, at: Time, visible: &[Visible]) -> Outcome<Duration> {
        let (done, duration) = time(|| {
            let plan = span.plan(at, visible, &mut self.frame)?;
            let floats = plan.palette_len();
            plan.evaluate(self.palettes.at_least(floats)).map(drop)
        });
        Ok(done.map(|()| duration)?)
    }
}

/// The matrices of the distinct palettes, and the props' world matrices.
fn distinct_matrices(draws: &[Draw]) -> [usize; 2] {
    let palettes: BTreeSet<_> =
        draws.iter().filter_map(Draw::palette).map(|floats| (floats.start, floats.len() / 12)).collect();
    [palettes.into_iter().map(|(_, matrices)| matrices).sum(), draws.iter().filter(|draw| draw.model() > 0).count()]
}

pub fn run(samples: &Samples, bank: &Bank) -> Outcome {
    println!("\n10,000 units of {} kinds, one thread", bank.units().count());
    battle(samples, bank)?;
    turns(bank)?;
    rollback("a plain actor", &mut Flock::new(&samples.subject, ACTORS, 2)?)
}

/// Ten seconds of the battle, with its marching, fighting, dying and fades, taking turns with the plain benchmark.
fn battle(samples: &Samples, bank: &Bank) -> Outcome {
    let mut battle = Battle::new(bank, Setup { soldiers: ACTORS, seed: 0, turn: TURN })?;
    let (mut flock, mut plain_frame) = (Flock::new(&samples.subject, ACTORS, 2)?, Frame::new());
    let (mut view, mut visible, mut counts) = (View::default(), Vec::new(), [0; 2]);
    let [mut plain, mut for_each_matrix, mut for_each_unit] = <[Timings; 3]>::default();
    for turn in 0..50 {
        battle.command()?;
        let (advanced, advancing) = time(|| battle.advance(Time::MAX));
        advanced.and_then(|()| battle.resolve())?;
        for step in 0..4 {
            let at = battle.crowd().span().start() + 3 * FRAME * step;
            battle.list_visible(at, &mut visible);
            let duration = view.draw(battle.crowd().span(), at, &visible)? + advancing / FRAMES_IN_A_TURN;
            if step == 0 {
                counts = distinct_matrices(view.frame.draws());
            } else if turn > 0 {
                for_each_matrix.add(duration, counts[0] + counts[1]);
                for_each_unit.add(duration, ACTORS);
            }
        }
        flock.frame(&mut plain_frame)?;
        (0..3).try_for_each(|_| {
            flock.frame(&mut plain_frame).map(|duration| plain.add(duration, ACTORS * samples.subject.joints))
        })?;
    }
    let [joints, props] = counts.map(|count| count as f64 / ACTORS as f64);
    report(
        "battle: a unit",
        format!("{:.0} ns, for {joints:.0} palette and {props:.0} prop matrices", for_each_unit.median()),
    );
    let (ours, plain) = (for_each_matrix.median(), plain.median());
    report(
        "battle: a distinct matrix, against the plain benchmark's",
        format!("{:.2}x ({ours:.2} and {plain:.2} ns)", ours / plain),
    );
    Ok(())
}

/// Keeping a crowd and going back to it, in memory and as bytes, against one frame of it.
fn rollback(what: &str, flock: &mut Flock) -> Outcome {
    let (mut checkpoint, mut frame, mut bytes) = (flock.crowd.clone(), Frame::new(), 0);
    let [mut drawing, mut copying, mut saving, mut loading] = <[Timings; 4]>::default();
    for _ in 0..40 {
        flock.frame(&mut frame)?;
        let (drawn, duration) = time(|| flock.draw(&mut frame));
        drawing.add(drawn.map(|()| duration)?, ACTORS);
        copying.add(time(|| (checkpoint.clone_from(&flock.crowd), flock.crowd.clone_from(&checkpoint))).1, ACTORS);
        let (snapshot, duration) = time(|| flock.crowd.snapshot());
        saving.add(duration, ACTORS);
        let (restored, duration) = time(|| Crowd::restore(flock.crowd.bank().clone(), &snapshot));
        loading.add(restored.map(|_| duration)?, ACTORS);
        bytes = snapshot.len() / ACTORS;
    }
    let [drawing, copying, saving, loading] = [drawing, copying, saving, loading].map(|timings| timings.median());
    let ratio = format!("{:.2}x ({copying:.0} and {drawing:.0} ns)", copying / drawing);
    report(&format!("{what}: a checkpoint and a rollback, against one evaluate"), ratio);
    report(
        &format!("{what}: a snapshot"),
        format!("{bytes} bytes, {saving:.0} ns to take and {loading:.0} to restore"),
    );
    Ok(())
}

/// Commands for every unit and the `advance` that carries them out, against one frame of the same units.
fn turns(bank: &Bank) -> Outcome {
    let (mut crowd, mut events, mut view) = (Crowd::new(bank.clone()), Events::new(), View::default());
    let kinds = bank.units().cycle().take(ACTORS);
    let units: Vec<(ActorId, UnitInfo)> = (0..)
        .zip(kinds)
        .map(|(seed, unit)| Ok((crowd.spawn(Spawn::from(unit.id()).seed(seed))?, unit)))
        .collect::<Outcome<_>>()?;
    let visible: Vec<Visible> = units.iter().map(|&(actor, _)| Visible::new(actor, Transform::IDENTITY)).collect();
    let mut compare =
        |what: &str, command: &dyn Fn(&mut throng::UnitCommands, &UnitInfo, usize) -> throng::Result<()>| -> Outcome {
            let [mut turning, mut drawing] = <[Timings; 2]>::default();
            for turn in 0..60 {
                let (done, duration) = time(|| {
                    units.iter().try_for_each(|(actor, unit)| command(&mut crowd.unit(*actor)?, unit, turn))?;
                    crowd.advance(TURN, &mut events)
                });
                done.map(|()| turning.add(duration, ACTORS))?;
                view.draw(crowd.span(), crowd.span().start(), &visible)?;
                drawing.add(view.draw(crowd.span(), crowd.now(), &visible)?, ACTORS);
            }
            let (turning, drawing) = (turning.median(), drawing.median());
            report(what, format!("{:.3}x ({turning:.0} and {drawing:.0} ns a unit)", turning / drawing));
            Ok(())
        };
    compare("a turn with a new speed for every unit, against one evaluate", &|commands, unit, turn| {
        commands.walk(unit.walk_speed().max(1.0) * (0.8 + 0.01 * (turn % 20) as f32)).map(drop)
    })?;
    compare("a turn in which every unit changes state, against one evaluate", &|commands, unit, turn| {
        match (turn % 4, unit.attacks().nth(unit.attacks().count() / 2)) {
            (0, _) => commands.idle(),
            (1, _) => commands.walk(unit.walk_speed().max(1.0)),
            (2, Some((state, attack))) => commands.attack(state, attack),
            (2, None) => commands.idle(),
            _ => commands.die(),
        }
        .map(drop)
    })?;
    rollback("a unit", &mut Flock::of(crowd, &units.iter().map(|&(actor, _)| actor).collect::<Vec<_>>()))
}
