extends SceneTree
## Is copied into the demo, and lets its battle run until soldiers have fallen.


func _initialize() -> void:
	change_scene_to_file("res://battle.tscn")
	await create_timer(20.0).timeout
	var crowd: ThrongCrowd = current_scene.get_node("Crowd")
	var fallen: int = 0
	for soldier: int in crowd.get_actors():
		fallen += int("Death" in str(crowd.get_clips(soldier)))
	if fallen > 10:
		print("%d of %d have fallen" % [fallen, crowd.get_actor_count()])
	# A new count musters new armies.
	var count: SpinBox = current_scene.get_node("Count")
	count.value = 20
	await create_timer(1.0).timeout
	quit(int(crowd.get_actor_count() != 21))
