extends RefCounted
## An exported graph, read from its .glb. The manual's "graph-format" page describes each field.

const VERSION := 1
const FIELDS := [
	"fps", "hip_height", "carriers", "start", "bend", "full_bend_from",
	"clips", "frames", "transitions", "choices", "tables", "legs",
]
const IMPORTED := 'it is imported as a scene: in the Import dock, set Import As to "Keep File"'


## The best option at each choice point, for one pace and some tags.
class Table:
	var plain: bool
	var tags: PackedStringArray
	var own_tags: PackedStringArray
	var pace: float
	var directions: int
	var options: PackedByteArray


## A topmost bone that moves, and the player's space as the bone's parent sees it.
class Carrier:
	var bone: int
	var axes: Quaternion
	var origin: Vector3
	var down: Vector3  # by a metre


var error := OK
var problem := ""  ## Why it could not be read.

var scene := PackedScene.new()
var skeleton_path: NodePath
var skeleton_place := Transform3D.IDENTITY  ## In the scene's space.
var rotations: Array[Vector2i]  ## Each track and its bone, which are the same in every clip.
var positions: Array[Vector2i]
var carriers: Array[Carrier]
var legs: Array[Dictionary]  ## As in the file, but with bones in place of nodes.

var fps: float
var hip_height: float
var bend: float
var full_bend_from: float
var start: int
var tables: Array[Table]
var paces := PackedFloat32Array()  ## Of the plain tables that move, in order.
var tags := PackedStringArray()  ## Of all the tables, in order.

var clips: Array[Animation]
var clip_first: PackedInt32Array

var step: PackedVector3Array  ## Of each frame: metres left, radians turned, metres forward.
var course: PackedFloat32Array
var pace: PackedFloat32Array
var contacts: PackedInt32Array

var leave: PackedInt32Array
var land: PackedInt32Array
var length: PackedInt32Array
var out_rate: PackedFloat32Array
var in_rate: PackedFloat32Array
var gap: PackedVector3Array  ## As a step.

var choice_frame: PackedInt32Array
var choice_first: PackedInt32Array


func _init(path: String) -> void:
	# A file that Godot imports as a scene is there in the editor, and not in an exported game.
	if ResourceUID.has_id(ResourceUID.text_to_id(path)):  # as the inspector stores it
		path = ResourceUID.get_id_path(ResourceUID.text_to_id(path))
	var settings := ConfigFile.new()
	settings.load(path + ".import")
	var imported: bool = settings.get_value("remap", "importer", "") == "scene"
	if not FileAccess.file_exists(path):
		_refuse(ERR_FILE_NOT_FOUND, IMPORTED if imported else "there is no such file")
		return
	if imported:
		push_warning("MotionGraphPlayer will not find %s in an exported game, as %s" % [path, IMPORTED])
	var bytes := FileAccess.get_file_as_bytes(path)
	var graph := _graph_in(bytes)
	if error:
		return
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	if document.append_from_buffer(bytes, "", state) != OK:
		_refuse(ERR_FILE_CORRUPT, "Godot cannot read it as glTF: export it again")
		return
	_read_graph(graph)
	var model := document.generate_scene(state, fps, false, false)
	_read_model(model, state, graph)
	model.free()


## What tells a file from another, and from an earlier export, without the time that reading takes.
static func stamp(path: String) -> Array:
	var file := FileAccess.open(path, FileAccess.READ)
	return [path, file.get_length(), FileAccess.get_modified_time(path)] if file else []


## The tables that have all of these words, and none of those with a "-" before them. If some
## were made for one of the words, the others are left out: "box" is not to put a box down.
func tables_for(words: PackedStringArray) -> Array[Table]:
	var found: Array[Table] = []
	var own: Array[Table] = []
	for table in tables:
		var fits := true
		var is_own := false
		for word in words:
			fits = fits and table.tags.has(word.trim_prefix("-")) != word.begins_with("-")
			is_own = is_own or table.own_tags.has(word)
		if fits:
			found.append(table)
		if fits and is_own:
			own.append(table)
	return own if own else found


func _refuse(code: Error, why: String) -> Dictionary:
	error = code
	problem = why
	return {}


