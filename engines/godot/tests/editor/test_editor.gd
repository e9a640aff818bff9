@tool
extends Suite
## These run in the editor, and change files as an artist would.

const UNIT: String = 'model = "%s"\nmeshes = ["Body", "%s"]\n[states]\nidle = "Idle"\n'


func test_a_saved_unit_file_is_baked_again_and_its_hero_changes() -> void:
	DirAccess.make_dir_absolute("res://live")
	DirAccess.copy_absolute("res://drill/footman.glb", "res://live/man.glb")
	await _save("res://live/man.unit.toml", UNIT % ["man.glb", "Sword"])
	var hero: ThrongActor = ThrongActor.new()
	hero.bank = load("res://live/man.unit.toml")
	hero.unit = "man"
	add_child(hero)
	var crowd: ThrongCrowd = hero.get_active_crowd()
	crowd.draw_now()
	check_equal(crowd.get_draw_stats()["models"], 2)
	await _save("res://live/man.unit.toml", UNIT % ["man.glb", "*Shield"])
	crowd.draw_now()
	check_equal(crowd.get_draw_stats()["models"], 3)

	await _save("res://live/man.unit.toml", (UNIT % ["man.glb", "Sword"]).replace("Idle", "Idel"))
	check("res://live/man.unit.toml:4: man.glb has no take `Idel`" in "".join(complaints.messages), "the fault's place")
	complaints.messages.clear()
	check("man.glb#Kite_Shield" in crowd.get_meshes(hero.get_id()), "the last good art stays")
	await _save("res://live/man.unit.toml", UNIT % ["man.glb", "Axe"])
	check("man.glb#Axe" in crowd.get_meshes(hero.get_id()))


func test_a_folder_is_baked_again_when_art_that_godot_ignores_changes() -> void:
	var bank: ThrongBank = load(ARMY)
	await _save("res://army/units/guard.unit.toml", 'base = "footman.unit.toml"\nwalk_speed = 1.25\n')
	check_equal(bank.get_unit_info("units/guard")["walk_speed"], 1.25)


func test_a_baked_bank_is_imported() -> void:
	var bank: ThrongBank = load("res://drill/recruit.unit.toml")
	FileAccess.open("res://baked.throng", FileAccess.WRITE).store_buffer(bank.data)
	await _import("res://baked.throng")
	var imported: ThrongBank = load("res://baked.throng")
	check_equal(imported.get_content_hash(), bank.get_content_hash())


## Godot has no help for an extension until it has cached its own, which an earlier start has done.
func test_each_class_has_help_for_all_that_it_offers() -> void:
	var scripts: ScriptEditor = EditorInterface.get_script_editor()
	for type: String in ["ThrongActor", "ThrongBank", "ThrongCrowd", "ThrongSocket"]:
		scripts.goto_help("class_name:" + type)
		var text: String = ""
		# The page is written in the background.
		while "Property Descriptions" not in text:
			await get_tree().create_timer(0.2).timeout
			var page: Node = scripts.find_children(type, "EditorHelp", true, false)[0]
			var label: RichTextLabel = page.find_children("*", "RichTextLabel", true, false)[0]
			text = label.get_parsed_text() if label.is_finished() else ""
		check("no description" not in text and "Throng" in text.get_slice("Description", 1), text)


func _save(path: String, text: String) -> void:
	# The editor tells a changed file by its time in whole seconds.
	await get_tree().create_timer(1.1).timeout
	write(path, text)
	await _import(ARMY if path.begins_with("res://army/") else path)


## Does what the editor does when its window gets the focus, and waits until it has imported that file.
func _import(path: String) -> void:
	var files: EditorFileSystem = EditorInterface.get_resource_filesystem()
	files.scan_sources()
	var imported: PackedStringArray = []
	while path not in imported:
		imported = await files.resources_reimported
	await get_tree().process_frame
