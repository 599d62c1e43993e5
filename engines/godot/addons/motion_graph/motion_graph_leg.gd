extends RefCounted
## Keeps one foot where it was planted. It works in the player's space, so a character that is
## carried or teleported takes its footholds along.
##
## It uses quaternions throughout, as GDScript allocates memory for each Transform3D.

const RELEASE := 14.0  # per second: how fast a lifted foot gives up its offset
const MOST_OFFSET := 0.4  # hip heights, past which a foot is dragged
const MOST_TWIST := 0.9  # radians
const KEPT_SLACK := 0.4  # the share of the clip's own knee bend that stays, or the knee would snap
const SINK := 0.01  # hip heights that a foot may go into the floor
const SHUFFLE_FROM := 0.09  # hip heights of offset, at which a standing foot steps to its place
const SHUFFLE_LIFT := 0.04  # hip heights
const SHUFFLE_SECONDS := 0.4
const SHORTEST_SWING := 0.12  # seconds in the air that make a footfall
const GROUND := Vector3(1, 0, 1)

var offset := Vector3.ZERO  ## From the clip's foot: metres in X and Z, and radians about Y.
var ankle := Vector3.ZERO  ## Where it is shown.
var sole := Vector3.ZERO  ## From there to the ball.
var shuffling := 0.0  ## From 1 to 0, over a step that the clip does not have.

var _skeleton: Skeleton3D
var _origin: Vector3  # of the skeleton
var _axes: Quaternion
var _unit: float
var _thigh: int
var _knee: int
var _ankle: int
var _bones: PackedInt32Array  # from the top of the skeleton to the ankle, by way of the knee
var _loose := -1  # the first of them that does not hang from the one before, in a rig made for IK
var _ball: Vector3
var _hinge: Vector3
var _size: float
var _lowest: Vector2  # heights of the ankle and the ball

var _speed := Vector3.ZERO  # of the offset
var _airborne := 0.0
var _shown_axes: Quaternion  # of the ankle
# As the clip has them.
var _thigh_at: Vector3
var _thigh_axes: Quaternion
var _knee_at: Vector3
var _knee_axes: Quaternion
var _ankle_at: Vector3
var _ankle_axes: Quaternion


## `place` is the skeleton's, and `size` the hip height.
func _init(leg: Dictionary, skeleton: Skeleton3D, place: Transform3D, size: float) -> void:
	_skeleton = skeleton
	_origin = place.origin
	_axes = place.basis.get_rotation_quaternion()
	_unit = place.basis.x.length()
	_thigh = leg.thigh
	_knee = leg.knee
	_ankle = leg.ankle
	_ball = Vector3(leg.ball[0], leg.ball[1], leg.ball[2]) * _unit
	_hinge = Vector3(leg.hinge[0], leg.hinge[1], leg.hinge[2])
	_size = size
	_lowest = Vector2(leg.floor[0], leg.floor[1]) - Vector2.ONE * SINK * size
	_bones = _lineage(_ankle)
	if _knee not in _bones:
		_loose = _lineage(_knee).size()
		_bones = _lineage(_knee) + _bones
	plant(Vector2.ZERO, Vector3.ZERO, Vector3.ZERO, 1.0, 0.0)


## Finds where the foot goes, and says whether it has just landed. The heel's and the ball's
## `contact` run from 0 to 1. `step` is the root's last, and `stride` scales what lies `ahead`.
func plant(contact: Vector2, step: Vector3, ahead: Vector3, stride: float, delta: float) -> bool:
	_read_pose()
	var own := _ankle_at + ahead * (_ankle_at.dot(ahead) * (stride - 1.0))
	var own_sole := _ankle_axes * _ball
	if shuffling > 0.0:
		shuffling -= delta / SHUFFLE_SECONDS
		var lift := sin(PI * maxf(shuffling, 0.0)) ** 2.0
		own.y += lift * SHUFFLE_LIFT * _size
		contact *= maxf(1.0 - 4.0 * lift, 0.0)
	# Halfway between two poses, a foot can be lower than in either.
	own.y = maxf(own.y, maxf(_lowest.x, _lowest.y - own_sole.y))
	var down := maxf(contact.x, contact.y)
	# A critically damped spring, solved exactly.
	var pull := (_speed + offset * RELEASE) * delta
	var decay := exp(-RELEASE * delta)
	var next := (offset + pull) * decay
	_speed = (_speed - pull * RELEASE) * decay
	if down > 0.0:
		var back := Quaternion(Vector3.UP, -step.y)
		var was := back * sole
		# Not from the sole's direction, as a paw may point straight down.
		var turned := back * _shown_axes * _ankle_axes.inverse()
		var twist := 2.0 * atan(turned.y / turned.w)
		twist = clampf(lerpf(offset.y, twist, minf(contact.x, contact.y)), -MOST_TWIST, MOST_TWIST)
		# It turns about the ball if that is down, and else about the heel.
		var roll := (was - Quaternion(Vector3.UP, twist) * own_sole) * (contact.y / down)
		var held := ((back * (ankle - step) - own + roll) * GROUND).limit_length(MOST_OFFSET * _size)
		held.y = twist
		next = next.lerp(held, down)
		_speed = _speed.lerp((next - offset) / delta, down)
	offset = next
	ankle = own + next * GROUND
	_shown_axes = Quaternion(Vector3.UP, next.y) * _ankle_axes
	sole = _shown_axes * _ball
	if down < 0.5:
		_airborne += delta
		return false
	var landed := _airborne > SHORTEST_SWING
	_airborne = 0.0
	return landed