func _graph_in(bytes: PackedByteArray) -> Dictionary:
	if bytes.size() < 20 or bytes.slice(0, 4) != "glTF".to_ascii_buffer():
		return _refuse(ERR_FILE_UNRECOGNIZED, "it is not a .glb file")
	var json := JSON.new()
	var text := bytes.slice(20, 20 + bytes.decode_u32(12))
	if bytes.size() < bytes.decode_u32(8) or json.parse(text.get_string_from_utf8()) != OK:
		return _refuse(ERR_FILE_CORRUPT, "it is cut short or damaged: export it again")
	var graph: Variant = json.data
	for key: String in ["extras", "motion_graph"]:
		graph = graph.get(key) if graph is Dictionary else null
	if graph is not Dictionary or graph.get("version") is not float:
		return _refuse(ERR_FILE_UNRECOGNIZED, "it has no motion graph: make one with Export Graph")
	if graph.version > VERSION:
		var why := "it has format version %d, and this player reads up to %d: update the add-on"
		return _refuse(ERR_FILE_UNRECOGNIZED, why % [graph.version, VERSION])
	if not graph.has_all(FIELDS) or len(json.data.get("animations", [])) != len(graph.clips):
		return _refuse(ERR_FILE_CORRUPT, "parts of its graph or its clips are gone: export it again")
	return graph


func _read_graph(graph: Dictionary) -> void:
	fps = graph.fps
	hip_height = graph.hip_height
	bend = graph.bend
	full_bend_from = graph.full_bend_from
	start = graph.start
	for clip: Dictionary in graph.clips:
		clip_first.append(clip.first)
	step = _movements(graph.frames)
	course = graph.frames.course
	pace = graph.frames.pace
	contacts = graph.frames.contacts
	leave = graph.transitions.leave
	land = graph.transitions.land
	length = graph.transitions.length
	out_rate = graph.transitions.out_rate
	in_rate = graph.transitions.in_rate
	gap = _movements(graph.transitions)
	choice_frame = graph.choices.frame
	choice_first = graph.choices.first
	for entry: Dictionary in graph.tables:
		var table := Table.new()
		table.plain = entry.plain
		table.tags = entry.tags
		table.own_tags = entry.get("own_tags", [])
		table.pace = entry.pace
		table.directions = entry.directions
		table.options = Marshalls.base64_to_raw(entry.options)
		tables.append(table)
		if table.plain and table.pace:
			paces.append(table.pace)
		for tag in table.tags:
			if tag not in tags:
				tags.append(tag)
	paces.sort()
	tags.sort()


func _movements(columns: Dictionary) -> PackedVector3Array:
	var left: Array = columns.left
	var turn: Array = columns.turn
	var forward: Array = columns.forward
	var movements := PackedVector3Array()
	for row in left.size():
		movements.append(Vector3(left[row], turn[row], forward[row]))
	return movements


func _read_model(model: Node, state: GLTFState, graph: Dictionary) -> void:
	var nodes := state.get_nodes()
	var skeleton := state.get_skeletons()[nodes[graph.legs[0].thigh].skeleton].get_godot_skeleton()
	skeleton_path = model.get_path_to(skeleton)
	var node: Node3D = skeleton
	while node != model:
		skeleton_place = node.transform * skeleton_place
		node = node.get_parent()
	for leg: Dictionary in graph.legs:
		for joint: String in ["thigh", "knee", "ankle"]:
			leg[joint] = skeleton.find_bone(nodes[leg[joint]].resource_name)
		legs.append(leg)
	for index: int in graph.carriers:
		var carrier := Carrier.new()
		carrier.bone = skeleton.find_bone(nodes[index].resource_name)
		var above := skeleton.get_bone_rest(carrier.bone)
		above *= (skeleton_place * skeleton.get_bone_global_rest(carrier.bone)).affine_inverse()
		carrier.axes = above.basis.get_rotation_quaternion()
		carrier.origin = above.origin
		carrier.down = -above.basis.y
		carriers.append(carrier)
	var player: AnimationPlayer = model.find_children("*", "AnimationPlayer", false)[0]
	for animation in state.get_animations():
		clips.append(player.get_animation(animation.resource_name))
		clips[-1].loop_mode = Animation.LOOP_NONE  # Godot loops a clip by its name
	for track in clips[0].get_track_count():
		var bone := skeleton.find_bone(clips[0].track_get_path(track).get_concatenated_subnames())
		if bone >= 0 and clips[0].track_get_type(track) == Animation.TYPE_ROTATION_3D:
			rotations.append(Vector2i(track, bone))
		elif bone >= 0:
			positions.append(Vector2i(track, bone))
	scene.pack(model)
