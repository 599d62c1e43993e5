class_name MotionGraphPlayer
extends Node3D
## Plays a graph from Motion Graphs for Blender, toward a wanted velocity. The character faces +Z.

## A foot has landed. Legs are left and right, and then an animal's fore left and fore right.
signal footfall(leg: int, place: Vector3)

const GraphFile := preload("motion_graph_file.gd")
const Playhead := preload("motion_graph_playhead.gd")
const Leg := preload("motion_graph_leg.gd")

const AT_REST := 0.05  # hip heights a second: to want less is to want to stop
const SETTLED := 0.25  # of the pace that bends fully: below it, the feet may shuffle
const LONGEST_STEP := 0.05  # seconds: a longer frame is played in parts
const RATES := Vector2(0.75, 1.2)  # the least and the most, to meet a pace that no clip has
const STRIDES := Vector2(0.5, 1.1)
const BRAKING := Vector2(1.15, 0.8)  # the rate and the stride: quick, short steps
const ABOUT_TURN := 0.35  # the share of its stride that it gives up, going the wrong way
const AIMING := 4.0  # per second: the share of the course's error that the bend takes out
const LEAN := 0.03  # radians for each m/s² of the bend, which is 30% of a physical lean
const MOST_DROP := 0.08  # hip heights
const SLOPE_DROP := 0.35  # hip heights more for each radian of slope, to reach the downhill foot
const CONTACTS: Array[Vector2] = [Vector2(0, 0), Vector2(1, 0), Vector2(0, 1), Vector2(1, 1)]
# Per second: how fast each of these follows what it should be.
const BEND_EASE := 10.0
const PACE_EASE := 5.0
const LEAN_EASE := 7.0
const DROP_EASE := 25.0
const RISE_EASE := 6.0
const SLOPE_EASE := 10.0
const CENTRING := 0.2  # of a standing body over its feet, or a looping stand would creep

## A .glb from Export Graph. It is opened when the node is ready, and whenever it is set after that.
@export_file("*.glb") var graph: String:
	get:
		return _path
	set(path):
		if path and (_file or is_node_ready()):
			open(path)
		else:
			_path = path
## If set, the root motion turns this body and moves it with move_and_slide(), and the player stays
## where it is under it. Its vertical velocity is left to you.
@export var body: CharacterBody3D
## In world space, in m/s. Zero stops.
@export var wanted_velocity := Vector3.ZERO
## Words that choose the motion, such as "crouch" or "-run".
@export var tags := "":
	set(text):
		if text != tags:
			tags = text
			_ask_for_tags()

## The character's, once a graph is open.
var skeleton: Skeleton3D
## The m/s of the open graph's plain walks and runs, slowest first.
var paces := PackedFloat32Array()
## The words that it has motion for.
var known_tags := PackedStringArray()

static var _open_files := {}  # weak references, so that characters share their clips

var _path := ""
var _file: GraphFile
var _playhead: Playhead
var _model: Node3D
var _legs: Array[Leg]
var _size := 1.0  # the hip height

var _rate := 1.0
var _stride := 1.0
var _bend := 0.0  # radians a second
var _lean := Vector2.ZERO  # these are eased twice, from x into y, so that neither has a kink
var _drop := Vector2.ZERO
var _floor := Vector3.UP  # its normal in the world, eased
var _slope := Quaternion.IDENTITY  # of the model, in whose space the floor is level


func _ready() -> void:
	if graph and not _file:
		open(graph)


func _process(delta: float) -> void:
	if not body:
		advance(delta)


func _physics_process(delta: float) -> void:
	if body:
		advance(delta)


