class_name Studio
extends Suite
## A suite with a camera and a sun. It needs a display. The pictures are left in `.godot/`.

const SKY: Color = Color.MAGENTA

var camera: Camera3D = Camera3D.new()
var sun: DirectionalLight3D = DirectionalLight3D.new()


func _ready() -> void:
	camera.fov = 40.0
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = SKY
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.3, 0.3, 0.3)
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	add_child(camera)
	camera.look_at_from_position(Vector3(2.0, 2.2, 4.5), Vector3(0.0, 1.0, 0.0))
	sun.rotation_degrees = Vector3(-45.0, 70.0, 0.0)
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	sun.directional_shadow_max_distance = 12.0
	add_child(sun)


## Photographs a model under AnimationPlayer and under Throng, each lit and with its shadow.
func compare_with_godot(file: String, bank: String, clip: String, time: float) -> void:
	add_ground()
	var model: Node = add_model(file)
	var player: AnimationPlayer = model.find_child("AnimationPlayer")
	player.play(clip, 0.0, 0.0)
	player.seek(time, true)
	await photograph("godot")
	var expected: Image = await photograph(clip + "_godot")
	model.free()

	var crowd: ThrongCrowd = add_crowd(bank)
	crowd.mesh_error = 0.0
	crowd.play_clip(crowd.spawn(file.get_file()), clip, {"fade": 0})
	crowd.advance(time)
	var now: int = difference(await photograph(clip + "_throng"), expected)
	crowd.advance(0.05)
	var later: int = difference(await photograph("later"), expected)
	print("%s: %d pixels differ, and %d when it is 50 ms late" % [file.get_file(), now, later])
	check(now < 400 and later > 4000)


## Reads a glTF file without the editor's import, which would compress its textures and resample its clips.
func add_model(file: String) -> Node:
	var document: GLTFDocument = GLTFDocument.new()
	var state: GLTFState = GLTFState.new()
	document.append_from_buffer(FileAccess.get_file_as_bytes(file), "", state)
	var model: Node = document.generate_scene(state)
	add_child(model)
	return model


func add_ground() -> void:
	var ground: MeshInstance3D = MeshInstance3D.new()
	ground.mesh = PlaneMesh.new()
	ground.scale = Vector3.ONE * 8.0
	add_child(ground)
	sun.shadow_enabled = true


func photograph(label: String) -> Image:
	await RenderingServer.frame_post_draw
	var image: Image = get_viewport().get_texture().get_image()
	image.save_png("res://.godot/%s_%s.png" % [RenderingServer.get_current_rendering_method(), label])
	return image


func distance(a: Color, b: Color) -> float:
	return Vector3(a.r, a.g, a.b).distance_to(Vector3(b.r, b.g, b.b))


func count_pixels(image: Image, is_counted: Callable) -> int:
	var count: int = 0
	for y: int in image.get_height():
		for x: int in image.get_width():
			count += int(is_counted.call(image.get_pixel(x, y)))
	return count


## How many pixels differ visibly.
func difference(a: Image, b: Image) -> int:
	var count: int = 0
	for y: int in a.get_height():
		for x: int in a.get_width():
			count += int(distance(a.get_pixel(x, y), b.get_pixel(x, y)) > 0.05)
	return count
