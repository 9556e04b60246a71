# Plays the demo through its menu and its input actions. The words after -- are the test, and then
# an address or a folder for pictures.
extends "suite.gd"

var main
var world: KarstWorld


func start(kind, button):
	main = load("res://main.tscn").instantiate()
	stage.name = "Stage"
	stage.add_child(main)
	RenderingServer.render_loop_enabled = false
	world = main.get_node("World")
	main.get_node("%Kind").select(kind)
	if button != "Play":
		main.get_node("%Address").text = words[1]
	main.get_node("Menu/Rows/" + button).pressed.emit()
	await until(func(): return main.player != null and main.player.is_on_floor())


func use(action, pitch):
	main.player.camera.rotation.x = pitch
	root.push_input(with(InputEventAction.new(), {action = action, pressed = true}))
	await frames(4)


func walk(seconds):
	Input.action_press("forward")
	Input.action_press("jump")
	for i in seconds * 60:
		await physics_frame
	Input.action_release("forward")
	Input.action_release("jump")
	await until(main.player.is_on_floor)


func play(kind, name):
	await start(kind, "Play")
	await walk(1 + kind)
	check(main.player.position.z < -3, main.player.position)
	var added := []
	world.edited.connect(func(report): added.append_array(report.added.keys()))
	await use("dig", -0.9)
	check(not main.haul.is_empty(), "nothing was dug")
	for i in 12:
		main.player.rotation.y = 0.45 - 0.3 * (i % 4)
		await use("build", -0.5 - 0.3 * kind)
		if i % 4 == 3:
			await use("next_material", 0)
	check(["bricks", "rock"][kind] in added, added)
	if words.size() > 1:
		main.player.rotation.y = 0
		main.player.camera.rotation.x = -0.22
		await settle(world)
		RenderingServer.render_loop_enabled = true
		await frames(2)
		await RenderingServer.frame_post_draw
		root.get_texture().get_image().save_png(words[1].path_join("godot-%s.png" % name))


func test_alone_in_the_blocky_world():
	await play(0, "blocky")


func test_alone_in_the_smooth_world():
	await play(1, "smooth")


func test_host():
	await start(0, "Host")
	print("HOSTING")
	var report: KarstReport = await world.edited
	check(report.peer in main.avatars and main.haul.is_empty())
	notes.hash = str(world.get_hash())
	await world.peer_left


func test_guest():
	await start(1, "Join")
	equal(world.config.mesher, KarstWorldConfig.MESHER_GREEDY)
	await walk(1)
	await use("dig", -0.9)
	await until(func(): return not main.haul.is_empty())
	equal(main.avatars.keys(), [1])
	notes.hash = str(world.get_hash())
	world.leave()
	await frames(10)
