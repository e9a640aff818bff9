use super::*;
use throng::ActorId;
use throng::tree::{AnimMode, Flag, NodeId, OrientMode, Scripted, ScriptedMode, Set, TraverseMode};

fn soldier() -> (Twins, ActorId, ThrongActor) {
    let mut twins = Twins::new(&SQUAD);
    let (own, actor) = twins.spawn(twins.bank.tree("soldier").unwrap());
    (twins, own, actor)
}

fn nodes<const N: usize>(twins: &Twins, names: [&str; N]) -> [NodeId; N] {
    let tree = twins.bank.tree_info(twins.bank.tree("soldier").unwrap()).unwrap();
    names.map(|name| {
        let node = tree.node(name).unwrap();
        assert_eq!(one!(throng_tree_find_node(twins.c_bank, tree.id().bits(), text(name))), node.bits());
        node
    })
}

fn aim(node: NodeId, weight: f32) -> ThrongAim {
    ThrongAim { node: node.bits(), blend_us: 200_000, weight, rate: 1.0 }
}

#[test]
fn a_trees_nodes_are_described_as_in_rust() -> throng::Result<()> {
    let (twins, ..) = soldier();
    let (tree, [walk, gait]) = (twins.bank.tree("soldier")?, nodes(&twins, ["walk_stand", "gait"]));
    let listed = all!(throng_tree_nodes(twins.c_bank, tree.bits()));
    assert!(listed.iter().map(|info| info.node).eq(twins.bank.tree_info(tree)?.nodes().map(|node| node.id().bits())));
    let (info, own) = (one!(throng_node_info(twins.c_bank, walk.bits())), twins.bank.node_info(walk)?);
    assert_eq!(
        (info.parent, info.clip, us(info.duration_us), info.is_leaf),
        (gait.bits(), bits(own.clip()), own.duration()?, true)
    );
    assert_eq!(
        ["end", "yodel"].map(|note| one!(throng_node_has_note(twins.c_bank, walk.bits(), text(note)))),
        [true, false]
    );
    let motion = one!(throng_node_root_motion(twins.c_bank, walk.bits(), 0.25, 0.75));
    assert_eq!(own.root_motion(0.25, 0.75)?.translation(), motion.translation.into());
    refused!(THRONG_NOT_A_LEAF, "gait", throng_node_has_note(twins.c_bank, gait.bits(), text("end"), &mut false));
    Ok(())
}

#[test]
fn the_set_family_acts_as_in_rust() -> throng::Result<()> {
    let (mut twins, own, actor) = soldier();
    let [body, walk, crouch, run, reload] =
        nodes(&twins, ["body", "walk_stand", "walk_crouch", "run_stand", "arms_reload"]);
    let flag = one!(throng_flag_named(text("reload")));
    c!(throng_tree_set(twins.c, &actor, 1, aim(walk, 2.0), &options!(ThrongSetOptions { top: body.bits() })));
    let options = options!(ThrongSetOptions { flags: THRONG_SET_RESTART | THRONG_SET_KNOB, flag: flag });
    c!(throng_tree_set(twins.c, &actor, 1, ThrongAim { rate: 3.0, ..aim(reload, 1.0) }, &options));
    let mut tree = twins.rust.tree(own)?;
    tree.set(Set::new(walk).weight(2.0).knob_all(body))?
        .set(Set::new(reload).rate(3.0).restart().knob().flagged(Flag::named("reload")))?;
    assert!(twins.turns(8).iter().any(|event| (event.kind, event.flag) == (ThrongEventKind::End as u32, flag)));

    let state = twins.rust.tree_state(own)?;
    assert_eq!(one!(throng_tree_phase(twins.c, actor, walk.bits())), state.phase(walk)?);
    assert_eq!(one!(throng_tree_live_node(twins.c, actor, walk.bits())).goal, 2.0);
    let live = all!(throng_tree_live_nodes(twins.c, actor));
    assert!(
        live.iter()
            .map(|node| (node.node, node.weight))
            .eq(state.live_nodes().map(|node| (node.node.bits(), node.weight)))
    );
    refused!(THRONG_NO_CLOCK, "body", throng_tree_phase(twins.c, actor, body.bits(), &mut 0.0));

    c!(throng_tree_set_three_knobs(twins.c, actor, crouch.bits(), aim(walk, 0.5), run.bits(), null()));
    c!(throng_tree_set(
        twins.c,
        &actor,
        1,
        aim(reload, 1.0),
        &options!(ThrongSetOptions { attack: HITS, flags: THRONG_SET_EXACT_HIT })
    ));
    c!(throng_tree_set_repeat(twins.c, actor, 200_000));
    let mut tree = twins.rust.tree(own)?;
    tree.set_three_knobs(crouch, Set::new(walk).weight(0.5), run)?
        .set(Set::new(reload).attack(hits()).hit_at(ms(0)))?
        .set_repeat(ms(200))?;
    assert_eq!(hit_times(&twins.turns(3)), [1_900_000, 2_100_000]);
    c!(throng_tree_clear(twins.c, &actor, 1, body.bits(), 100_000));
    twins.rust.tree(own)?.clear(body, ms(100))?;
    assert!(hit_times(&twins.turns(2)).is_empty());
    Ok(())
}

#[test]
fn a_tree_is_used_acquired_and_released() -> throng::Result<()> {
    let (mut twins, own, actor) = soldier();
    let tree = twins.bank.tree("soldier")?;
    c!(throng_tree_use(twins.c, actor, 0));
    refused!(THRONG_NO_TREE, "", throng_tree_stop_turret(twins.c, actor));
    c!(throng_tree_use(twins.c, actor, tree.bits()));
    c!(throng_tree_acquire(twins.c, actor, tree.bits()));
    c!(throng_tree_acquire(twins.c, actor, @any tree.bits()));
    c!(throng_tree_release(twins.c, actor));
    twins.rust.tree(own)?.stop_using_tree().use_tree(tree)?.acquire_tree(tree)?.acquire_tree(tree)?.release_tree()?;
    twins.turns(1);
    let state = info!(ThrongTreeState, throng_tree_state(twins.c, actor));
    assert_eq!((state.tree, state.users), (tree.bits(), 1));
    Ok(())
}

