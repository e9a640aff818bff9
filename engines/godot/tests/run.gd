extends SceneTree
## Runs the suites that are named after `--`, as in `godot --headless -s run.gd -- test_units`.


func _initialize() -> void:
	await process_frame
	quit(await Suite.run_all(root))
