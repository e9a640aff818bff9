//! A steady frame of graph-driven actors allocates nothing.

use super::figure::{SOLDIER, bank};
use super::ops::{Gate::Open, graph};
use crate::counting::so_far;
use serde_json::json;
use throng::correction::Ground;
use throng::*;

/// Two layered states with grounded feet, which interrupt each other. It has the soldier's parameters.
fn restless() -> String {
    graph(|g| {
        let layered = |clip, bones| {
            g.node("layer", &[g.legs(g.number("Speed")), g.clip(clip), g.number("Combat"), g.mask(bones)])
        };
        let states = [
            ("A", layered("Attack", "Spine"), g.on("Hit"), Open),
            ("B", layered("Wave", "Neck"), g.on("Attack"), Open),
        ];
        let machine = g.go(g.machine(&states), "A>B", 2.0, json!({"canInterrupt": true}));
        g.node("footGrounding", &[g.fades(machine, &[("B>A", 0.3)])])
    })
}

/// The allocations while warming up, and after.
fn churn(bank: &Bank) -> Result<[usize; 2]> {
    let (mut crowd, mut events, graphs) = (Crowd::new(bank.clone()), Events::new(), Vec::from_iter(bank.graphs()));
    let (mut frame, mut palettes, mut counts) = (Frame::new(), Palettes::new(), [0; 2]);
    let (mut cast, mut visible) = (Vec::new(), Vec::new());
    for graph in graphs.iter().cycle().take(48) {
        let parameters = ["Speed", "Combat", "Attack", "Hit"].map(|name| graph.parameter(name).unwrap());
        cast.push((crowd.spawn(graph.id())?, graph.id(), parameters, graph.clip_node("swing").ok()));
        visible.push(Visible::new(cast[cast.len() - 1].0, Transform::IDENTITY));
    }
    for turn in 0..200 {
        let before = so_far();
        for (index, &(actor, graph, [speed, combat, attack, hit], swing)) in cast.iter().enumerate() {
            let (beat, mut animator) = ((turn + index / 2) % 24, crowd.graph(actor)?);
            animator.set_float(speed, beat as f32 / 4.0)?.set_float(combat, (beat % 12) as f32 / 4.0)?;
            match (beat, swing) {
                (3, Some(swing)) => _ = animator.attack(swing, Attack::every(ms(300)))?,
                (2 | 10, _) => _ = animator.set_trigger(attack)?,
                (9, _) => _ = animator.cancel_attack().set_trigger(hit)?,
                (23, _) => crowd.set_graph(actor, graph)?,
                _ => {}
            }
        }
        crowd.advance(ms(100), &mut events)?;
        let (span, time) = (crowd.span(), crowd.span().start() + ms(50));
        let probes = span.ground_probes(time, &visible, &mut frame)?.len();
        frame.set_ground(&[Ground::new(0.1, [0.0, 1.0, 0.0]); 48][..probes])?;
        let plan = span.plan(time, &visible, &mut frame)?;
        let floats = plan.palette_len();
        assert_eq!((plan.evaluate(palettes.at_least(floats))?.len(), probes), (48, 48));
        counts[usize::from(turn >= 120)] += so_far() - before;
    }
    Ok(counts)
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let (bank, pool) = (bank(&[SOLDIER, &restless()]), rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
    let [warming, steady] = pool.install(|| churn(&bank)).unwrap();
    assert!(warming > 0 && steady == 0, "{warming} allocations while warming up, and {steady} after");
}
