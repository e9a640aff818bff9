extends Node3D
## Two armies charge, and each soldier fights the one whom he meets. Archers shoot from behind.

const MELEE: PackedStringArray = ["units/swordsman", "units/spearman", "units/footman", "units/rider"]
const COLORS: PackedColorArray = [Color(0.2, 0.4, 0.95), Color(0.9, 0.15, 0.12)]
const SPEED: float = 4.0

## How many soldiers there are in all. `godot -- 10000` sets it too.
@export var count: int = 1000

# For each army, those who charge and the places where they will fight.
var _chargers: Array[PackedInt64Array] = []
var _goals: Array[PackedVector3Array] = []
# How far they have still to run.
var _distance: float = 0.0
var _opponents: Dictionary[int, int] = {}
var _health: Dictionary[int, int] = {}

@onready var _crowd: ThrongCrowd = $Crowd
@onready var _general: ThrongActor = $Crowd/General
@onready var _camera: Camera3D = $Camera
@onready var _count_box: SpinBox = $Count
@onready var _status: Label = $Status


func _ready() -> void:
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	_count_box.value = int(arguments[0]) if arguments else count
	_count_box.value_changed.connect(_muster)
	_crowd.turn_ended.connect(_deal_damage)
	_muster(_count_box.value)


func _physics_process(delta: float) -> void:
	if _distance <= 0.0:
		return
	_distance -= SPEED * delta
	for army: int in 2:
		# One multiplication and one call move a whole army.
		var behind: Transform3D = Transform3D(Basis(), Vector3(0.0, 0.0, _distance * (2 * army - 1)))
		_crowd.set_actor_position(_chargers[army], behind * _goals[army])
		if _distance <= 0.0:
			_attack(_chargers[army], "attack_melee", 1.2)


func _process(_delta: float) -> void:
	_status.text = "%d standing, %d frames a second" % [_health.size(), Engine.get_frames_per_second()]


func _muster(soldiers: float) -> void:
	_crowd.despawn(Array(_crowd.get_actors()).filter(func(id: int) -> bool: return id != _general.get_id()))
	_health.clear()
	var pairs: int = int(soldiers * 0.4)
	var files: int = ceili(sqrt(pairs * 3.0)) + 1
	var depth: float = 4.5 * pairs / files
	_distance = depth / 2.0 + 8.0
	_chargers = [PackedInt64Array(), PackedInt64Array()]
	_goals = [PackedVector3Array(), PackedVector3Array()]
	for pair: int in pairs:
		var spot: Vector3 = Vector3(1.8 * (pair % files) + randf(), 0.0, depth * (float(pair) / pairs - 0.5) + randf())
		for army: int in 2:
			_goals[army].append(spot + Vector3(0.0, 0.0, 1.8 * army - 0.9))
			_chargers[army].append(_crowd.spawn(MELEE[randi() % MELEE.size()], Transform3D(), randi()))
			_health[_chargers[army][pair]] = randi_range(6, 30)
		for army: int in 2:
			_opponents[_chargers[army][pair]] = _chargers[1 - army][pair]
	for army: int in 2:
		var line: PackedVector3Array = []
		for archer: int in int(soldiers / 2.0) - pairs:
			var back: float = depth + 14.0 + 2.0 * archer / files
			line.append(Vector3(1.8 * (archer % files), 0.0, back * (2 * army - 1)))
		var archers: PackedInt64Array = _crowd.spawn_many("units/archer", line)
		for archer: int in archers:
			_health[archer] = 1
			_opponents[archer] = _chargers[1 - army][randi() % pairs]
		_crowd.set_actor_color(_chargers[army] + archers, COLORS[army])
		_crowd.set_actor_heading(_chargers[army] + archers, PI * army)
		_crowd.walk(_chargers[army], SPEED)
		_attack(archers, "attack_ranged", 3.0)
	_general.position = Vector3(-3.0, 0.0, -2.0)
	_camera.look_at_from_position(
		Vector3(-16.0, 9.0 + depth / 6.0, -depth / 2.0 - 8.0), Vector3(0.35 * files, 0.0, 0.0)
	)


func _attack(soldiers: PackedInt64Array, state: String, repeat: float) -> void:
	var first_hits: Array = Array(soldiers).map(func(_id: int) -> float: return randf_range(0.4, 0.4 + repeat))
	_crowd.attack(soldiers, state, repeat, first_hits)


func _deal_damage() -> void:
	for soldier: int in _crowd.get_event_actors(ThrongCrowd.EVENT_HIT):
		var victim: int = _opponents[soldier]
		if not _health.has(soldier):
			continue
		if not _health.has(victim):
			_crowd.idle(soldier)
		elif _distance <= 0.0:
			_health[victim] -= 1
			if _health[victim] == 0:
				_health.erase(victim)
				_crowd.die(victim)
