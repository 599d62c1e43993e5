extends SceneTree
## Sets the graph of a player that is ready, and prints what a copy of that player has.

const Player := preload("res://addons/motion_graph/motion_graph_player.gd")


func _initialize() -> void:
	await process_frame
	var player := Player.new()
	root.add_child(player)
	for path: String in ["res://scene.glb", "res://demo/graph.glb", "res://gone.glb"]:
		player.graph = path
	var copy: Player = player.duplicate()
	root.add_child(copy)
	var told := {graph = copy.graph, paces = player.paces, tags = player.known_tags}
	told.skeletons = copy.find_children("*", "Skeleton3D", true, false).size()
	player.open("res://scene.glb")
	FileAccess.open("res://scene.glb", FileAccess.WRITE).store_string("written over")
	told.reopened = player.open("res://scene.glb")
	print("told:", JSON.stringify(told))
	quit()
