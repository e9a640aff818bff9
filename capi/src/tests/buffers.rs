//! Command buffers.

use super::*;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use throng::tree::Set;

struct Buffer(AtomicPtr<ThrongCommandBuffer>);

impl Buffer {
    fn new() -> Self {
        let mut buffer = null_mut();
        c!(throng_command_buffer_create(&mut buffer));
        Self(buffer.into())
    }

    fn get(&self) -> *mut ThrongCommandBuffer {
        self.0.load(Relaxed)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        assert!(raw!(throng_command_buffer_destroy(self.get())) == THRONG_OK || std::thread::panicking());
    }
}

#[track_caller]
fn accepted<const N: usize>(statuses: [ThrongStatus; N]) {
    assert_eq!(statuses, [THRONG_OK; N], "{}", last_error());
}

#[test]
fn threads_fill_buffers_while_the_crowd_is_busy_and_the_order_of_applying_decides() -> throng::Result<()> {
    let mut twins = Twins::new(&ARMY);
    let ((own, actor), ranged) = (twins.spawn(twins.bank.unit("units/archer")?), twins.bank.name("attack_ranged")?);
    let (orders, spells, shoot) = (Buffer::new(), Buffer::new(), twins.bank.clip("archer.glb#Shoot")?);
    let held = raw!(change(twins.c)).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let overlay = options!(ThrongPlainOptions { flags: THRONG_PLAY_OVERLAY });
            accepted(raw!([
                throng_unit_attack(orders.get(), &actor, 1, ranged.bits(), HITS, null()),
                throng_plain_blend(orders.get(), &actor, 1, shoot.bits(), 0.0, 0.5, 0, &overlay),
                throng_actor_set_time_scale(orders.get(), &actor, 1, 0.0, 0),
            ]));
        });
        scope.spawn(|| accepted(raw!([throng_actor_set_time_scale(spells.get(), &actor, 1, 2.0, 0)])));
    });
    drop(held);
    twins.agree();

    assert_eq!(one!(throng_command_buffer_count(orders.get())), 3);
    assert_eq!([&orders, &spells].map(|buffer| one!(throng_crowd_apply(twins.c, buffer.get()))), [0, 0]);
    assert_eq!(one!(throng_command_buffer_count(orders.get())), 0);
    twins.rust.unit(own)?.attack(ranged, hits())?;
    twins.rust.overlay(own)?.blend(throng::Playback::new(shoot).rate(0.0).weight(0.5), ms(0))?;
    twins.rust.actor(own)?.set_time_scale(0.0)?.set_time_scale(2.0)?;
    assert_eq!(hit_times(&twins.turns(3)), [150_000, 500_000]);
    Ok(())
}

#[test]
fn applying_lists_what_was_refused_and_takes_the_rest() -> throng::Result<()> {
    let (mut twins, buffer) = (Twins::new(&ARMY), Buffer::new());
    let archer = twins.bank.unit("units/archer")?;
    let [(own, actor), (own_gone, gone)] = [(); 2].map(|()| twins.spawn(archer));
    refused!(THRONG_BAD_ARGUMENT, "the speed", throng_unit_walk(buffer.get(), &actor, 1, f32::NAN, null()));
    refused!(THRONG_STALE_ACTOR, "no actor", throng_unit_die(buffer.get(), &0, 1, null()));
    accepted(raw!([
        throng_crowd_despawn(buffer.get(), &gone, 1, 0),
        throng_unit_die(buffer.get(), [gone, actor].as_ptr(), 2, null()),
        throng_graph_cancel_attack(buffer.get(), actor),
    ]));
    assert_eq!(one!(throng_crowd_apply(twins.c, buffer.get())), 2);
    let refusals = all!(throng_command_buffer_refusals(buffer.get()));
    assert_eq!(
        Vec::from_iter(refusals.iter().map(|own| (own.index, own.actor, own.status))),
        [(1, gone, THRONG_STALE_ACTOR), (3, actor, THRONG_WRONG_CONTROLLER)]
    );
    assert!(string(refusals[1].message).contains("is a unit"));
    twins.rust.despawn(own_gone)?;
    twins.rust.unit(own)?.die()?;
    twins.turns(1);

    accepted(raw!([throng_unit_idle(buffer.get(), &actor, 1, null())]));
    c!(throng_command_buffer_clear(buffer.get()));
    assert_eq!(one!(throng_crowd_apply(twins.c, buffer.get())), 0);
    assert!(all!(throng_command_buffer_refusals(buffer.get())).is_empty());
    twins.turns(1);
    Ok(())
}