## Bends the knee about its own hinge, and aims the thigh, in a body that has sunk by `drop` and
## that `upright` rights. Returns how far it should sink, for the foot to be within reach.
func reach(upright: Quaternion, drop: float) -> float:
	var hinge := _knee_axes * _hinge
	var thigh := _knee_at - _thigh_at
	var shin := _ankle_at - _knee_at
	var span := upright * (ankle + Vector3.UP * drop) - _thigh_at
	# The leg's length squared is fixed + swing * cos(flex).
	var along := thigh.dot(hinge) * shin.dot(hinge)
	var flex := Vector2(thigh.dot(shin) - along, thigh.cross(shin).dot(hinge))
	var fixed := thigh.dot(thigh) + shin.dot(shin) + 2.0 * along
	var swing := 2.0 * flex.length()
	var straight := sqrt(fixed + swing)
	var kept := KEPT_SLACK * (straight - (thigh + shin).length()) + 1e-6
	var wanted := span.length()
	var over := wanted - straight + kept
	var length := wanted if over < 0.0 else wanted - over + 0.5 * kept * tanh(2.0 * over / kept)
	var bend := acos((length * length - fixed) / swing) - flex.angle()
	var bent := Quaternion(hinge, bend)
	# Godot's own arc takes a turn of under a quarter of a degree for none, and the foot would jitter.
	var reached := thigh + bent * shin
	var axis := reached.cross(span)
	var aim := Quaternion(axis.x, axis.y, axis.z, length * wanted + reached.dot(span)).normalized()

	var own := _skeleton.get_bone_pose_rotation(_thigh)
	_skeleton.set_bone_pose_rotation(_thigh, own * _thigh_axes.inverse() * aim * _thigh_axes)
	own = _skeleton.get_bone_pose_rotation(_knee)
	_skeleton.set_bone_pose_rotation(_knee, own * Quaternion(_hinge, bend))
	own = _skeleton.get_bone_pose_rotation(_ankle) * _ankle_axes.inverse()
	if _loose < 0:
		own *= (aim * bent).inverse()
	else:
		var moved := own * (_thigh_at + aim * reached - _ankle_at) / _unit
		_skeleton.set_bone_pose_position(_ankle, _skeleton.get_bone_pose_position(_ankle) + moved)
	_skeleton.set_bone_pose_rotation(_ankle, own * upright * _shown_axes)
	return drop + over * wanted / maxf(-span.y, 0.5 * wanted)


func is_standing() -> bool:
	return _airborne == 0.0 and shuffling <= 0.0


## Whether it is planted so far from its place that a stand looks awkward.
func is_astray() -> bool:
	return (offset * Vector3(1.0, 0.25 * _size, 1.0)).length() > SHUFFLE_FROM * _size


func _read_pose() -> void:
	var at := _origin
	var axes := _axes
	for index in _bones.size():
		var bone := _bones[index]
		if index == _loose:
			at = _origin
			axes = _axes
		at += axes * _skeleton.get_bone_pose_position(bone) * _unit
		axes *= _skeleton.get_bone_pose_rotation(bone)
		if bone == _thigh:
			_thigh_at = at
			_thigh_axes = axes
		elif bone == _knee:
			_knee_at = at
			_knee_axes = axes.normalized()
	_ankle_at = at
	_ankle_axes = axes


func _lineage(bone: int) -> PackedInt32Array:
	var bones := PackedInt32Array()
	while bone >= 0:
		bones.insert(0, bone)
		bone = _skeleton.get_bone_parent(bone)
	return bones
