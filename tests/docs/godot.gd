# The manual's GDScript. godot_test.py puts each block in the place of its #include.
extends "suite.gd"


func test_a_speaker_under_the_ground_is_quiet_and_dull():
	var world := add_plain()
	var camera := Camera3D.new()
	var speaker := AudioStreamPlayer3D.new()
	var low_pass: AudioEffectLowPassFilter = with(AudioEffectLowPassFilter.new(), {cutoff_hz = 20000})
	stage.add_child(with(camera, {position = Vector3(0, 2, 0)}))
	stage.add_child(with(speaker, {position = Vector3(0, -1, 0)}))
	await world.loaded
	#include "godot/occlusion.inc"
	check(speaker.volume_db < -6, speaker.volume_db)
	check(low_pass.cutoff_hz < 20000, low_pass.cutoff_hz)


# A world in a branch of the tree that has a peer of its own.
func add_peers_world(peer, properties) -> KarstWorld:
	var branch := Node3D.new()
	stage.add_child(branch)
	set_multiplayer(SceneMultiplayer.new(), branch.get_path())
	branch.multiplayer.multiplayer_peer = peer
	var world := add_plain({}, properties.merged({auto_generate = false}))
	world.reparent(branch)
	world.name = "World"
	return world


func host(world: KarstWorld, score):
	world.generate_terrain()
	#include "godot/host.inc"
	#include "godot/score.inc"


func join(world: KarstWorld, position: Vector3):
	#include "godot/join.inc"


func test_a_guests_dig_scores_at_the_host_unless_it_is_too_deep():
	var server := ENetMultiplayerPeer.new()
	server.set_bind_ip("127.0.0.1")
	equal(server.create_server(0), OK)
	var client := ENetMultiplayerPeer.new()
	equal(client.create_client("127.0.0.1", server.host.get_local_port()), OK)

	var score := {}
	host(add_peers_world(server, {}), score)
	var guest := add_peers_world(client, {})
	await join(guest, Vector3(0.5, -5.5, 0.5))
	await until(func(): return not score.is_empty())
	equal(score, {client.get_unique_id(): 33})

	guest.carve_sphere(Vector3(0, -21, 0), 1.0)
	await guest.edit_refused