#[test]
fn a_buffers_time_makes_a_graphs_calls_wait() -> throng::Result<()> {
    let (mut twins, buffer) = (Twins::new(&VILLAGE), Buffer::new());
    let graph = twins.bank.graph("stroll")?;
    let ((own, actor), info) = (twins.spawn(graph), twins.bank.graph_info(graph)?);
    let (go, node) = (info.parameter("Go")?, info.clip_node("March")?);
    c!(throng_command_buffer_set_time(buffer.get(), @any 250_001));
    accepted(raw!([
        throng_graph_set_bools(buffer.get(), go.bits(), &actor, &true, 1),
        throng_graph_attack(buffer.get(), actor, node.bits(), HITS),
        throng_actor_set_time_scale(buffer.get(), &actor, 1, 0.0, 900_000),
    ]));
    assert_eq!(one!(throng_crowd_apply(twins.c, buffer.get())), 0);
    twins.rust.graph(own)?.at(instant(250_001)).set_trigger(go)?.attack(node, hits())?;
    twins.rust.actor(own)?.at(instant(900_000)).set_time_scale(0.0)?;
    assert_eq!(hit_times(&twins.turns(8)), [550_001]);

    // The time has gone with the commands, or this would be refused as too late.
    accepted(raw!([throng_graph_set_repeat(buffer.get(), actor, 250_000)]));
    assert_eq!(one!(throng_crowd_apply(twins.c, buffer.get())), 0);
    Ok(())
}

#[test]
fn a_buffers_time_makes_a_trees_calls_wait() -> throng::Result<()> {
    let (mut twins, buffer) = (Twins::new(&SQUAD), Buffer::new());
    let tree = twins.bank.tree("soldier")?;
    let ((own, actor), walk) = (twins.spawn(tree), twins.bank.tree_info(tree)?.node("walk_stand")?);
    let aim = ThrongAim { node: walk.bits(), blend_us: 0, weight: 1.0, rate: 1.0 };
    accepted(raw!([
        throng_command_buffer_set_time(buffer.get(), 50_000),
        throng_tree_set(buffer.get(), &actor, 1, aim, null()),
        throng_command_buffer_set_time(buffer.get(), 150_000),
        throng_tree_clear(buffer.get(), &actor, 1, walk.bits(), 0),
    ]));
    assert_eq!(one!(throng_crowd_apply(twins.c, buffer.get())), 0);
    twins.rust.tree(own)?.at(instant(50_000)).set(Set::new(walk).weight(1.0).blend(ms(0)))?;
    twins.rust.tree(own)?.at(instant(150_000)).clear(walk, ms(0))?;
    twins.turns(1);
    let plays = |time| all!(throng_span_layers(twins.span, actor, time)).iter().any(|layer| layer.weight > 0.0);
    assert_eq!([40_000, 140_000, 200_000].map(plays), [false, true, false]);
    Ok(())
}

#[test]
fn a_buffer_and_a_crowd_are_not_taken_for_each_other() -> throng::Result<()> {
    let (twins, owner) = (Twins::new(&ARMY), Buffer::new());
    let (buffer, archer) = (owner.get(), twins.bank.unit("units/archer")?.bits());
    let words = "needs a crowd, and was given a command buffer";
    refused!(THRONG_BAD_ARGUMENT, words, throng_crowd_spawn(buffer, archer, null(), &mut 0, 1));
    refused!(THRONG_BAD_ARGUMENT, words, throng_crowd_advance(buffer, 1, &mut 0));
    refused!(THRONG_BAD_ARGUMENT, words, throng_crowd_span(buffer, &mut null()));
    refused!(THRONG_BAD_ARGUMENT, words, throng_crowd_copy(twins.c, buffer));
    refused!(THRONG_BAD_ARGUMENT, words, throng_crowd_apply(buffer, buffer, &mut 0));
    refused!(THRONG_BAD_ARGUMENT, words, throng_crowd_destroy(buffer));
    let words = "needs a command buffer, and was given a crowd";
    refused!(THRONG_BAD_ARGUMENT, words, throng_crowd_apply(twins.c, twins.c, &mut 0));
    refused!(THRONG_BAD_ARGUMENT, words, throng_command_buffer_destroy(twins.c));
    refused!(THRONG_BAD_ARGUMENT, "needs a driver's turn", throng_turn_wake_in(buffer, 1000));
    Ok(())
}
