extends Suite


func test_hits_land_on_their_microseconds_in_physics_steps() -> void:
	var crowd: ThrongCrowd = add_crowd()
	crowd.steps_per_turn = 1
	var hits: Array[Array] = record(crowd.hit)
	var archer: int = crowd.spawn("units/archer")
	crowd.attack(archer, "attack_ranged", 0.25, 0.100001)
	while crowd.get_time() < 0.7:
		await crowd.turn_ended
	var arrow: StringName = &"props/arrow.xml"
	check_equal(hits, [[archer, arrow, 0.100001], [archer, arrow, 0.350001], [archer, arrow, 0.600001]])


func test_a_stun_delays_a_hit_by_exactly_its_length() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var spearman: int = crowd.spawn("units/spearman")
	crowd.attack(spearman, "attack_melee", 1.2, 0.6)
	crowd.after(0.5).set_time_scale(spearman, 0)
	crowd.after(1.2).set_time_scale(spearman, 1)
	crowd.set_attack_repeat(spearman, 0.5)
	crowd.advance(2.0)
	check_equal(crowd.get_event_times(ThrongCrowd.EVENT_HIT), PackedFloat64Array([1.3, 1.8]))


func test_a_signal_that_a_handler_connects_has_the_rest_of_that_turn() -> void:
	var crowd: ThrongCrowd = add_crowd()
	crowd.attack(crowd.spawn("units/spearman"), "attack_melee", 9.0, 0.5)
	crowd.die(crowd.spawn("units/swordsman"))
	var ends: Array[Array] = []
	crowd.hit.connect(func(_actor: int, _name: StringName, _time: float) -> void: ends.append(record(crowd.ended)))
	crowd.advance(3.0)
	check_equal(ends[0].size(), 1)


func test_the_picture_does_not_go_back_when_the_engine_slows_down() -> void:
	var crowd: ThrongCrowd = add_crowd()
	crowd.interpolate = true
	crowd.advance(1.0)
	await get_tree().create_timer(0.5).timeout
	Engine.time_scale = 0.1
	await get_tree().create_timer(0.01).timeout
	check(crowd.get_draw_time() > 0.45)
	Engine.time_scale = 1.0


func test_the_packed_lists_have_what_the_signals_had() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var heard: Dictionary[int, Array] = {
		ThrongCrowd.EVENT_HIT: record(crowd.hit),
		ThrongCrowd.EVENT_LOAD: record(crowd.loaded),
		ThrongCrowd.EVENT_SOUND: record(crowd.sound),
		ThrongCrowd.EVENT_NOTE: record(crowd.note),
		ThrongCrowd.EVENT_END: record(crowd.ended),
	}
	var archers: PackedInt64Array = crowd.spawn_many("units/archer", [Vector3.ZERO, Vector3.ONE])
	crowd.attack(archers, "attack_ranged", 1.0, PackedFloat64Array([0.9, 0.8]))
	crowd.play_state(crowd.spawn("units/woodcutter"), "gather_tree")
	var victim: int = crowd.spawn("units/swordsman")
	crowd.die(victim)
	crowd.advance(3.0)
	for kind: int in heard:
		var actors: PackedInt64Array = crowd.get_event_actors(kind)
		check(not actors.is_empty() and actors.size() == heard[kind].size())
		check_equal(crowd.get_event_kinds().count(kind), actors.size())
		for number: int in actors.size():
			var label: StringName = crowd.get_event_names(kind)[number]
			check_equal(heard[kind][number], [actors[number], label, crowd.get_event_times(kind)[number]])
	check_equal(heard[ThrongCrowd.EVENT_END], [[victim, &"death", 1.5]])
	check_equal(crowd.get_event_actors(ThrongCrowd.EVENT_HIT).count(archers[1]), 3)


func test_a_handler_can_give_commands_and_find_where_a_missile_starts() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var archers: PackedInt64Array = crowd.spawn_many("units/archer", [Vector3.ZERO, Vector3(10, 0, 0)], 0)
	var starts: Array[Vector3] = []
	crowd.hit.connect(
		func(archer: int, missile: StringName, time: float) -> void:
			starts.append(crowd.get_launch_point(archer, time).origin)
			crowd.spawn(missile, crowd.get_launch_point(archer, time))
			crowd.despawn(archer)
			crowd.advance(1.0)
			check_complaint("cannot be called from the signals")
	)
	crowd.attack(archers, "attack_ranged", 2.0, 0.6)
	crowd.advance(1.0)
	check(starts[0].y > 1.0 and starts[0].y < 2.0, "an arrow leaves at the shoulder")
	check_near(starts[1], starts[0] + Vector3(10, 0, 0))
	crowd.advance(1.0)
	check_equal(Array(crowd.get_actors()).map(crowd.get_meshes), [0, 1].map(_arrow_meshes))


func test_turns_of_several_steps_are_drawn_smoothly() -> void:
	var crowd: ThrongCrowd = add_crowd()
	crowd.steps_per_turn = 6
	crowd.interpolate = true
	var follower: ThrongSocket = ThrongSocket.new()
	follower.actor = crowd.spawn("units/archer")
	follower.socket = "head"
	crowd.add_child(follower)
	crowd.set_time_scale(follower.actor, 0)
	await crowd.turn_ended
	var head: Vector3 = crowd.get_socket(follower.actor, "head").origin
	crowd.set_actor_position(follower.actor, Vector3(6, 0, 0))
	await crowd.turn_ended
	check_equal(crowd.get_time(), 0.2)
	var times: Dictionary[float, bool] = {}
	while crowd.get_time() == 0.2:
		var time: float = crowd.get_draw_time()
		times[time] = true
		follower.notification(NOTIFICATION_INTERNAL_PROCESS)
		check_near(follower.position, head + Vector3(60.0 * (time - 0.1), 0, 0))
		await get_tree().process_frame
	check(times.size() >= 5, "each frame shows a new time")


func test_a_script_on_the_crowd_does_not_stop_its_turns_and_a_pause_does() -> void:
	var script: GDScript = GDScript.new()
	script.source_code = "extends ThrongCrowd\nfunc _physics_process(_delta: float) -> void: pass"
	script.reload()
	var crowd: ThrongCrowd = script.new()
	crowd.bank = load(ARMY)
	add_child(crowd)
	await crowd.turn_ended
	get_tree().paused = true
	await get_tree().create_timer(0.1).timeout
	get_tree().paused = false
	check_equal(crowd.get_time(), 0.016667)


func _arrow_meshes(_number: int) -> PackedStringArray:
	return ["arrow.glb#arrow"]
