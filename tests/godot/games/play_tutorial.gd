# Plays the tutorial's scene. A word after -- names a picture.
extends SceneTree


func click(button, share):
	var event := InputEventMouseButton.new()
	event.button_index = button
	event.pressed = true
	event.position = share * Vector2(root.size)
	root.push_input(event)


func _initialize():
	change_scene_to_file("res://main.tscn")
	await scene_changed
	RenderingServer.render_loop_enabled = false
	var world = current_scene.get_node("KarstWorld")
	await world.loaded
	var notes := {opened_hash = str(world.get_hash())}
	click(MOUSE_BUTTON_LEFT, Vector2(0.42, 0.6))
	click(MOUSE_BUTTON_RIGHT, Vector2(0.66, 0.5))
	for i in 180:
		await physics_frame
	notes.hash = str(world.get_hash())
	notes.ball_height = current_scene.get_node("RigidBody3D").position.y
	for path in OS.get_cmdline_user_args():
		RenderingServer.render_loop_enabled = true
		await RenderingServer.frame_post_draw
		await RenderingServer.frame_post_draw
		root.get_texture().get_image().save_png(path)
	print("PASSED ", JSON.stringify(notes))
	quit()
