extends Suite

const DRILL: String = "res://drill/drill.bank.toml"


func test_one_call_places_thousands() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var positions: PackedVector3Array = []
	for number: int in 2000:
		positions.append(Vector3(number, 0, 0))
	var army: PackedInt64Array = crowd.spawn_many("units/swordsman", positions)
	check_equal(crowd.get_actor_positions(army), positions)
	positions.reverse()
	crowd.set_actor_transform(army, Transform3D().scaled(Vector3(2, 3, 4)))
	crowd.set_actor_position(army, positions)
	crowd.set_actor_heading(army, 0.5)
	var expected: Transform3D = Transform3D(Basis(Vector3.UP, 0.5) * Basis.from_scale(Vector3(2, 3, 4)), positions[7])
	check(crowd.get_actor_transform(army[7]).is_equal_approx(expected))
	crowd.despawn(army.slice(10))
	check(crowd.get_actor_count() == 10 and crowd.has_actor(army[9]) and not crowd.has_actor(army[10]))
	check_equal(crowd.get_actors(), army.slice(0, 10))


func test_units_take_their_states_and_variants() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var men: Array[int] = [crowd.spawn("units/footman", Transform3D(), 0, ["axe"]), crowd.spawn("units/footman")]
	crowd.walk(men, PackedFloat32Array([1.0, 4.0]))
	crowd.select(men[1], "spear", 7)
	crowd.advance(1.0)
	check_equal(clips_of(crowd, men[0]), ["units/footman.glb#Walk"])
	check_equal(clips_of(crowd, men[1]), ["units/footman.glb#Run"])
	check("units/footman.glb#Axe" in crowd.get_meshes(men[0]) and "units/footman.glb#Spear" in crowd.get_meshes(men[1]))
	crowd.idle(men[0])
	crowd.play_state(men[1], "death", {"once": true, "speed": 2, "fade": 0})
	crowd.advance(1.0)
	check_equal(clips_of(crowd, men[0]), ["units/footman.glb#Idle"])
	check_equal(crowd.get_event_times(ThrongCrowd.EVENT_END), PackedFloat64Array([1.75]))


func test_clips_play_with_their_options() -> void:
	var crowd: ThrongCrowd = add_crowd(DRILL)
	var man: int = crowd.spawn("footman.glb")
	var notes: Array[Array] = record(crowd.note)
	crowd.play_clip(man, "Walk", {"fade": 0, "rate": 0.5, "start": 0.125})
	crowd.advance(0.75)
	check_equal(notes, [[man, &"step", 0.25]])
	check(is_equal_approx(crowd.get_curve(man, "effort"), 4.0))
	crowd.set_clip_rate(man, 0.0)
	crowd.seek_clip(man, 0.75)
	crowd.play_clip(man, "Run", {"blend": true, "weight": 0.5})
	crowd.advance(1.0)
	check_equal(clips_of(crowd, man), ["footman.glb#Walk", "footman.glb#Run"])
	check_equal(crowd.get_clips(man)[0]["phase"], 0.75)
	crowd.stop_clips(man, {"clip": "Walk"})
	crowd.advance(1.0)
	check_equal(clips_of(crowd, man), ["footman.glb#Run"])
	crowd.attack(man, "Attack_Cut", 2.0, 0.3)
	crowd.advance(1.0)
	check_equal(crowd.get_event_times(ThrongCrowd.EVENT_HIT), PackedFloat64Array([3.05]))


func test_a_masked_overlay_moves_the_head_and_not_the_feet() -> void:
	var crowd: ThrongCrowd = add_crowd(DRILL)
	var men: PackedInt64Array = crowd.spawn_many("recruit", [Vector3.ZERO, Vector3.ZERO], 0)
	crowd.play_overlay(men[1], "Attack_Cut", {"mask": "spine"})
	crowd.advance(0.5)
	check_near(crowd.get_socket(men[1], "foot_L").origin, crowd.get_socket(men[0], "foot_L").origin)
	check(crowd.get_socket(men[1], "hand_R").origin.distance_to(crowd.get_socket(men[0], "hand_R").origin) > 0.1)
	crowd.stop_overlays(men[1])
	crowd.advance(0.5)
	check_equal(clips_of(crowd, men[1]), ["footman.glb#Idle"])


