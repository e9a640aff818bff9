extends Studio


func test_the_footman_matches_godots_own() -> void:
	await compare_with_godot("res://drill/footman.glb", "res://drill/drill.bank.toml", "Attack_Cut", 0.4)


func test_each_instance_has_its_teams_exact_color_in_a_users_shader() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var men: PackedInt64Array = crowd.spawn_many("units/swordsman", [Vector3(-0.8, 0, 0), Vector3(0.8, 0, 0)], 0)
	var colors: PackedColorArray = [Color8(49, 129, 251), Color8(201, 77, 60)]
	crowd.set_actor_color(men, colors)
	crowd.advance(0.1)
	var plain: Image = await photograph("teams")
	check(count_pixels(plain, func(pixel: Color) -> bool: return pixel.b > 2.0 * pixel.r + 0.1) > 200, "one wears blue")
	check(count_pixels(plain, func(pixel: Color) -> bool: return pixel.r > 2.0 * pixel.b + 0.1) > 200, "one wears red")
	crowd.material = ShaderMaterial.new()
	crowd.material.shader = load("res://team.gdshader")
	var flat: Image = await photograph("flat")
	for color: Color in colors:
		check(count_pixels(flat, func(pixel: Color) -> bool: return distance(pixel, color) < 0.01) > 2000, str(color))
	crowd.material.set_shader_parameter("brightness", 0.0)
	check(count_pixels(await photograph("dark"), func(pixel: Color) -> bool: return pixel.v < 0.01) > 4000)


func test_an_actor_out_of_view_casts_its_shadow_into_it() -> void:
	add_ground()
	camera.look_at_from_position(Vector3(0.0, 4.0, 0.0), Vector3.ZERO, Vector3.FORWARD)
	sun.rotation_degrees = Vector3(-15.0, 90.0, 0.0)
	var crowd: ThrongCrowd = add_crowd()
	var empty: Image = await photograph("ground")
	crowd.spawn_many("units/swordsman", [Vector3(4.0, 0.0, 0.0), Vector3(40.0, 0.0, 0.0)])
	crowd.advance(0.1)
	check(difference(await photograph("shadow"), empty) > 2000)
	check_equal(crowd.get_draw_stats()["actors"], 1)
	crowd.cast_shadows = false
	check_equal(difference(await photograph("no_shadow"), empty), 0)
	crowd.culling = false
	await photograph("no_culling")
	check_equal(crowd.get_draw_stats()["actors"], 2)


func test_a_far_army_has_coarse_meshes_and_table_poses_and_looks_the_same() -> void:
	var crowd: ThrongCrowd = add_crowd()
	var positions: PackedVector3Array = []
	for number: int in 400:
		positions.append(Vector3(number % 20 - 10.0, 0.0, number / -20.0) * 1.5)
	var army: PackedInt64Array = crowd.spawn_many("units/spearman", positions)
	crowd.walk(army, range(400).map(func(number: int) -> float: return 1.0 + number % 4))
	camera.look_at_from_position(Vector3(0.0, 14.0, 16.0), Vector3(0.0, 0.0, -10.0))
	# The palettes grow and change for some frames.
	for turn: int in 3:
		crowd.advance(0.3)
		await RenderingServer.frame_post_draw
	var far: Image = await photograph("far")
	var stats: Dictionary = crowd.get_draw_stats()
	crowd.pose_table_below = 0.0
	var posed: Image = await photograph("posed")
	var covered: int = count_pixels(posed, func(pixel: Color) -> bool: return pixel != SKY)
	check(covered > 10000 and difference(far, posed) < covered / 5.0, "%d of %d" % [difference(far, posed), covered])
	check(stats["pose_table_bytes"] > 0 and stats["draw_calls"] < 30, str(stats))
	for turn: int in 3:
		crowd.advance(0.1)
		posed = await photograph("posed")
	# A crowd that enters the tree uploads all of its palettes, and not just the pages that have changed.
	remove_child(crowd)
	add_child(crowd)
	check(difference(await photograph("afresh"), posed) < 20)
	crowd.mesh_error = 0.0
	await photograph("fine")
	check(crowd.get_draw_stats()["triangles"] > 1.5 * stats["triangles"])


func test_what_is_hidden_or_gone_is_not_drawn() -> void:
	var empty: Image = await photograph("empty")
	var crowd: ThrongCrowd = add_crowd()
	var man: int = crowd.spawn("units/footman")
	crowd.attach(crowd.spawn("props/arrow.xml"), man, "head")
	crowd.advance(0.1)
	var shown: Image = await photograph("shown")
	check(difference(shown, empty) > 3000)
	for change: Callable in [crowd.set_visible, func(is_on: bool) -> void: crowd.set_actor_visible(man, is_on)]:
		change.call(false)
		check_equal(difference(await photograph("hidden"), empty), 0)
		change.call(true)
		check_equal(difference(await photograph("shown"), shown), 0)
	# The crowd's node and the actor move by opposite steps.
	crowd.position = Vector3(64.0, 0.0, 0.0)
	crowd.set_actor_position(man, -crowd.position)
	crowd.advance(0.0)
	check(difference(await photograph("moved"), shown) < 30)
	crowd.despawn(crowd.get_actors())
	crowd.advance(0.1)
	check_equal(difference(await photograph("gone"), empty), 0)
