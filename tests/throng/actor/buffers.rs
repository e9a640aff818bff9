//! Commands that are given with no access to the crowd.

use super::doll::*;
use crate::fixtures::{Solo, at};
use throng::*;

#[test]
fn a_crowd_a_span_and_a_buffer_can_go_to_other_threads() {
    fn shared<T: Send + Sync>() {}
    shared::<Crowd>();
    shared::<Span>();
    shared::<CommandBuffer>();
    shared::<Command>();
    shared::<Frame>();
}

/// The same commands for a crowd or a buffer. Only a crowd's builders can be refused, so `$open` unwraps those.
macro_rules! command_all {
    ($sink:expr, $open:ident, $actors:expr) => {{
        let ([plain, unit, tree, graph], graph_info) = ($actors, BANK.graph_info(BANK.graph("doll")?)?);
        $open!($sink.plain(plain)).cross_fade(clip("swing").attack(Attack::every(ms(300))), ms(50))?;
        $open!($sink.unit(unit)).at(at(70)).walk(1.0)?;
        $open!($sink.overlay(unit)).play(clip("raise"))?;
        $open!($sink.tree(tree)).set(leaf("other"))?;
        $open!($sink.graph(graph)).set_float(graph_info.parameter("Pick")?, 0.5)?;
        $open!($sink.actor(graph)).set_time_scale(2.0)?.attach(tree, name("hand"))?;
    }};
}
macro_rules! checked {
    ($builder:expr) => {
        $builder?
    };
}
macro_rules! unchecked {
    ($builder:expr) => {
        $builder
    };
}

#[test]
fn a_buffer_that_another_thread_has_filled_does_what_the_calls_do() -> Result<()> {
    let mut direct = Crowd::new(BANK.clone());
    let drivers = [DriverId::Clips, DriverId::States, BANK.tree("doll")?.into(), BANK.graph("doll")?.into()];
    let actors = drivers.map(|driver| direct.spawn(soldier().driver(driver)).unwrap());
    let (mut buffered, untouched) = (direct.clone(), direct.lockstep_hash());
    command_all!(direct, checked, actors);

    let fill = move || {
        let mut buffer = CommandBuffer::new();
        command_all!(buffer, unchecked, actors);
        Result::<_>::Ok(buffer)
    };
    let mut buffer = std::thread::spawn(fill).join().unwrap()?;
    assert_eq!((buffered.apply(&mut buffer), buffer.len()), (Vec::new(), 0));
    assert!(buffered.lockstep_hash() == direct.lockstep_hash() && direct.lockstep_hash() != untouched);
    let [own, other] = [direct, buffered].map(|mut crowd| {
        let mut events = Events::new();
        crowd.advance(ms(600), &mut events).unwrap();
        (events.to_vec(), crowd.lockstep_hash())
    });
    assert!(own == other && own.0.len() == 3, "{own:?}");
    Ok(())
}

#[test]
fn a_command_can_be_given_to_another_actor() -> Result<()> {
    let mut solo = Solo::doll(soldier(), Kind::States);
    let (other, mut buffer) = (solo.crowd.spawn(soldier())?, CommandBuffer::new());
    buffer.unit(other).fade(ms(0)).walk(1.0)?;
    throng::CommandSink::send(&mut solo.crowd, buffer[0].for_actor(solo.actor))?;
    solo.step(ms(100));
    solo.assert_joint("base", 100, [10.1, 0.0, 0.0]);
    Ok(())
}

#[test]
fn a_refused_command_is_named_and_the_others_act() -> Result<()> {
    let mut solo = Solo::doll(soldier(), Kind::States);
    let (gone, mut buffer) = (solo.crowd.spawn(soldier())?, CommandBuffer::new());
    buffer.unit(gone).die()?;
    buffer.plain(solo.actor).play(clip("raise"))?;
    buffer.unit(solo.actor).fade(ms(0)).walk(1.0)?;
    solo.crowd.despawn(gone)?;
    let refused = solo.crowd.apply(&mut buffer).into_iter().map(|own| (own.index, own.actor, own.error.kind()));
    assert!(refused.eq([(0, gone, ErrorKind::StaleActor), (1, solo.actor, ErrorKind::WrongController)]));
    solo.step(ms(100));
    solo.assert_joint("base", 100, [10.1, 0.0, 0.0]);
    Ok(())
}