## Loads an exported .glb as this node's child. On an error, what was playing plays on.
func open(path: String) -> Error:
	var key := GraphFile.stamp(path)
	var file: GraphFile = _open_files[key].get_ref() if key in _open_files else null
	if not file:
		file = GraphFile.new(path)
	if file.error:
		push_error("MotionGraphPlayer cannot open %s, as %s" % [path, file.problem])
		return file.error
	_open_files[key] = weakref(file)
	if _model:
		remove_child(_model)
		_model.queue_free()
	_path = path
	_file = file
	_size = file.hip_height
	paces = file.paces.duplicate()
	known_tags = file.tags.duplicate()
	_model = file.scene.instantiate()
	add_child(_model, false, INTERNAL_MODE_FRONT)  # or duplicate() would copy it, frozen
	skeleton = _model.get_node(file.skeleton_path)
	_playhead = Playhead.new(file)
	_playhead.pose(skeleton)
	_ask_for_tags()
	_legs.clear()
	for leg in file.legs:
		_legs.append(Leg.new(leg, skeleton, file.skeleton_place, _size))
	return OK


## Plays on by so many seconds, moves, and poses the skeleton at once.
func advance(delta: float) -> void:
	if not (_file and delta > 0.0 and is_finite(delta)):
		return
	var axes := global_basis if is_inside_tree() else basis
	var wanted := axes.inverse() * wanted_velocity if wanted_velocity.is_finite() else Vector3.ZERO
	if body:
		_follow_floor(axes, delta)
	var parts := ceili(delta / LONGEST_STEP)
	var way := Vector3.ZERO
	var turn := 0.0
	var landed := 0
	for part in parts:
		var turned := Quaternion(Vector3.UP, turn)
		var step := _steer(wanted * turned, delta / parts)
		way += turned * (step * Leg.GROUND)
		turn += step.y
		_playhead.pose(skeleton)
		landed |= _plant(step, delta / parts)
	if body:
		way = axes * way / delta
		body.velocity = Vector3(way.x, body.velocity.y, way.z)
		body.rotation.y = wrapf(body.rotation.y + turn, -PI, PI)
		body.move_and_slide()
		if body.velocity.y and not body.is_on_floor():
			landed = 0
	else:
		translate_object_local(way)
		# By its angle, since a product of many turns would drift in scale.
		rotation.y = wrapf(rotation.y + turn, -PI, PI)
	if landed:
		_signal_footfalls(landed)


## Tilts the model onto the body's floor. _plant() then rights all but the feet.
func _follow_floor(axes: Basis, delta: float) -> void:
	var normal := body.get_floor_normal() if body.is_on_floor() else axes.y.normalized()
	_floor = _floor.lerp(normal, 1.0 - exp(-SLOPE_EASE * delta))
	var up := (axes.inverse() * _floor).normalized()
	_slope = Quaternion(up.z, 0.0, -up.x, 1.0 + up.y).normalized()
	_model.quaternion = _slope


func _signal_footfalls(landed: int) -> void:
	var place := (global_transform if is_inside_tree() else transform) * _model.transform
	for leg in _legs.size():
		if landed >> leg & 1:
			footfall.emit(leg, place * ((_legs[leg].ankle + _legs[leg].sole) * Leg.GROUND))


func _ask_for_tags() -> void:
	if _playhead and not _playhead.ask_for(tags.to_lower().replace(",", " ").split(" ", false)):
		push_warning('MotionGraphPlayer has no motion with the tags "%s": it plays plain motion' % tags)