#[test]
fn controllers_and_modes_act_as_in_rust() -> throng::Result<()> {
    let (mut twins, own, actor) = soldier();
    let [ahead, left, right, grid] = nodes(&twins, ["gaze_ahead", "gaze_left", "gaze_right", "gunner_hold"]);
    let [down, level, up, lowered, raised] =
        nodes(&twins, ["legs_lowered", "legs_level", "legs_raised", "legs_lowered_pose", "legs_raised_pose"]);
    let crowd = twins.c;
    c!(throng_tree_set_placements(crowd, &actor, &at(1.0, 0.0, 2.0).into(), 1));
    c!(throng_tree_set_look_at_nodes(crowd, actor, ahead.bits(), left.bits(), right.bits()));
    c!(throng_tree_set_look_at_limits(crowd, actor, 40.0, 70.0, 100_000));
    c!(throng_tree_look_at(crowd, actor, vector(5.0, 0.0, 6.0), 800.0));
    c!(throng_tree_set_prone_nodes(crowd, actor, -30.0, 40.0, down.bits(), level.bits(), up.bits()));
    c!(throng_tree_enter_prone(crowd, actor, 400_000));
    c!(throng_tree_set_ground_bend(crowd, actor, 10.0));
    c!(throng_tree_update_prone(crowd, actor, raised.bits(), lowered.bits(), 0.5, 100_000, 2.0));
    c!(throng_tree_set_turret(crowd, actor, grid.bits(), 15.0));
    c!(throng_tree_aim_turret(crowd, actor, 10.0, -5.0));
    c!(throng_tree_set_anim_mode(crowd, actor, ThrongAnimMode::AngleDeltas as u32));
    c!(throng_tree_set_traverse_mode(crowd, actor, ThrongTraverseMode::NoClip as u32));
    c!(throng_tree_set_orient_mode(crowd, actor, ThrongOrientMode::Angle as u32, 30.0));
    let mut tree = twins.rust.tree(own)?;
    tree.set_placement(at(1.0, 0.0, 2.0))?.set_look_at_nodes(ahead, left, right)?.set_look_at_limits(
        40.0,
        70.0,
        ms(100),
    )?;
    tree.look_at([5.0, 0.0, 6.0], Some(800.0))?.set_prone_nodes(-30.0, 40.0, down, level, up)?.enter_prone(ms(400))?;
    tree.set_ground_bend(10.0)?
        .update_prone(raised, lowered, 0.5, ms(100), 2.0)?
        .set_turret(grid, 15.0)?
        .aim_turret(10.0, -5.0)?;
    tree.set_anim_mode(AnimMode::AngleDeltas)?
        .set_traverse_mode(TraverseMode::NoClip)?
        .set_orient_mode(OrientMode::Angle(30.0))?;
    twins.turns(1);
    let state = info!(ThrongTreeState, throng_tree_state(crowd, actor));
    assert_eq!([state.anim_mode, state.traverse_mode, state.orient_mode], [4, 2, 2]);
    assert_eq!(
        [state.orient_angle, state.prone_fraction, state.look_angle],
        [30.0, 0.5, twins.rust.tree_state(own)?.look_angle()]
    );

    c!(throng_tree_stop_look_at(crowd, actor, 0.0));
    c!(throng_tree_exit_prone(crowd, actor, 800_000));
    c!(throng_tree_stop_turret(crowd, actor));
    c!(throng_tree_face_direction(crowd, actor, vector(1.0, 0.0, 1.0)));
    twins.rust.tree(own)?.stop_look_at(None)?.exit_prone(ms(800))?.stop_turret()?.face_direction([1.0, 0.0, 1.0])?;
    twins.turns(1);
    c!(throng_tree_face_point(crowd, actor, vector(-1.0, 0.0, 1.0)));
    twins.rust.tree(own)?.face_point([-1.0, 0.0, 1.0])?;
    twins.turns(1);
    Ok(())
}

#[test]
fn a_scripted_animation_places_its_actor() -> throng::Result<()> {
    let (mut twins, own, actor) = soldier();
    let ([body, salute], anchor, actual) =
        (nodes(&twins, ["body", "staged_salute"]), at(4.0, 0.0, 1.0), at(4.2, 0.0, 1.0));
    let scripted = options!(ThrongScripted {
        leaf: salute.bits(),
        top: body.bits(),
        anchor: anchor.into(),
        actual: actual.into(),
        flag: 5,
        mode: 2,
    });
    refused!(
        THRONG_BAD_ARGUMENT,
        "the mode is 3",
        throng_tree_start_scripted(twins.c, actor, &ThrongScripted { mode: 3, ..scripted })
    );
    c!(throng_tree_start_scripted(twins.c, actor, &scripted));
    let scripted = Scripted::new(Flag::from_bits(5).unwrap(), salute, body, anchor).mode(ScriptedMode::DeathPlant);
    twins.rust.tree(own)?.start_scripted(scripted, actual)?;
    twins.turns(1);
    let placed = one!(throng_span_placements(twins.span, 100_000, &actor), 1);
    assert_eq!(
        placed.is_placed.then(|| placed.world.into()),
        twins.rust.span().placement(own, Time::from_micros(100_000))?
    );
    assert!(placed.is_placed);
    Ok(())
}
