//! What a tree's actor holds and allocates.

use super::puppet::*;
use crate::counting::allocations;
use throng::tree::{Flag, Set};
use throng::*;

#[test]
fn an_actor_holds_no_more_on_a_large_tree() {
    let [small, large] = [25, 2995].map(|fillers| {
        let fillers = String::from_iter((0..fillers).map(|number| format!("filler{number}\n")));
        let mut p = Puppet::on(&bake(&[("t", &format!("body {{ {fillers} idle \n walk }} \n wave"))]), "t");
        let mut add_actor = || {
            p.actor = p.crowd.spawn(p.tree).unwrap();
            p.cut("idle", 1.0).cut("walk", 0.5).cut("wave", 1.0).update(2).crowd.memory()
        };
        // The first also makes what all the tree's actors share.
        let first = add_actor();
        (0..100).map(|_| add_actor() - first).max()
    });
    assert_eq!(small, large);
}

#[test]
fn calls_turns_and_frames_allocate_nothing_once_they_are_warm() {
    let (mut p, mut frame, mut palettes) = (Puppet::rifleman(), Frame::new(), Palettes::new());
    let (leaves, body) = (["idle", "walk", "run", "reload"].map(|name| p.node(name)), p.node("body"));
    let visible = [Visible::new(p.actor, Transform::IDENTITY)];
    let mut play = || {
        for turn in 0..48 {
            let set = Set::new(leaves[turn % 4]).blend(ms(500)).flagged(Flag::named("f"));
            p.calls().set(if turn % 3 == 0 { set.knob_all(body).restart() } else { set }).unwrap();
            p.crowd.advance(ms(200), &mut p.events).unwrap();
            let plan = p.crowd.span().plan(p.crowd.now(), &visible, &mut frame).unwrap();
            let floats = plan.palette_len();
            plan.evaluate(palettes.at_least(floats)).unwrap();
        }
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let [warming, _, steady] = pool.install(|| [(); 3].map(|()| allocations(&mut play)));
    assert!(warming > 0 && steady == 0, "{warming} allocations while warming up, and {steady} after");
}
