@tool
extends EditorPlugin


func _ready() -> void:
	if OS.get_cmdline_user_args().is_empty():
		return
	await EditorInterface.get_resource_filesystem().filesystem_changed
	await get_tree().process_frame
	get_tree().quit(await Suite.run_all(self))
