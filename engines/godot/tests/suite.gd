@tool
class_name Suite
extends Node3D
## Each method of a suite whose name starts with `test_` runs in a new node. It fails if a check does, or if Godot
## prints an error or a warning that the test has not expected.


class Complaints:
	extends Logger
	var messages: PackedStringArray = []

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_editor_notify: bool,
		_error_type: int,
		_script_backtraces: Array[ScriptBacktrace]
	) -> void:
		messages.append(code + rationale)


const ARMY: String = "res://army.bank.toml"

var complaints: Complaints = Complaints.new()
var _checks: int = 0


## Returns the exit status.
static func run_all(parent: Node) -> int:
	var count: int = 0
	var failures: int = 0
	for file: String in OS.get_cmdline_user_args():
		var script: GDScript = load("res://%s.gd" % file)
		if script == null or not script.can_instantiate():
			return 1
		for method: Dictionary in script.get_script_method_list():
			var test: String = method["name"]
			if test.begins_with("test_"):
				var suite: Suite = script.new()
				var has_passed: bool = await suite.run(parent, test)
				print("%s %s: %s" % ["ok    " if has_passed else "FAILED", file, test])
				count += 1
				failures += int(not has_passed)
				suite.free()
	print("%d tests, %d failed" % [count, failures])
	return int(failures > 0 or count == 0)


func run(parent: Node, test: String) -> bool:
	OS.add_logger(complaints)
	parent.add_child(self)
	await call(test)
	# The test may have gone on from a signal of a node that is about to be freed.
	await get_tree().process_frame
	parent.remove_child(self)
	OS.remove_logger(complaints)
	return complaints.messages.is_empty() and _checks > 0


func check(is_true: bool, what: String = "") -> void:
	_checks += 1
	if not is_true:
		push_error("check failed: " + what)


func check_equal(found: Variant, expected: Variant) -> void:
	check(typeof(found) == typeof(expected) and found == expected, "%s is not %s" % [found, expected])


func check_near(found: Vector3, expected: Vector3, within: float = 0.001) -> void:
	check(found.distance_to(expected) <= within, "%s is not near %s" % [found, expected])


## Checks that Godot has just printed a message with this text, and forgives it.
func check_complaint(text: String) -> void:
	var last: int = complaints.messages.size() - 1
	var is_there: bool = last >= 0 and text in complaints.messages[last]
	if is_there:
		complaints.messages.remove_at(last)
	check(is_there, "no message has `%s`" % text)


## A crowd that plays a turn only when it is told to.
func add_crowd(bank: String = ARMY) -> ThrongCrowd:
	var crowd: ThrongCrowd = ThrongCrowd.new()
	crowd.bank = load(bank)
	crowd.steps_per_turn = 0
	crowd.interpolate = false
	add_child(crowd)
	return crowd


## Gives a list that gains the arguments of a crowd's signal whenever that is emitted.
func record(source: Signal) -> Array[Array]:
	var heard: Array[Array] = []
	source.connect(func(actor: int, label: StringName, time: float) -> void: heard.append([actor, label, time]))
	return heard


func clips_of(crowd: ThrongCrowd, actor: int) -> Array:
	return crowd.get_clips(actor).map(func(layer: Dictionary) -> String: return layer["clip"])


func write(path: String, text: String) -> void:
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	FileAccess.open(path, FileAccess.WRITE).store_string(text)
