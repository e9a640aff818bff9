//! A leaf with attack timing.

use super::puppet::*;
use crate::fixtures::{assert_near, at};
use throng::tree::Set;
use throng::{Attack, ErrorKind, ms};

fn attack(first_hit: u64) -> impl Fn(Set) -> Set {
    move |set| set.attack(Attack::every(ms(800)).first_hit_in(ms(first_hit))).hit_on(BANK.name("release").unwrap())
}

fn phase(p: &Puppet, millis: u64) -> f64 {
    p.crowd.span().layers(p.actor, at(millis)).unwrap().last().unwrap().phase
}

#[test]
fn each_hit_is_reported_once_on_its_microsecond_whatever_the_turn_and_the_rates() {
    for step in [1, 70, 300, 2100] {
        let mut p = Puppet::demo();
        p.set("body", 1.0, 0.0, |set| set.rate(3.0)).set("throw", 1.0, 0.2, attack(300));
        (0..2100 / step).for_each(|_| _ = p.step(ms(step)));
        assert_eq!(p.trace(), "event@300 event@1100 event@1900");
    }
}

#[test]
fn a_flagged_attack_also_reports_its_notes_and_its_laps() {
    let mut p = Puppet::demo();
    p.set("throw", 1.0, 0.0, |set| flagged("t")(attack(300)(set))).step(ms(1200));
    assert_near(phase(&p, 1100), 0.6, 1e-9);
    assert_eq!(p.trace(), "event@300 release@300 end@620 event@1100 release@1100");
}

#[test]
fn a_new_repeat_time_moves_no_hit_that_is_already_due() {
    let mut p = Puppet::demo();
    p.set("throw", 1.0, 0.0, attack(300)).step(ms(100)).calls().set_repeat(ms(500)).unwrap();
    assert_eq!(p.step(ms(1300)).trace(), "event@300 event@800 event@1300");
    [300, 800, 1300].into_iter().for_each(|hit| assert_near(phase(&p, hit), 0.6, 1e-9));
    assert_near(phase(&p, 100), 0.35, 1e-9);
}

#[test]
fn no_hit_comes_after_the_leaf_or_an_ancestor_is_faded_or_the_leaf_is_set_again() {
    let cancels: [fn(&mut Puppet) -> &mut Puppet; 3] =
        [|p| p.clear("throw", 5.0), |p| p.set("idle", 1.0, 5.0, Set::knob).cut("act", 1.0), |p| p.cut("throw", 1.0)];
    for cancel in cancels {
        let mut p = Puppet::demo();
        cancel(p.set("throw", 1.0, 0.0, attack(300)).step(ms(400))).step(ms(3000));
        assert_eq!(p.trace(), "event@300");
    }
    let mut p = Puppet::demo();
    p.set("throw", 1.0, 0.0, attack(300)).step(ms(300)).cut("throw", 1.0).step(ms(100)).times("throw 0.8");
    p.step(ms(500)).times("throw 1");
}

#[test]
fn only_a_leaf_with_its_own_clock_and_a_hit_point_can_attack() {
    let mut p = Puppet::demo();
    let kinds = ["act", "walk", "idle"].map(|name| p.try_set(name, attack(0)).unwrap_err().kind());
    assert_eq!(kinds, [ErrorKind::NotALeaf, ErrorKind::BadArgument, ErrorKind::UnknownName]);
}
