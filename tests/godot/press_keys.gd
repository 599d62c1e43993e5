extends SceneTree
## Runs to the right in the demo for three seconds, and prints where the body has got to.


func _initialize() -> void:
	var demo: Node = load(ProjectSettings.get_setting("application/run/main_scene")).instantiate()
	root.add_child(demo)
	await process_frame
	for code: Key in [KEY_D, KEY_SHIFT]:
		var key := InputEventKey.new()
		key.physical_keycode = code
		key.pressed = true
		Input.parse_input_event(key)
	await create_timer(3.0).timeout
	var place: Vector3 = demo.get_node("Body").position
	prints(place.x, place.y, place.z)
	quit()
