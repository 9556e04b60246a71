# Calls the function that the first word after -- names, and quits. A second word names a picture.
@tool
extends EditorPlugin

var words := OS.get_cmdline_user_args()
var world: KarstWorld
var karst: EditorPlugin
var camera: Camera3D
var calm_frames := 0


# Finding a new extension has Godot reload the scripts, which would cancel an await.
func _process(_delta):
	var is_scanning := EditorInterface.get_resource_filesystem().is_scanning()
	calm_frames = 0 if is_scanning else calm_frames + 1
	if calm_frames == 30 and not words.is_empty() and karst == null:
		drive()


func drive():
	RenderingServer.render_loop_enabled = false
	for sibling in get_parent().get_children():
		if sibling is EditorPlugin and "toolbar" in sibling:
			karst = sibling
	camera = EditorInterface.get_editor_viewport_3d().get_camera_3d()
	await call(words[0])
	print("PASSED {}")
	get_tree().quit()


func check(holds, what):
	if not holds:
		print("FAILED: ", what)


func until(condition):
	var deadline := Time.get_ticks_msec() + 120000
	await get_tree().process_frame
	while not condition.call():
		if Time.get_ticks_msec() > deadline:
			return check(false, "waited in vain")
		await get_tree().create_timer(0.02).timeout


func add(node, name):
	var scene := EditorInterface.get_edited_scene_root()
	node.name = name
	scene.add_child(node)
	node.owner = scene
	return node


func add_world():
	var scene := Node3D.new()
	scene.name = "Main"
	var packed := PackedScene.new()
	packed.pack(scene)
	scene.free()
	ResourceSaver.save(packed, "res://main.tscn")
	EditorInterface.open_scene_from_path("res://main.tscn")
	await until(func(): return EditorInterface.get_edited_scene_root() != null)
	EditorInterface.set_main_screen_editor("3D")
	world = add(KarstWorld.new(), "KarstWorld")
	EditorInterface.get_selection().add_node(world)
	await until(func(): return world.is_settled() and karst.toolbar.visible)


# Drags between points of the scene.
func stroke(brush, points):
	karst.toolbar.brushes.select(karst.toolbar.BRUSHES.keys().find(brush))
	for i in points.size() + 1:
		var event = InputEventMouseMotion.new()
		if i == 0 or i == points.size():
			event = InputEventMouseButton.new()
			event.button_index = MOUSE_BUTTON_LEFT
			event.pressed = i == 0
		event.position = camera.unproject_position(points[min(i, points.size() - 1)])
		karst._forward_3d_gui_input(camera, event)


func look_down():
	camera.look_at_from_position(Vector3(0, 34, 44), Vector3.ZERO)


func follow_the_tutorial():
	await add_world()
	var sun = add(DirectionalLight3D.new(), "DirectionalLight3D")
	sun.rotation_degrees = Vector3(-50, 35, 0)
	sun.shadow_enabled = true
	var environment := Environment.new()
	environment.background_mode = Environment.BG_SKY
	environment.sky = Sky.new()
	environment.sky.sky_material = ProceduralSkyMaterial.new()
	add(WorldEnvironment.new(), "WorldEnvironment").environment = environment
	var eye = add(Camera3D.new(), "Camera3D")
	eye.position.y = 16
	eye.rotation_degrees.x = -30
	eye.set_script(load("res://camera.gd"))
	world.config = KarstWorldConfig.new()
	world.config.save_path = "user://world.karst"
	var ball = add(RigidBody3D.new(), "RigidBody3D")
	ball.position = Vector3(9, 12, -14)
	var shape := CollisionShape3D.new()
	shape.shape = SphereShape3D.new()
	ball.add_child(shape, true)
	shape.owner = ball.owner
	await get_tree().create_timer(0.5).timeout
	await until(world.is_settled)
	look_down()
	stroke("Build", [Vector3(-20, 2, 12), Vector3(-8, 2, 18), Vector3(6, 2, 16)])
	stroke("Dig", [Vector3(26, 0, 14), Vector3(24, 0, 0), Vector3(34, 0, -14)])
	EditorInterface.save_scene_as("res://main.tscn", false)
	if words.size() > 1:
		EditorInterface.inspect_object(world)
		await until(world.is_settled)
		camera.cull_mask = 1 # A software renderer smears the grid's lines.
		look_down()
		RenderingServer.render_loop_enabled = true
		await RenderingServer.frame_post_draw
		await RenderingServer.frame_post_draw
		get_viewport().get_texture().get_image().save_png(words[1])


