extends RefCounted
## A place in the graph. It plays on, chooses from the tables, blends, and poses a skeleton.

const GraphFile := preload("motion_graph_file.gd")

const LOYALTY := 0.06  ## The share by which another pace must fit better, to change to it.

var pace := 0.0  ## Of what is playing, in m/s.
var course := 0.0  ## Radians from the front, to the way that it travels.
var weight := 0.0  ## Of the clip that fades in.
var contacts := 0
var other_contacts := 0  ## Those of the clip that fades in.

var _file: GraphFile
var _steps: PackedVector3Array
var _moving: Array[GraphFile.Table]  # those that the tags allow
var _standing: GraphFile.Table
var _table: GraphFile.Table

var _frame := 0.0  # of the file; in a blend, that of the clip that fades out
var _other := 0.0  # and that of the clip that fades in
var _clip: Animation
var _other_clip: Animation
var _first := 0  # the frames on which those begin
var _other_first := 0
var _choice := 0  # the next choice point
var _transition := -1  # the one that was chosen, or is playing
var _until := 0  # the frame of that choice point, or that on which that transition leaves

var _length := 0.0  # frames in the blend that is playing; 0 for none
var _blended := 0.0  # and how many have played
var _land := 0
var _rates: Vector2  # by how much each clip is hurried when it has faded
var _gap: Vector3


func _init(file: GraphFile) -> void:
	_file = file
	_steps = file.step
	_aim_at(file.choice_frame[file.start])
	_arrive()


## Uses the tables that fit these words, or the plain ones, to stand or to move, where none does.
## Returns whether any does.
func ask_for(words: PackedStringArray) -> bool:
	var asked := _file.tables_for(words)
	var named := Array(words).any(func(word: String) -> bool: return not word.begins_with("-"))
	var plain := func(table: GraphFile.Table) -> bool: return table.plain
	_moving = []
	_standing = null
	for tables: Array in [asked.filter(plain), asked if named else [], _file.tables.filter(plain)]:
		var needs_moving := _moving.is_empty()
		for table: GraphFile.Table in tables:
			if table.pace and needs_moving:
				_moving.append(table)
			elif not (table.pace or _standing):
				_standing = table
	if not _standing:
		_standing = _moving[0]
	return not asked.is_empty()


## Plays so many frames, toward a speed and a turn of the course. Returns the root's step.
func play(frames: float, speed: float, error: float) -> Vector3:
	var step := Vector3.ZERO
	while frames > 0.0:
		var left := _length - _blended if _length > 0.0 else _until - _frame
		var played := minf(frames, left)
		if _length > 0.0:
			step += _blend(_blended + played)
		else:
			step += _steps[int(_frame + played / 2.0)] * played
			_frame += played
		if frames >= left:
			if _length > 0.0:
				_arrive()
			elif _transition < 0:
				_choose(speed, error)
			else:
				_begin_blend()
		frames -= left
	var at := int(_frame)
	pace = _file.pace[at]
	course = _file.course[at]
	contacts = _file.contacts[at]
	if weight > 0.0:
		at = int(_other)
		pace = lerpf(pace, _file.pace[at], weight)
		course = lerp_angle(course, _file.course[at], weight)
		other_contacts = _file.contacts[at]
	return step


func pose(skeleton: Skeleton3D) -> void:
	var time := (_frame - _first) / _file.fps
	if weight == 0.0:
		for own: Vector2i in _file.rotations:
			skeleton.set_bone_pose_rotation(own.y, _clip.rotation_track_interpolate(own.x, time, false))
		for own: Vector2i in _file.positions:
			skeleton.set_bone_pose_position(own.y, _clip.position_track_interpolate(own.x, time, false))
		return
	var other_time := (_other - _other_first) / _file.fps
	for own: Vector2i in _file.rotations:
		var turn := _clip.rotation_track_interpolate(own.x, time, false)
		var into := _other_clip.rotation_track_interpolate(own.x, other_time, false)
		skeleton.set_bone_pose_rotation(own.y, turn.slerp(into, weight))
	for own: Vector2i in _file.positions:
		var place := _clip.position_track_interpolate(own.x, time, false)
		var into := _other_clip.position_track_interpolate(own.x, other_time, false)
		skeleton.set_bone_pose_position(own.y, place.lerp(into, weight))


func _choose(speed: float, error: float) -> void:
	var chosen := _standing
	if speed > 0.0:
		var least := INF
		for table in _moving:
			# A clip can be slowed about twice as far as it can be hurried.
			var faster := log(speed / table.pace)
			var misfit := maxf(2.0 * faster, -faster) - (LOYALTY if table == _table else 0.0)
			if misfit < least:
				least = misfit
				chosen = table
	_table = chosen
	# Straight behind has no side, so its option might turn against the bend.
	var most := (chosen.directions - 1) >> 1
	var direction := clampi(roundi(error / TAU * chosen.directions), -most, most)
	direction = posmod(direction, chosen.directions)
	var option := chosen.options[_choice * chosen.directions + direction]
	if option:
		_transition = _file.choice_first[_choice] + option - 1
		_until = _file.leave[_transition]
	else:
		_choice += 1
		_until = _file.choice_frame[_choice]


func _begin_blend() -> void:
	_length = _file.length[_transition]
	_rates = Vector2(_file.out_rate[_transition] - 1.0, _file.in_rate[_transition] - 1.0)
	_gap = _file.gap[_transition]
	_blended = 0.0
	_aim_at(_file.land[_transition])
	_other = _land - _length * (1.0 + _rates.y / 2.0)


func _aim_at(frame: int) -> void:
	var clip := _file.clip_first.bsearch(frame, false) - 1
	_land = frame
	_other_clip = _file.clips[clip]
	_other_first = _file.clip_first[clip]


## Goes on to so many frames into the blend, and returns the root's step.
func _blend(frames: float) -> Vector3:
	var along := frames / _length
	var eased := along * along * along * (1.0 - along / 2.0)  # the integral of the weight
	var frame := _until + frames + _length * _rates.x * eased
	var other := _land + frames - _length * (1.0 + _rates.y * (0.5 - along + eased))
	var share := smoothstep(0.0, 1.0, along)
	var step := _steps[int((frame + _frame) / 2.0)] * (frame - _frame)
	var into := _steps[int((other + _other) / 2.0)] * (other - _other)
	step = step.lerp(into, (share + weight) / 2.0) + _gap * (share - weight)
	_blended = frames
	_frame = frame
	_other = other
	weight = share
	return step


func _arrive() -> void:
	_frame = _land
	_clip = _other_clip
	_first = _other_first
	_choice = _file.choice_frame.bsearch(_land)
	_until = _file.choice_frame[_choice]
	_transition = -1
	_length = 0.0
	weight = 0.0
