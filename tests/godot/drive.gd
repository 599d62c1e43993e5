extends SceneTree
## Steers the player as a JSON job says, and records its bones. `driving.py` writes the job.

const Player := preload("res://addons/motion_graph/motion_graph_player.gd")

var _out: FileAccess
var _frames := 0


func _initialize() -> void:
	var path := OS.get_cmdline_user_args()[0]
	var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(path))
	_out = FileAccess.open(path + ".bones", FileAccess.WRITE)
	await process_frame
	var result := await _run(job)
	_out.close()
	FileAccess.open(path, FileAccess.WRITE).store_string(JSON.stringify(result))
	quit()


func _run(job: Dictionary) -> Dictionary:
	var player := Player.new()
	var top: Node3D = _body_for(player, job.wall, job.slope) if job.wall else player
	root.add_child(top)
	player.set_process(false)
	player.set_physics_process(false)
	var errors := []
	for file: String in job.files:
		errors.append(player.open(file))
	var result := {errors = errors, names = [], parents = [], footfalls = [], clips = []}
	var skeleton := player.skeleton
	if not skeleton:
		return result
	for bone in skeleton.get_bone_count():
		result.names.append(skeleton.get_bone_name(bone))
		result.parents.append(skeleton.get_bone_parent(bone))
	player.footfall.connect(
		func(leg: int, at: Vector3) -> void: result.footfalls.append([_frames, leg, at.x, -at.z])
	)
	var delta: float = 1.0 / job.fps
	var plain := _plain_player(job.files[-1]) if job.clips else null
	result.spent = []
	for order: Dictionary in job.orders:
		player.wanted_velocity = Vector3(order.x, 0, -order.y)
		player.tags = order.tags
		if order.jump:
			player.body.velocity.y = order.jump
		for frame in int(order.frames):
			if job.wall:
				await physics_frame
				player.body.velocity += player.body.get_gravity() * delta
			var started := Time.get_ticks_usec()
			player.advance(delta)
			var between := Time.get_ticks_usec()
			if plain:
				plain.advance(delta)
				result.spent.append([between - started, Time.get_ticks_usec() - between])
				if not plain.is_playing():
					plain.play()
			_record(skeleton)
	if plain:
		result.clips = _play_clips(plain, delta)
	return result


## A capsule that carries the player, a floor that rises toward +Z, and a wall across it.
func _body_for(player: Player, wall: float, slope: float) -> CharacterBody3D:
	var body := CharacterBody3D.new()
	var ground := StaticBody3D.new()
	var capsule := CapsuleShape3D.new()
	capsule.radius = 0.3
	for part: Array in [
		[body, capsule, Vector3.UP],
		[ground, BoxShape3D.new(), Vector3(0, 0.5, wall + 0.5)],
		[ground, WorldBoundaryShape3D.new(), Vector3.ZERO],
	]:
		var collider := CollisionShape3D.new()
		collider.shape = part[1]
		collider.position = part[2]
		part[0].add_child(collider)
	ground.rotation.x = -slope
	root.add_child(ground)
	body.floor_constant_speed = true
	body.add_child(player)
	player.body = body
	return body


## Godot's own AnimationPlayer, playing the longest clip on another copy of the character.
func _plain_player(file: String) -> AnimationPlayer:
	var copy := Player.new()
	root.add_child(copy)
	copy.set_process(false)
	copy.open(file)
	var plain: AnimationPlayer = copy.find_child("AnimationPlayer", true, false)
	plain.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	for clip in plain.get_animation_list():
		if not plain.is_playing() or plain.get_animation(clip).length > plain.current_animation_length:
			plain.play(clip)
	return plain


## Records every exported clip, and returns their lengths in frames.
func _play_clips(plain: AnimationPlayer, delta: float) -> Array[int]:
	var skeleton: Skeleton3D = plain.get_parent().get_parent().skeleton
	var lengths: Array[int] = []
	for clip in plain.get_animation_list():
		plain.stop()
		plain.play(clip)
		lengths.append(ceili(plain.current_animation_length / delta - 0.01))
		for frame in lengths[-1]:
			plain.advance(delta if frame else 0.0)
			_record(skeleton)
	return lengths


func _record(skeleton: Skeleton3D) -> void:
	var heads := PackedVector3Array()
	for bone in skeleton.get_bone_count():
		heads.append(skeleton.global_transform * skeleton.get_bone_global_pose(bone).origin)
	_out.store_buffer(heads.to_byte_array())
	_frames += 1