## Plays on toward a velocity in the player's own space, and returns the root's step: metres in X
## and Z, and then radians about Y.
func _steer(wanted: Vector3, delta: float) -> Vector3:
	var speed := Vector2(wanted.x, wanted.z).length()
	var pace := _playhead.pace
	var mobility := minf(pace / _file.full_bend_from, 1.0)
	var error := 0.0
	var centring := Vector3.ZERO
	var rate: float
	var stride: float
	if speed > AT_REST * _size:
		error = angle_difference(_playhead.course, atan2(wanted.x, wanted.z))
		var faster := speed / maxf(pace, 0.01)
		rate = clampf(sqrt(faster), RATES.x, RATES.y)
		stride = minf(faster / rate, STRIDES.y)
		# Short steps make a tighter turn about.
		stride = maxf(stride * (1.0 - ABOUT_TURN * smoothstep(1.0, 2.5, absf(error))), STRIDES.x)
	else:
		speed = 0.0
		rate = lerpf(1.0, minf(BRAKING.x, _rate * _stride / STRIDES.x), mobility)
		stride = lerpf(1.0, minf(BRAKING.y, _rate * _stride / rate), mobility)
		if mobility < SETTLED:
			centring = _settle() * (CENTRING * delta)
	var easing := 1.0 - exp(-PACE_EASE * delta)
	_rate = lerpf(_rate, rate, easing)
	_stride = lerpf(_stride, stride, easing)
	var most := _file.bend * mobility
	_bend = lerpf(_bend, clampf(AIMING * error, -most, most), 1.0 - exp(-BEND_EASE * delta))
	var lean := LEAN * _bend * pace * _rate * _stride
	_lean = _lean.lerp(Vector2(lean, _lean.x), 1.0 - exp(-LEAN_EASE * delta))

	var step := _playhead.play(delta * _file.fps * _rate, speed, error) + centring
	var turn := step.y + _bend * delta
	step = Quaternion(Vector3.UP, turn / 2.0) * step * _stride
	step.y = turn
	return step


## A stop can leave a foot out of place. It then takes a small step, while the others stand.
## Returns the mean offset of a stand's feet.
func _settle() -> Vector3:
	var astray: Leg = null
	var offsets := Vector3.ZERO
	for leg in _legs:
		if not leg.is_standing():
			return Vector3.ZERO
		if leg.is_astray():
			astray = leg
		offsets += leg.offset
	if astray:
		astray.shuffling = 1.0
	return offsets / _legs.size()


## Keeps the feet down through the root's last step. Returns a bit for each leg that has landed.
func _plant(step: Vector3, delta: float) -> int:
	var course := _playhead.course
	var ahead := Vector3(sin(course), 0.0, cos(course))
	var upright := Quaternion(ahead, _lean.y) * _slope
	var own := _playhead.contacts
	var other := _playhead.other_contacts
	# A foot that only one of two clips has planted is planted while that clip leads.
	var weight := _playhead.weight
	var fading := Vector2(smoothstep(0.6, 0.2, weight), smoothstep(0.4, 0.8, weight))
	var landed := 0
	var bit := 1
	var too_high := 0.0
	for leg in _legs:
		var contact := CONTACTS[own & other & 3]
		contact += CONTACTS[own & ~other & 3] * fading.x + CONTACTS[other & ~own & 3] * fading.y
		if leg.plant(contact, step, ahead, _stride, delta):
			landed |= bit
		var needs := leg.reach(upright, _drop.y)
		too_high = maxf(too_high, needs * maxf(contact.x, contact.y))
		own >>= 2
		other >>= 2
		bit <<= 1
	for carrier in _file.carriers:
		var bone := carrier.bone
		var lean := carrier.axes * (carrier.axes * upright).inverse()
		var place := lean * (skeleton.get_bone_pose_position(bone) - carrier.origin) + carrier.origin
		skeleton.set_bone_pose_position(bone, place + carrier.down * _drop.y)
		skeleton.set_bone_pose_rotation(bone, lean * skeleton.get_bone_pose_rotation(bone))
	var crouch := SLOPE_DROP * _slope.get_angle() * minf(_playhead.pace / _file.full_bend_from, 1.0)
	too_high = clampf(too_high, crouch * _size, (crouch + MOST_DROP) * _size)
	var easing := DROP_EASE if too_high > _drop.x else RISE_EASE
	_drop.x = lerpf(_drop.x, too_high, 1.0 - exp(-easing * delta))
	_drop.y = lerpf(_drop.y, _drop.x, 1.0 - exp(-DROP_EASE * delta))
	return landed
