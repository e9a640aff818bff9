extends Studio
## This needs the Knight of the sample data, in `knight/`.


func test_the_knight_matches_godots_own() -> void:
	await compare_with_godot("res://knight/Knight.glb", "res://knight/knight.bank.toml", "1H_Melee_Attack_Chop", 0.5)
