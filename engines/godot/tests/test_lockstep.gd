extends Suite


func test_a_battle_has_the_hash_and_the_events_that_it_has_in_rust() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var lines: PackedStringArray = _fight(crowd, _muster(crowd), 0, 40)
	lines.insert(0, str(crowd.get_lockstep_hash()))
	var path: String = ProjectSettings.globalize_path("res://.godot/army.throng")
	FileAccess.open(path, FileAccess.WRITE).store_buffer(crowd.bank.data)
	var output: Array[String] = []
	check_equal(OS.execute(OS.get_environment("THRONG_BATTLE"), [path], output), 0)
	check(lines.size() > 500 and lines == output[0].strip_edges().split("\n"), "examples/battle.rs has other events")


func test_a_saved_game_goes_on_as_the_first_did() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var armies: Array[PackedInt64Array] = _muster(crowd)
	_fight(crowd, armies, 0, 13)
	crowd.set_actor_color(armies[0], Color.RED)
	crowd.set_actor_visible(armies[1], false)
	crowd.set_actor_position(armies[1][3], Vector3(1, 2, 3))
	var loaded: ThrongCrowd = add_crowd()
	var saved: Dictionary = bytes_to_var(var_to_bytes(crowd.snapshot()))
	check(loaded.restore(saved))
	check_equal(loaded.get_actor_transform(armies[1][3]).origin, Vector3(1, 2, 3))
	check_equal(_fight(loaded, armies, 13, 40), _fight(crowd, armies, 13, 40))
	check_equal(loaded.get_lockstep_hash(), crowd.get_lockstep_hash())
	check(loaded.snapshot() == crowd.snapshot() and loaded.snapshot() != saved)


func test_a_rollback_repeats_a_launch_in_mid_stride_and_a_teleport() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var archers: PackedInt64Array = crowd.spawn_many("units/archer", [Vector3.ZERO, Vector3.ZERO], 0)
	crowd.attack(archers, "attack_ranged", 1.0, 0.3)
	crowd.advance(0.2)
	crowd.set_actor_position(archers, Vector3(8, 0, 0))
	crowd.teleport(archers[1])
	var saved: Dictionary = crowd.snapshot()
	for attempt: int in 2:
		crowd.advance(0.2)
		var glider: Vector3 = crowd.get_launch_point(archers[0], 0.3).origin
		check_near(crowd.get_launch_point(archers[1], 0.3).origin - glider, Vector3(4, 0, 0))
		check(crowd.restore(saved))


func test_actors_keep_their_ids_and_hit_times_over_a_reload() -> void:
	var file: String = "res://.godot/reload/man.unit.toml"
	var text: String = FileAccess.get_file_as_string("res://drill/recruit.unit.toml")
	write(file, text)
	DirAccess.copy_absolute("res://drill/footman.glb", "res://.godot/reload/footman.glb")
	var crowd: ThrongCrowd = add_crowd()
	crowd.bank = ThrongBank.bake(file, {"levels": 0}).joined(crowd.bank)
	var man: int = crowd.spawn("man", Transform3D().translated(Vector3.ONE))
	var archer: int = crowd.spawn("units/archer")
	crowd.attack(man, "attack_melee", 1.0, 0.7)
	crowd.advance(1.0)
	write(file, text.replace("Sword", "Axe").replace("0.5", "0.3"))
	crowd.bank.data = ThrongBank.bake(file, {"levels": 0}).data
	crowd.advance(1.0)
	check_complaint("lacks the art of 1 actors")
	check("footman.glb#Axe" in crowd.get_meshes(man) and not crowd.has_actor(archer))
	check_equal(crowd.get_event_times(ThrongCrowd.EVENT_HIT), PackedFloat64Array([1.7]))
	check_equal(crowd.get_actor_transform(man).origin, Vector3.ONE)


func test_a_bank_loads_in_the_background_and_tells_what_it_has() -> void:
	ResourceLoader.load_threaded_request("res://drill/recruit.unit.toml")
	var bank: ThrongBank = ResourceLoader.load_threaded_get("res://drill/recruit.unit.toml")
	check_equal(bank.get_unit_names(), PackedStringArray(["recruit"]))
	check_equal(bank.get_state_names("recruit"), PackedStringArray(["attack_melee", "idle"]))
	check_equal(bank.get_unit_info("recruit")["attacks"], {"attack_melee": {"repeat": 0.9, "first_hit": 0.45}})
	check("footman.glb#Idle" in bank.get_clip_names() and bank.get_clip_length("Idle") == 4.0)
	check("kite" in add_crowd().bank.get_variant_names("units/footman"))


func _muster(crowd: ThrongCrowd) -> Array[PackedInt64Array]:
	var rank: PackedVector3Array = []
	rank.resize(20)
	return [crowd.spawn_many("units/archer", rank, 1), crowd.spawn_many("units/footman", rank, 101)]


## Plays some turns of the battle of `examples/battle.rs`, and gives their events as that prints them.
func _fight(crowd: ThrongCrowd, armies: Array[PackedInt64Array], from: int, to: int) -> PackedStringArray:
	var archers: PackedInt64Array = armies[0]
	var footmen: PackedInt64Array = armies[1]
	var lines: PackedStringArray = []
	for turn: int in range(from, to):
		match turn:
			0:
				crowd.attack(archers, "attack_ranged", 1, range(20).map(func(n: int) -> float: return 0.6 + 0.007 * n))
				crowd.walk(footmen, range(20).map(func(n: int) -> float: return 1.0 + n / 4.0))
			5:
				crowd.select(footmen, "spear")
				crowd.attack(footmen, "attack_melee", 0.85, 0.4)
				crowd.aim(archers, "chest", Vector2(30, 10), {"speed": 90})
			12:
				crowd.play_overlay(archers, "archer.glb#Death", {"weight": 0.5, "fade": 0.05, "fade_out": 0.1})
				crowd.set_time_scale(footmen, 0)
				crowd.after(0.73).set_time_scale(footmen, 1)
			25:
				crowd.die(archers.slice(0, 10))
			36:
				crowd.despawn(archers.slice(0, 5))
		crowd.advance(0.2)
		var times: PackedFloat64Array = crowd.get_event_times()
		for number: int in times.size():
			var kind: String = ["event", "load", "sound", "note", "end"][crowd.get_event_kinds()[number]]
			lines.append("%d %d %s" % [roundi(times[number] * 1e6), crowd.get_event_actors()[number], kind])
	return lines
