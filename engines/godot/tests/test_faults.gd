extends Suite
## Each wrong call must print one error, and do no harm.


func test_wrong_ids_are_refused_and_the_rest_of_an_array_obeys() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var men: PackedInt64Array = crowd.spawn_many("units/swordsman", [Vector3.ZERO, Vector3.ZERO])
	crowd.despawn(men[0])
	crowd.walk(men, 1.0)
	check_complaint("actors[0]: actor 0v1 was despawned")
	crowd.advance(1.0)
	check_equal(clips_of(crowd, men[1]), ["swordsman.glb#Walk"])
	for id: int in [0, 7, -1, 1 << 40, men[0]]:
		crowd.set_actor_position(id, Vector3.ONE)
		check_complaint("actor")
		check(crowd.get_actor_transform(id) == Transform3D() and not crowd.has_actor(id))
		check_complaint("actor")
	crowd.die("all")
	check_complaint("`actors` must be of type int, or an array of those, not String")


func test_wrong_names_lengths_and_numbers_are_refused() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var men: PackedInt64Array = crowd.spawn_many("units/swordsman", [Vector3.ZERO, Vector3.ZERO])
	crowd.advance(0.1)
	var before: Dictionary = crowd.snapshot()
	var calls: Dictionary[String, Callable] = {
		"the nearest is `units/archer`": crowd.spawn.bind("units/archr"),
		"attack_mele": crowd.attack.bind(men, "attack_mele", 1, 1),
		"`speed` has 3 values, but there are 2 actors": crowd.walk.bind(men, PackedFloat32Array([1, 2, 3])),
		"`position` has 0 values": crowd.set_actor_position.bind(men, PackedVector3Array()),
		"must be finite": crowd.set_actor_heading.bind(men, NAN),
		"transform must be finite": crowd.spawn_many.bind("units/archer", [Vector3.ZERO, Vector3.INF]),
		"`seconds` is -1": crowd.advance.bind(-1.0),
		"`repeat` is inf": crowd.attack.bind(men, "attack_melee", INF, 0),
		"no option `sped`": crowd.play_state.bind(men, "idle", {"sped": 2}),
		"`fade` must be of type float, not String": crowd.play_state.bind(men, "idle", {"fade": "slow"}),
		"`level` is out of range": crowd.play_overlay.bind(men, "swordsman.glb#Cut", {"level": 300}),
		"`slot` is 8": crowd.select.bind(men, "axe", 8),
		"no driver `brain`": crowd.set_driver.bind(men, "brain"),
		"is a unit, and this call is for another driver": crowd.set_parameter.bind(men, "Speed", 1),
		"no kind of event": crowd.get_event_actors.bind(9),
		"no snapshot": crowd.restore.bind({}),
		"differ in length": crowd.restore.bind(before.merged({"flags": PackedInt32Array()}, true)),
		"snapshot": crowd.restore.bind(before.merged({"crowd": PackedByteArray([1, 2, 3])}, true)),
		"cannot follow `after`": func() -> void: crowd.after(1.0).teleport(men),
	}
	for complaint: String in calls:
		calls[complaint].call()
		check_complaint(complaint)
	check_equal(crowd.snapshot(), before)


func test_a_crowd_needs_a_whole_bank() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var bytes: PackedByteArray = crowd.bank.data
	crowd.bank = null
	check_equal(crowd.spawn("units/archer"), 0)
	check_complaint("the crowd has no bank")
	crowd.bank = ThrongBank.new()
	bytes[bytes.size() - 100] ^= 1
	crowd.bank.data = bytes
	check_complaint("checksum")
	crowd.advance(1.0)
	check_complaint("the bank is empty")
	check(ThrongBank.open("res://run.gd") == null)
	check_complaint("res://run.gd")


func test_a_handler_can_free_its_crowd() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var hero: ThrongActor = ThrongActor.new()
	hero.unit = "units/archer"
	crowd.add_child(hero)
	hero.attack("attack_ranged", 0.1, 0.1)
	hero.hit.connect(func(_name: StringName, _time: float) -> void: remove_child(crowd))
	hero.hit.connect(func(_name: StringName, _time: float) -> void: crowd.queue_free())
	crowd.advance(1.0)
	await get_tree().process_frame
	await get_tree().process_frame
	check(not is_instance_valid(crowd))


func test_a_crowd_outlives_its_camera_and_a_hero_its_crowd() -> void:
	var crowd: ThrongCrowd = add_crowd()
	crowd.camera = Camera3D.new()
	crowd.camera.free()
	crowd.draw_now()
	check(crowd.camera == null)
	var hero: ThrongActor = ThrongActor.new()
	hero.crowd = crowd
	hero.unit = "units/archer"
	add_child(hero)
	crowd.free()
	await get_tree().process_frame
	check(hero.crowd == null and hero.get_id() == 0)
	hero.die()
	check_complaint("has no actor")
