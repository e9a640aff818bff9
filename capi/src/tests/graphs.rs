use super::*;

#[test]
fn every_kind_of_parameter_is_set_for_a_batch_and_read_back() -> throng::Result<()> {
    let mut twins = Twins::new(&VILLAGE);
    let (graph, mood, crowd) = (twins.bank.graph("stroll")?, twins.bank.name("March")?, twins.c);
    let (own, actors): (Vec<_>, Vec<_>) = [twins.spawn(graph), twins.spawn(graph)].into_iter().unzip();
    let info = twins.bank.graph_info(graph)?;
    let ids = ["Speed", "Go", "Rank", "Mood", "Wind", "Enemy"].map(|name| info.parameter(name).unwrap());
    let listed = all!(throng_graph_parameters(twins.c_bank, graph.bits()));
    assert!(
        listed.iter().map(|own| (own.parameter, own.kind)).eq(ids.map(Id::bits).into_iter().zip([0, 2, 3, 4, 5, 6]))
    );
    assert_eq!(one!(throng_graph_find_parameter(twins.c_bank, graph.bits(), text("Rank"))), ids[2].bits());

    let ([speed, go, rank, id, wind, enemy], both) = (ids.map(Id::bits), actors.as_ptr());
    let places = [vector(1.0, 2.0, 3.0), vector(4.0, 5.0, 6.0)];
    c!(throng_graph_set_floats(crowd, speed, both, [1.5, 2.5].as_ptr(), 2));
    c!(throng_graph_set_bools(crowd, go, both, [false, true].as_ptr(), 2));
    c!(throng_graph_set_ints(crowd, rank, both, [3, -4].as_ptr(), 2));
    c!(throng_graph_set_ids(crowd, id, &actors[1], &mood.bits(), 1));
    c!(throng_graph_set_vectors(crowd, wind, both, places.as_ptr(), 2));
    c!(throng_graph_set_targets(crowd, enemy, both, places.as_ptr(), 2));
    c!(throng_graph_clear_targets(crowd, enemy, both, 1));
    c!(throng_graph_set_speeds(crowd, both, [1.0, 0.5].as_ptr(), 2));
    refused!(THRONG_BAD_ARGUMENT, "Rank", throng_graph_set_floats(crowd, rank, both, [1.5].as_ptr(), 1));
    let mut first = twins.rust.graph(own[0])?;
    first
        .set_float(ids[0], 1.5)?
        .set_int(ids[2], 3)?
        .set_vector(ids[4], places[0])?
        .set_target(ids[5], places[0])?
        .clear_target(ids[5])?;
    let mut second = twins.rust.graph(own[1])?;
    second.set_float(ids[0], 2.5)?.set_trigger(ids[1])?.set_int(ids[2], -4)?.set_id(ids[3], mood)?;
    second.set_vector(ids[4], places[1])?.set_target(ids[5], places[1])?.set_speed(0.5)?;

    let value = |parameter| one!(throng_graph_value(crowd, actors[1], parameter), size_of::<ThrongParameterValue>());
    assert_eq!(
        (value(speed).float_value, value(go).is_set, value(rank).int_value, value(id).id),
        (2.5, true, -4, mood.bits())
    );
    assert_eq!((value(wind).vector.y, value(enemy).vector.z, value(enemy).is_set), (5.0, 6.0, true));
    let state = info!(ThrongGraphState, throng_graph_state(crowd, actors[1]));
    assert_eq!((state.graph, state.speed), (graph.bits(), 0.5));
    twins.turns(2);
    Ok(())
}

#[test]
fn a_trigger_enters_a_state_whose_clip_attacks() -> throng::Result<()> {
    let mut twins = Twins::new(&VILLAGE);
    let (graph, (own, actor)) = (twins.bank.graph("stroll")?, twins.spawn(twins.bank.rig("villager.glb")?));
    let (bank, crowd, info) = (twins.c_bank, twins.c, twins.bank.graph_info(graph)?);
    let (go, node) = (info.parameter("Go")?, info.clip_node("March")?);
    let march = one!(throng_graph_find_state(bank, graph.bits(), text("Body"), text("March")));
    let states = all!(throng_graph_states(bank, graph.bits()));
    assert_eq!((states.len(), states[1].state, &string(states[1].name)[..]), (2, march, "March"));
    assert_eq!(one!(throng_graph_find_clip_node(bank, graph.bits(), text("March"))), node.bits());

    c!(throng_graph_use(crowd, actor, graph.bits()));
    twins.rust.set_graph(own, graph)?;
    twins.turns(1);
    assert!(!one!(throng_graph_gates(crowd, actor, march)).enter);
    c!(throng_graph_set_bools(crowd, go.bits(), &actor, &true, 1));
    assert!(one!(throng_graph_gates(crowd, actor, march)).enter);
    c!(throng_graph_attack(crowd, actor, node.bits(), HITS));
    c!(throng_graph_set_repeat(crowd, actor, 250_000));
    twins.rust.graph(own)?.set_trigger(go)?.attack(node, hits())?.set_repeat(ms(250))?;
    let events = twins.turns(3);
    assert_eq!(
        (events[0].kind, events[0].name),
        (ThrongEventKind::State as u32, twins.find(ThrongKind::Name, "March"))
    );
    assert_eq!(hit_times(&events), [500_000, 750_000]);
    let live = all!(throng_graph_live_states(crowd, actor));
    assert_eq!((live.len(), live[0].state, live[0].weight, live[0].is_current), (1, march, 1.0, true));

    c!(throng_graph_cancel_attack(crowd, actor));
    twins.rust.graph(own)?.cancel_attack();
    assert!(hit_times(&twins.turns(3)).is_empty());
    Ok(())
}
