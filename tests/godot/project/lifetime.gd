extends "suite.gd"

const ROUNDS := 100


func busy_scene(number) -> Node3D:
	var scene := Node3D.new()
	var world := KarstWorld.new()
	world.name = "World"
	world.registry = registry_of([{name = "grass"}])
	world.config = with(KarstWorldConfig.new(), {mesher = number % 4, render_distance = 4, loading_budget = 2})
	world.config.save_path = "user://life%d.karst" % (number % 4) if number % 3 == 0 else ""
	for node in [world, KarstViewer.new(), RigidBody3D.new()]:
		scene.add_child(node)
		node.owner = scene
	return scene


# The viewer ends with a leap, so that work is in flight however fast the machine is.
func stir(world, number):
	await frames(1 + number % 4)
	world.break_off(edit({position = Vector3(3 * number, -9, 0), radius = 2}))
	await frames(number % 3)
	world.get_parent().get_child(1).position.z += 512
	await frames(1)
	world.carve_sphere(Vector3(3 * number, -3, 0), 1)
	check(not world.is_settled(), "no work is in flight")


# The first rounds make the shaders, which a node keeps. LeakSanitizer looks for all that is no object.
func repeat(round):
	var objects := 0.0
	for number in ROUNDS + 5:
		await round.call(number)
		await frames(2)
		if number == 4:
			objects = Performance.get_monitor(Performance.OBJECT_COUNT)
	equal(Performance.get_monitor(Performance.OBJECT_COUNT), objects)


func regenerate(number):
	var world = stage.get_child(0).get_node("World")
	await stir(world, number)
	world.config.mesher = number % 4
	check(world.regenerate_terrain())


func test_regenerating():
	stage.add_child(busy_scene(1))
	await repeat(regenerate)


func free_node(number):
	var scene := busy_scene(number)
	stage.add_child(scene)
	await stir(scene.get_node("World"), number)
	scene.call("free" if number % 2 else "queue_free")


func test_freeing_the_node():
	await repeat(free_node)


func change_scene(number):
	var scene := busy_scene(number)
	var packed := PackedScene.new()
	packed.pack(scene)
	scene.free()
	change_scene_to_packed(packed)
	await scene_changed
	await stir(current_scene.get_node("World"), number)
	if number % ROUNDS == 4:
		unload_current_scene()


func test_changing_scene():
	await repeat(change_scene)


# A world under a branch that has a network of its own.
func add_end(title, peer) -> KarstWorld:
	var branch: Node3D = with(Node3D.new(), {name = title})
	stage.add_child(branch)
	set_multiplayer(SceneMultiplayer.new(), branch.get_path())
	branch.multiplayer.multiplayer_peer = peer
	var holder: Node3D = with(Node3D.new(), {name = "Holder"})
	branch.add_child(holder)
	var world := add_plain({mesher = KarstWorldConfig.MESHER_NONE}, {name = "World", auto_generate = false})
	world.reparent(holder)
	return world


func test_a_veto_may_end_its_world():
	var endings := {
		free = func(world): world.free(),
		parent = func(world): world.get_parent().free(),
		leave = func(world): world.leave(),
	}
	for title in endings:
		var peers := [ENetMultiplayerPeer.new(), ENetMultiplayerPeer.new()]
		peers[0].set_bind_ip("127.0.0.1")
		equal(peers[0].create_server(0), OK)
		equal(peers[1].create_client("127.0.0.1", peers[0].host.get_local_port()), OK)
		var host = add_end("Host_" + title, peers[0])
		var guest := add_end("Guest_" + title, peers[1])
		var asked := []
		check(host.host(func(peer, _edit):
			asked.append(peer)
			endings[title].call(host)
			for each in peers:
				each.close.call_deferred() # Godot complains of packets for a node that has gone.
			return true))
		check(guest.join())
		await until(guest.is_generated)
		guest.carve_sphere(Vector3(0, -3, 0), 2)
		guest.carve_sphere(Vector3(5, -3, 0), 2)
		await until(func(): return not asked.is_empty())
		await frames(3)
		equal(asked.size(), 1)
		if equal(is_instance_valid(host), title == "leave") and title == "leave":
			equal(host.get_hash(), 0)


# The scene is not on the stage, so it is still at work when the suite quits. It comes last, as
# its viewer would move the players of later tests.
func test_quitting():
	var number := int(words[1]) if words.size() > 1 else 0
	var scene := busy_scene(number)
	root.add_child(scene)
	await stir(scene.get_node("World"), number)