func test_a_graph_drives_a_unit() -> void:
	var crowd: ThrongCrowd = add_crowd(DRILL)
	var men: PackedInt64Array = [crowd.spawn("recruit"), crowd.spawn("patrol")]
	var states: Array[Array] = record(crowd.state_entered)
	crowd.set_driver(men[0], "patrol", 0.0)
	crowd.set_parameter(men, "Speed", PackedFloat32Array([3.0, 1.0]))
	crowd.set_parameter(men, "Rank", 3)
	crowd.set_parameter(men, "Wind", Vector3(1, 2, 3))
	crowd.advance(0.25)
	check_equal(crowd.get_clips(men[0])[1]["weight"], 0.75)
	var values: Array = ["Speed", "Rank", "Wind", "Strike"].map(
		func(key: String) -> Variant: return crowd.get_parameter(men[1], key)
	)
	check_equal(values, [1.0, 3, Vector3(1, 2, 3), false])
	crowd.set_parameter(men[0], "Strike", true)
	crowd.attack(men[0], "Striking", 1.0, 0.5)
	crowd.after(1.0).cancel_graph_attack(men[0])
	crowd.advance(3.0)
	check_equal(states.back(), [men[0], &"Striking", 0.25])
	check_equal(crowd.get_event_times(ThrongCrowd.EVENT_HIT), PackedFloat64Array([0.75]))


func test_a_tree_reports_a_flagged_nodes_notes() -> void:
	var crowd: ThrongCrowd = add_crowd(DRILL)
	var man: int = crowd.spawn("parade")
	var notes: Array[Array] = record(crowd.note)
	crowd.set_tree_node(man, "walk", {"knob_all": "body", "flagged": true, "rate": 0.5, "blend": 0})
	crowd.advance(1.0)
	check_equal(notes, [[man, &"step", 0.5]])
	crowd.attack(man, "attack_cut", 1.0, 0.5)
	crowd.advance(1.0)
	check_equal(crowd.get_event_times(ThrongCrowd.EVENT_HIT), PackedFloat64Array([1.5]))
	crowd.clear_tree_node(man, "body", 0.0)
	crowd.advance(1.0)
	check_equal(clips_of(crowd, man), [])


func test_root_motion_moves_those_that_ask_for_it() -> void:
	var crowd: ThrongCrowd = add_crowd(DRILL)
	var carts: PackedInt64Array = crowd.spawn_many("cart.bvh", [Vector3.ZERO, Vector3.ZERO])
	crowd.play_clip(carts, "Roll", {"fade": 0})
	crowd.set_actor_heading(carts, PI / 2.0)
	crowd.set_root_motion_enabled(carts, PackedByteArray([1, 0]))
	for turn: int in 3:
		crowd.advance(0.5)
	check_near(crowd.get_root_motion(carts[1]).origin, Vector3(0, 0, 1))
	check_near(crowd.get_actor_transform(carts[0]).origin, Vector3(3, 0, 0))
	check_near(crowd.get_actor_transform(carts[1]).origin, Vector3.ZERO)


func test_an_aim_is_in_the_crowds_space() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var archer: int = crowd.spawn("units/archer", Transform3D(Basis(Vector3.UP, PI / 2.0), Vector3(5, 0, 0)))
	crowd.aim_at(archer, "chest", Vector3(15, 0, -10))
	crowd.aim(archer, "head", Vector2(80, 60), {"speed": 100, "pitch_within": Vector2(-5, 5)})
	crowd.advance(0.2)
	check_equal(crowd.get_aim(archer, "chest").round(), Vector2(45, 0))
	check_equal(crowd.get_aim(archer, "head").round(), Vector2(20, 5))


func test_props_and_attached_actors_sit_on_sockets() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var men: PackedInt64Array = crowd.spawn_many("units/swordsman", [Vector3(5, 0, 0), Vector3(-50, 0, 0)], 0)
	crowd.attach(men[1], men[0], "", Transform3D().translated(Vector3.UP))
	crowd.add_prop(men[0], "axe.glb#axe", "weapon_R")
	crowd.set_part_visible(men[0], "sword.glb#sword", false)
	crowd.advance(0.1)
	check_near(crowd.get_socket(men[1], "head").origin, crowd.get_socket(men[0], "head").origin + Vector3.UP)
	check("axe.glb#axe" in crowd.get_meshes(men[0]) and "sword.glb#sword" not in crowd.get_meshes(men[0]))
	crowd.detach(men[1])
	crowd.remove_prop(men[0], "axe.glb#axe", "weapon_R")
	crowd.advance(0.1)
	check(crowd.get_socket(men[1], "head").origin.x < -49.0 and "axe.glb#axe" not in crowd.get_meshes(men[0]))