func use_the_brushes():
	await add_world()
	var history := get_undo_redo().get_history_undo_redo(get_undo_redo().get_object_history_id(world))
	var hashes := [0]
	look_down()
	stroke("No brush", [Vector3.ZERO])
	check(world.edits.is_empty(), "no brush changed it")
	karst.toolbar.material_name()
	for brush in ["Dig", "Build", "Paint", "Smoothen", "Flatten"]:
		karst.toolbar.materials.select(hashes.size() - 1)
		stroke(brush, [Vector3(-15, 0, 0), Vector3(15, 0, 0)])
		check(world.get_hash() not in hashes, brush)
		hashes.append(world.get_hash())
		if brush == "Dig":
			var line: PackedStringArray = world.edits.split("\n")[1].split(" ")
			var ends := [2, 5].map(func(i): return Vector3(float(line[i]), float(line[i + 1]), float(line[i + 2])))
			check(ends[0].distance_to(ends[1]) > 15, "a short stroke")
			check(world.get_voxel(Vector3i((ends[0] + ends[1]) / 2) + Vector3i.DOWN * 2) == 0, "a gap")
	check(" ore" in world.edits, world.edits)
	for i in 5:
		history.undo()
		check(world.get_hash() == hashes[4 - i], "undo %d" % i)
	for i in 5:
		history.redo()
		check(world.get_hash() == hashes[i + 1], "redo %d" % i)

	karst.toolbar.clear_button.pressed.emit()
	await get_tree().create_timer(0.4).timeout
	check(not world.is_generated(), "clear")
	karst.toolbar.generate_button.pressed.emit()
	check(world.get_hash() == hashes[5], "generate")
	history.undo()
	await until(func(): return world.get_hash() == hashes[4])

	var hills := world.get_region_hash(Vector3i(100, -8, 0), Vector3i(16, 16, 16))
	world.config = KarstWorldConfig.new()
	world.config.seed = 5
	world.config.save_path = "user://preview.karst"
	await until(func(): return world.get_region_hash(Vector3i(100, -8, 0), Vector3i(16, 16, 16)) != hills)
	check(not FileAccess.file_exists("user://preview.karst"), "the preview opened the save")

	var prefab: KarstPrefab = load("res://model.vox")
	check(world.stamp(prefab, Vector3(0, 50, 0)).added_count == 3, "the imported model")


func warnings():
	for tree in EditorInterface.get_base_control().find_children("*", "Tree", true, false):
		var item: TreeItem = tree.get_root()
		while item:
			if item.get_text(0) == "KarstWorld":
				for i in item.get_button_count(0):
					if "warning" in item.get_button_tooltip_text(0, i):
						return item.get_button_tooltip_text(0, i).replace("\n", " ")
			item = item.get_next_in_tree()
	return ""


func make_mistakes():
	await add_world()
	check(warnings() == "", warnings())
	world.config = KarstWorldConfig.new()
	world.config.mesher = KarstWorldConfig.MESHER_TEXTURED
	await until(func(): return "needs a registry" in warnings() and not world.is_generated())
	var model := KarstVoxelModel.new()
	model.name = "brick"
	world.registry = KarstVoxelRegistry.new()
	world.registry.add_model(model)
	await until(func(): return "No model is named after" in warnings() and world.is_generated())
	model.tile_top = Vector2i(16, 0)
	await until(func(): return "tile_top" in warnings() and not world.is_generated())
	await get_tree().create_timer(0.5).timeout


func read_the_help():
	var editor := EditorInterface.get_script_editor()
	var classes := Array(ClassDB.get_class_list()).filter(func(name): return name.begins_with("Karst"))
	check(classes.size() == 10, classes)
	for name in classes:
		editor.goto_help("class_name:" + name)
		var pages := editor.find_children(name, "EditorHelp", true, false)
		var text: RichTextLabel = pages[0].find_children("*", "RichTextLabel", true, false)[0]
		await until(func(): return name in text.get_parsed_text())
		check("no description" not in text.get_parsed_text(), name)
		check(name != "KarstWorld" or "Digs a ball." in text.get_parsed_text(), text.get_parsed_text())
