extends SceneTree
## Times walking Knights under AnimationPlayer, under Throng's add-on, and on Throng's bare runtime. `run` starts it.
##
## A figure is the CPU time of a whole headless frame, in which all is made ready for upload and nothing is drawn. The
## time of an empty frame is taken off. The contestants take turns for some rounds, and each one's median counts.

const COUNTS: PackedInt32Array = [1000, 10000]
const ROUNDS: int = 5
const CLIP: String = "Walking_A"
const MESHES: PackedStringArray = ["Knight_*", "1H_Sword", "Round_Shield"]
## The add-on's default, under which all of these Knights are.
const TABLE_BELOW: float = 120.0

var _bank: ThrongBank
var _knight: PackedScene = PackedScene.new()
var _view: SubViewport = SubViewport.new()
var _camera: Camera3D = Camera3D.new()


func _initialize() -> void:
	await process_frame
	OS.low_processor_usage_mode_sleep_usec = 0
	_view.size = Vector2i(1920, 1080)
	_view.add_child(_camera)
	root.add_child(_view)
	_load_art()
	print("Milliseconds of CPU time for a frame, with Godot ", Engine.get_version_info()["string"])
	for count: int in COUNTS:
		await _compare(count)
	quit()


## Both get the same ten meshes, and Godot's Knight loses the nodes of the others.
func _load_art() -> void:
	var unit: String = 'model = "Knight.glb"\nmeshes = %s\nstates.idle = "%s"\n' % [MESHES, CLIP]
	FileAccess.open("res://Knight.unit.toml", FileAccess.WRITE).store_string(unit)
	_bank = ThrongBank.bake("res://Knight.unit.toml")
	FileAccess.open("res://Knight.throng", FileAccess.WRITE).store_buffer(_bank.data)
	var imported: PackedScene = load("res://Knight.glb")
	var model: Node = imported.instantiate()
	for mesh: Node in model.find_children("*", "MeshInstance3D"):
		if not Array(MESHES).any(func(pattern: String) -> bool: return mesh.name.match(pattern)):
			var holder: Node = mesh.get_parent()
			mesh.free()
			if holder is BoneAttachment3D and holder.get_child_count() == 0:
				holder.free()
	# Only the one clip is kept, since a player's memory grows with its library.
	var player: AnimationPlayer = model.get_node("AnimationPlayer")
	player.get_animation(CLIP).loop_mode = Animation.LOOP_LINEAR
	for clip: String in player.get_animation_list():
		if clip != CLIP:
			player.get_animation_library("").remove_animation(clip)
	model.scene_file_path = ""
	_knight.pack(model)
	model.free()


func _compare(count: int) -> void:
	var side: int = ceili(sqrt(count))
	var middle: Vector3 = Vector3(side, 0.0, side)
	_camera.look_at_from_position(middle + Vector3(0.0, 1.5, 2.0) * side, middle)
	var positions: PackedVector3Array = []
	for number: int in count:
		positions.append(2.0 * Vector3(number % side, 0.0, floorf(float(number) / side)))
	var players: Node3D = _add_players(positions)
	var crowds: Array[ThrongCrowd] = [_add_crowd(positions, 0.0), _add_crowd(positions, TABLE_BELOW)]
	var frames: int = roundi(600_000.0 / count)
	var times: Array[PackedFloat64Array] = [[], [], [], [], []]
	for round_number: int in ROUNDS:
		var empty: float = await _time(null, frames)
		times[0].append(await _time(players, ceili(frames / 10.0)) - empty)
		for tier: int in 2:
			times[1 + 2 * tier].append(await _time(crowds[tier], frames) - empty)
			times[2 + 2 * tier].append(_time_bare(count, frames, crowds[tier].pose_table_below))
	var medians: Array = times.map(_median)
	print("%d Knights\n  AnimationPlayer and Skeleton3D  %.2f" % [count, medians[0]])
	for tier: int in 2:
		var own: float = medians[1 + 2 * tier]
		var bare: float = medians[2 + 2 * tier]
		var label: String = ["each posed", "pose table"][tier]
		var line: String = "  Throng, %s              %.3f, %.0f times less; bare %.3f, so %.2f times that"
		print(line % [label, own, medians[0] / own, bare, own / bare])
		assert(crowds[tier].get_draw_stats()["actors"] == count, "the camera must see them all")
		crowds[tier].free()
	players.free()


func _add_players(positions: PackedVector3Array) -> Node3D:
	var army: Node3D = Node3D.new()
	army.process_mode = Node.PROCESS_MODE_DISABLED
	_view.add_child(army)
	for number: int in positions.size():
		var knight: Node3D = _knight.instantiate()
		knight.position = positions[number]
		army.add_child(knight)
		var player: AnimationPlayer = knight.get_node("AnimationPlayer")
		player.play(CLIP)
		player.seek(player.current_animation_length * number / positions.size())
	return army


func _add_crowd(positions: PackedVector3Array, table_below: float) -> ThrongCrowd:
	var crowd: ThrongCrowd = ThrongCrowd.new()
	crowd.process_mode = Node.PROCESS_MODE_DISABLED
	crowd.bank = _bank
	crowd.pose_table_below = table_below
	_view.add_child(crowd)
	var knights: PackedInt64Array = crowd.spawn_many("Knight", positions, 0)
	crowd.set_driver(knights, "clips", 0.0)
	for number: int in knights.size():
		var start: float = _bank.get_clip_length(CLIP) * number / knights.size()
		crowd.play_clip(knights[number], CLIP, {"fade": 0, "loop": true, "start": start})
	return crowd


## Lets one contestant run alone, after a few frames to warm up.
func _time(contestant: Node, frames: int) -> float:
	var crowd: ThrongCrowd = contestant as ThrongCrowd
	var start: float = 0.0
	if contestant:
		contestant.process_mode = Node.PROCESS_MODE_INHERIT
	for frame: int in range(-5, frames):
		if frame == 0:
			start = _cpu_milliseconds()
		await process_frame
		# A headless game draws no picture, so the crowd would not do this by itself.
		if crowd:
			crowd.draw_now()
	var spent: float = _cpu_milliseconds() - start
	if contestant:
		contestant.process_mode = Node.PROCESS_MODE_DISABLED
	return spent / frames


func _time_bare(count: int, frames: int, table_below: float) -> float:
	var bank: String = ProjectSettings.globalize_path("res://Knight.throng")
	var output: Array[String] = []
	OS.execute(OS.get_environment("THRONG_BARE"), [bank, count, frames, table_below], output)
	return float(output[0]) / 1000.0


## What all of this process's threads have used, as Linux counts it.
func _cpu_milliseconds() -> float:
	var nanoseconds: int = 0
	for thread: String in DirAccess.get_directories_at("/proc/self/task"):
		var counts: FileAccess = FileAccess.open("/proc/self/task/%s/schedstat" % thread, FileAccess.READ)
		nanoseconds += int(counts.get_line().get_slice(" ", 0))
	return nanoseconds / 1e6


func _median(times: PackedFloat64Array) -> float:
	times.sort()
	return times[times.size() >> 1]
