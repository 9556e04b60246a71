# The words after -- are the test, the kind of peer, and the port. Each end is a process.
extends "suite.gd"

const SITE := [Vector3i(-40, -40, -40), Vector3i(80, 80, 80)]
const DIGS := 20

var world: KarstWorld
var authors := {}


class Messenger extends Node:
	var finished := 0
	var hashes := []

	@rpc("any_peer", "reliable") func finish():
		finished += 1

	@rpc("reliable") func publish(theirs):
		hashes = theirs

var messenger := Messenger.new()


func make_peer(is_server):
	var port := int(words[2])
	if words[1] == "websocket":
		var socket := WebSocketMultiplayerPeer.new()
		equal(socket.create_server(port, "127.0.0.1") if is_server else socket.create_client("ws://127.0.0.1:%d" % port), OK)
		return socket
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip("127.0.0.1")
	equal(peer.create_server(port) if is_server else peer.create_client("127.0.0.1", port), OK)
	return peer


func set_up(settings, is_server):
	stage.name = "Stage"
	world = add_world(settings, {name = "World", auto_generate = false})
	stage.add_child(with(messenger, {name = "Messenger"}))
	world.multiplayer.multiplayer_peer = make_peer(is_server)
	world.multiplayer.server_relay = false
	world.edited.connect(func(report): authors[report.peer] = authors.get(report.peer, 0) + report.removed_count)


func hashes():
	return [str(world.get_hash()), str(world.get_region_hash(SITE[0], SITE[1]))]


func test_server():
	set_up({seed = 77, mesher = KarstWorldConfig.MESHER_NONE, simulation = true, request_reach = 60}, true)
	var present := []
	world.peer_joined.connect(present.append)
	world.peer_left.connect(present.erase)
	var vetoed := []
	check(world.host(func(peer, edit):
		if edit.position.y < -30:
			vetoed.append([peer in present, edit.shape, edit.position, edit.size])
		return edit.position.y >= -30))
	# Noise does not compress, so joining takes many large packets.
	var noise := PackedInt32Array()
	for i in 80 * 80 * 60:
		noise.append(6 + randi() % 3)
	world.set_voxels(Vector3i(-40, -120, -40), Vector3i(80, 60, 80), noise)
	print("HOSTING")
	await until(func(): return messenger.finished == 1)
	print("LATE")
	await until(func(): return messenger.finished == 2)
	world.fill_box(AABB(Vector3(20, 12, 20), Vector3(3, 3, 3)), 2)
	await world.landed
	await frames(10)
	notes.hashes = hashes()
	notes.authors = authors
	messenger.publish.rpc(notes.hashes)
	var veto := [true, KarstEdit.SHAPE_BOX, Vector3(1, -35, 1), Vector3(2, 2, 2)]
	equal(vetoed, [veto, veto])
	await until(present.is_empty)


func be_refused(reason, ask):
	var before := world.get_region_hash(Vector3i(-40, -40, -40), Vector3i(160, 80, 80))
	var forecast: KarstReport = ask.call()
	check(world.get_region_hash(Vector3i(-40, -40, -40), Vector3i(160, 80, 80)) != before, "it was not predicted")
	var refusal = await world.edit_refused
	equal(refusal[0], forecast.request)
	check(reason in refusal[1], refusal)
	check(world.get_voxel(world.world_to_voxel(forecast.bounds.get_center())) != 0, "it was not rolled back")


func test_guest():
	set_up({}, false)
	check(world.join())
	await world.loaded
	var me := world.multiplayer.get_unique_id()
	var side := 1 if words[3] == "first" else -1
	for i in DIGS:
		var centre := Vector3(side * (i - 4), -9, i % 5)
		check(world.carve_sphere(centre, 3).request > 0)
		equal(world.get_voxel(Vector3i(centre)), 0)
		await frames(3)
	await until(world.is_settled)
	await be_refused("rules", func(): return world.carve_box(AABB(Vector3(0, -36, 0), Vector3(2, 2, 2))))
	await be_refused("reach", func(): return world.carve_sphere(Vector3(100, -15, 0), 2))
	world.undo()
	check(not world.save_as("user://guest.karst"))
	expect_errors(["only the host", "only the host"])
	check(world.generate_terrain())
	messenger.finish.rpc_id(1)
	await until(func(): return not messenger.hashes.is_empty())
	await until(func(): return hashes() == messenger.hashes, 30)
	var floor := AABB(Vector3(side * 12, -12, 0), Vector3(1, 3, 1))
	await until(func(): return world.is_area_ready(floor))
	check(cast_down(Vector3(side * 12, -9, 1.5)).position.y < -10)
	notes = {hashes = hashes(), peer = str(me), authors = authors}
	world.leave()
	check(not world.is_generated())
	await frames(20)
