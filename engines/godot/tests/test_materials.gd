extends Studio
## The art here is a ball for each kind of material, in a glTF file that Godot writes.

const FILE: String = "res://.godot/balls/balls.glb"
const KINDS: PackedStringArray = ["color", "normal", "metal", "glow", "mask", "blend", "unlit", "tiled", "occlusion"]


func test_each_kind_of_material_looks_as_godots_own_does() -> void:
	camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	camera.size = 3.0
	camera.look_at_from_position(Vector3(1.0, -1.0, 5.0), Vector3(1.0, -1.0, 0.0))
	sun.rotation_degrees = Vector3(-30.0, 30.0, 0.0)
	_write_balls(FILE, KINDS)
	var model: Node = add_model(FILE)
	await photograph("godot")
	var expected: Image = await photograph("balls_godot")
	model.free()

	var crowd: ThrongCrowd = add_crowd()
	crowd.bank = ThrongBank.bake(FILE, {"levels": 0})
	for kind: String in KINDS:
		crowd.spawn("balls.glb#" + kind)
	crowd.advance(0.0)
	var found: Image = await photograph("balls_throng")
	var side: int = floori(found.get_width() / 3.0)
	for kind: String in KINDS:
		var cell: Rect2i = Rect2i(int(_place(kind).x) * side, int(-_place(kind).y) * side, side, side)
		var covered: int = count_pixels(expected.get_region(cell), func(pixel: Color) -> bool: return pixel != SKY)
		var unlike: int = difference(found.get_region(cell), expected.get_region(cell))
		check(covered > 3000 and unlike < 200, "%s: %d of %d pixels differ" % [kind, unlike, covered])


func test_a_mods_skin_takes_the_teams_color_where_its_alpha_is_low() -> void:
	var mod: String = "res://.godot/mod/"
	var looks: String = "<mesh>ball.glb</mesh><textures><texture name='baseTex' file='skin.png'/></textures>"
	var actor: String = "<actor><group><variant>%s</variant></group><material>player.xml</material></actor>"
	write(mod + "art/actors/ball.xml", actor % looks)
	write(
		mod + "simulation/templates/units/ball.xml",
		"<Entity><VisualActor><Actor>ball.xml</Actor></VisualActor></Entity>"
	)
	DirAccess.make_dir_recursive_absolute(mod + "art/textures/skins")
	_stripes(Color.GREEN, Color.TRANSPARENT).get_image().save_png(mod + "art/textures/skins/skin.png")
	_write_balls(mod + "art/meshes/ball.glb", ["color"])
	var crowd: ThrongCrowd = add_crowd()
	crowd.bank = ThrongBank.bake(mod)
	crowd.set_actor_color(crowd.spawn("units/ball", Transform3D().translated(Vector3.UP)), Color.RED)
	crowd.advance(0.0)
	var is_green: Callable = func(pixel: Color) -> bool: return pixel.g > 2.0 * pixel.r + 0.1
	var is_red: Callable = func(pixel: Color) -> bool: return pixel.r > pixel.g + pixel.b + 0.05
	var striped: Image = await photograph("skin")
	check(count_pixels(striped, is_green) > 1000 and count_pixels(striped, is_red) > 1000)
	crowd.team_tint = 1.0
	check_equal(count_pixels(await photograph("tinted"), is_green), 0)


func _place(kind: String) -> Vector3:
	return Vector3(KINDS.find(kind) % 3, -floorf(KINDS.find(kind) / 3.0), 0.0)


func _write_balls(file: String, kinds: PackedStringArray) -> void:
	var balls: Node3D = Node3D.new()
	for kind: String in kinds:
		var sphere: SphereMesh = SphereMesh.new()
		sphere.material = _material(kind)
		var ball: MeshInstance3D = MeshInstance3D.new()
		ball.name = kind
		ball.mesh = sphere
		ball.position = _place(kind)
		balls.add_child(ball)
	var document: GLTFDocument = GLTFDocument.new()
	var state: GLTFState = GLTFState.new()
	document.append_from_scene(balls, state)
	DirAccess.make_dir_recursive_absolute(file.get_base_dir())
	document.write_to_filesystem(state, file)
	balls.free()


func _material(kind: String) -> StandardMaterial3D:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = Color(0.4, 0.7, 0.5)
	match kind:
		"normal":
			material.normal_enabled = true
			material.normal_texture = _stripes(Color(0.8, 0.3, 0.85), Color(0.3, 0.8, 0.85))
		"metal":
			material.metallic = 0.8
			material.metallic_texture = _stripes(Color.BLACK, Color.WHITE)
			material.roughness_texture = _stripes(Color.WHITE, Color(0.4, 0.4, 0.4))
		"glow":
			material.emission_enabled = true
			material.emission = Color(0.8, 0.4, 0.1)
		"mask":
			material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR
			material.cull_mode = BaseMaterial3D.CULL_DISABLED
			material.albedo_texture = _stripes(Color.WHITE, Color.TRANSPARENT)
		"blend":
			material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
			material.albedo_color.a = 0.5
		"unlit":
			material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
		"tiled":
			material.albedo_texture = _stripes(Color.ORANGE, Color.WHITE)
			material.uv1_scale = Vector3(2.0, 1.0, 1.0)
		"occlusion":
			material.ao_enabled = true
			material.ao_texture = _stripes(Color.BLACK, Color.WHITE)
	return material


func _stripes(first: Color, second: Color) -> ImageTexture:
	var image: Image = Image.create(64, 64, false, Image.FORMAT_RGBA8)
	for stripe: int in 8:
		image.fill_rect(Rect2i(8 * stripe, 0, 8, 64), first if stripe % 2 == 0 else second)
	return ImageTexture.create_from_image(image)
