extends Suite


func test_a_hero_stands_where_its_node_is_and_hears_only_its_own_hits() -> void:
	var crowd: ThrongCrowd = add_crowd()
	crowd.position = Vector3(100, 0, 0)
	var hero: ThrongActor = ThrongActor.new()
	hero.crowd = crowd
	hero.unit = "units/footman"
	hero.variants = ["axe"]
	hero.position = Vector3(0, 0, 5)
	add_child(hero)
	var hits: Array[float] = []
	hero.hit.connect(func(_name: StringName, time: float) -> void: hits.append(time))
	hero.attack("attack_melee", 1.0, 0.4)
	crowd.attack(crowd.spawn("units/archer"), "attack_ranged", 1.0, 0.5)
	crowd.advance(2.0)
	check_equal(hits, [0.4, 1.4])
	check_near(crowd.get_actor_transform(hero.get_id()).origin, Vector3(-100, 0, 5))
	check("units/footman.glb#Axe" in crowd.get_meshes(hero.get_id()))
	hero.free()
	check_equal(crowd.get_actor_count(), 1)


func test_a_hero_with_no_crowd_makes_its_own_and_a_node_follows_its_hand() -> void:
	var hero: ThrongActor = ThrongActor.new()
	hero.bank = load(ARMY)
	hero.unit = "units/swordsman"
	hero.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(3, 0, 0))
	var hand: ThrongSocket = ThrongSocket.new()
	hand.socket = "weapon_R"
	hero.add_child(hand)
	add_child(hero)
	hero.walk(1.5)
	var crowd: ThrongCrowd = hero.get_active_crowd()
	crowd.interpolate = false
	await get_tree().create_timer(0.3).timeout
	check(hand.global_transform.is_equal_approx(crowd.get_socket(hero.get_id(), "weapon_R")))
	check(hand.position.y > 0.5 and clips_of(crowd, hero.get_id()) == ["swordsman.glb#Walk"])
	hand.socket = "tail_fin"
	await get_tree().create_timer(0.1).timeout
	check_complaint("tail_fin")


func test_a_hero_waits_for_its_crowds_bank() -> void:
	var crowd: ThrongCrowd = ThrongCrowd.new()
	var hero: ThrongActor = ThrongActor.new()
	hero.unit = "units/rider"
	crowd.add_child(hero)
	add_child(crowd)
	hero.die()
	check_complaint("has no actor")
	crowd.bank = load(ARMY)
	check(crowd.has_actor(hero.get_id()) and hero.get_active_crowd() == crowd)
	hero.unit = "units/ridr"
	await get_tree().create_timer(0.05).timeout
	check_complaint("the nearest is `units/rider`")
	check_equal(crowd.get_actor_count(), 0)


func test_drawing_does_not_change_where_a_heros_sockets_are() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var hero: ThrongActor = ThrongActor.new()
	hero.unit = "units/archer"
	crowd.add_child(hero)
	crowd.advance(0.2)
	var head: Transform3D = crowd.get_socket(hero.get_id(), "head")
	hero.position.x = 9
	# With no camera, as in a split screen, a crowd that is not culled is drawn all the same.
	crowd.culling = false
	crowd.draw_now()
	check_equal(crowd.get_draw_stats()["actors"], 1)
	check_equal(crowd.get_socket(hero.get_id(), "head"), head)
