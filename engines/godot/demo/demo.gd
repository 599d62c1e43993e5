extends Node3D
## Steers the character with the keys or a gamepad, and leaves a mark at each footfall.

const Player := preload("../addons/motion_graph/motion_graph_player.gd")

const GRAPH := "res://demo/graph.glb"
const BRISK := 1.2  # times the slowest and the fastest of the character's own paces
const CAMERA_EASE := 4.0  # per second
const MARK_SECONDS := 3.0
# Each action's keys, and its gamepad button or its stick's axis and sign.
const CONTROLS := {
	left = [KEY_A, KEY_LEFT, JOY_AXIS_LEFT_X, -1.0],
	right = [KEY_D, KEY_RIGHT, JOY_AXIS_LEFT_X, 1.0],
	away = [KEY_W, KEY_UP, JOY_AXIS_LEFT_Y, -1.0],
	near = [KEY_S, KEY_DOWN, JOY_AXIS_LEFT_Y, 1.0],
	run = [KEY_SHIFT, KEY_SPACE, JOY_BUTTON_A, 0.0],
	wave = [KEY_E, KEY_ENTER, JOY_BUTTON_B, 0.0],
}

@onready var _body: CharacterBody3D = $Body
@onready var _player: Player = $Body/Player
@onready var _camera_mount: Node3D = $CameraMount


func _ready() -> void:
	for action: String in CONTROLS:
		_add_action(action, CONTROLS[action])
	if _player.open(GRAPH) != OK:
		$Help.text = "There is no graph to play at %s.\nRun: python3 scripts/godot_demo.py" % GRAPH
		set_physics_process(false)
	_player.footfall.connect(_mark)


func _physics_process(delta: float) -> void:
	var stick := Input.get_vector("left", "right", "away", "near")
	var speed := BRISK * _player.paces[-1 if Input.is_action_pressed("run") else 0]
	_player.wanted_velocity = Vector3(stick.x, 0.0, stick.y) * speed
	_player.tags = "wave" if Input.is_action_pressed("wave") else ""
	if not _body.is_on_floor():
		_body.velocity += _body.get_gravity() * delta
	var easing := 1.0 - exp(-CAMERA_EASE * delta)
	_camera_mount.position = _camera_mount.position.lerp(_body.position, easing)


func _add_action(action: String, controls: Array) -> void:
	InputMap.add_action(action, 0.2)
	for code: Key in controls.slice(0, 2):
		var key := InputEventKey.new()
		key.physical_keycode = code
		InputMap.action_add_event(action, key)
	var pad: InputEvent
	if controls[3]:
		pad = InputEventJoypadMotion.new()
		pad.axis = controls[2]
		pad.axis_value = controls[3]
	else:
		pad = InputEventJoypadButton.new()
		pad.button_index = controls[2]
	pad.device = -1  # any
	InputMap.action_add_event(action, pad)


func _mark(_leg: int, place: Vector3) -> void:
	var mark: Node3D = $Mark.duplicate()
	add_child(mark)
	mark.position = place
	if _body.is_on_floor():
		mark.quaternion = Quaternion(Vector3.UP, _body.get_floor_normal())
	mark.show()
	var fading := mark.create_tween()
	fading.tween_property(mark, "scale", Vector3.ONE * 0.01, MARK_SECONDS)
	fading.tween_callback(mark.queue_free)
