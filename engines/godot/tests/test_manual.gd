extends Studio
## `.ci/godot` takes the first script and the shader from docs/godot.md, and gives them the art that they need.


func test_the_first_army_shows_also_with_the_manuals_shader() -> void:
	camera.queue_free()
	var script: GDScript = load("res://manual.gd")
	var scene: Node3D = script.new()
	add_child(scene)
	var crowd: ThrongCrowd = scene.get("crowd")
	await crowd.turn_ended
	crowd.steps_per_turn = 0
	crowd.interpolate = false
	var is_blue: Callable = func(pixel: Color) -> bool: return pixel.b > 2.0 * pixel.r + 0.05
	var plain: Image = await photograph("manual")
	var blue: int = count_pixels(plain, is_blue)
	check(blue > 1000 and crowd.get_draw_stats()["actors"] > 500, str(blue))
	crowd.material = ShaderMaterial.new()
	crowd.material.shader = load("res://manual.gdshader")
	check(difference(await photograph("manual_shader"), plain) > 2000, "their edges glow")
