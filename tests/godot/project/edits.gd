extends "suite.gd"


func lattice_ball(radius):
	var count := 0
	for x in range(-radius, radius + 1):
		for y in range(-radius, radius + 1):
			for z in range(-radius, radius + 1):
				count += int(x * x + y * y + z * z <= radius * radius)
	return count


func test_the_defaults_are_those_of_the_manual():
	var config := KarstWorldConfig.new()
	equal([config.seed, config.terrain_height, config.frequency], [1234, 6, 0.03])
	equal([config.chunk_size, config.worker_threads], [Vector3i(32, 32, 32), 4])
	equal([config.render_distance, config.voxel_size], [8, 1.0])


func test_a_bare_node_loads_around_the_camera():
	var camera := Camera3D.new()
	camera.position = Vector3(5000, 10, -3000)
	stage.add_child(camera)
	var world := KarstWorld.new()
	var chunks := []
	world.chunk_loaded.connect(chunks.append)
	stage.add_child(world)
	await world.loaded
	check(world.get_stats().meshes > 200)
	check(chunks.any(func(box): return box.has_point(camera.position)))
	check(not chunks.any(func(box): return box.has_point(Vector3.ONE)))
	equal(world.raycast(camera.position, Vector3.DOWN, 20).material, world.find_material("grass"))


func test_viewers_and_positions_load_their_own_places():
	var world := add_plain()
	var viewer := KarstViewer.new()
	viewer.position = Vector3(-900, 5, 0)
	stage.add_child(viewer)
	world.update_from_gdscript(Vector3(900, 5, 0))
	await settle(world)
	var is_loaded = func(x): return not world.raycast(Vector3(x, 5, 0), Vector3.DOWN, 9).is_empty()
	equal([-900, 0, 900].map(is_loaded), [true, false, true])
	viewer.free()
	await until(func(): return not is_loaded.call(-900))


func test_each_shape_reports_its_volume():
	var world := add_plain()
	var ore := world.find_material("ore")
	var centre := Vector3(-0.5, -40.5, 0.5)
	var reports := []
	world.edited.connect(reports.append)
	var dry := world.dry_run(edit({position = centre, radius = 5}))
	equal([dry.removed_count, dry.sequence, world.get_hash(), reports], [lattice_ball(5), 0, 0, []])
	var dug := world.carve_sphere(centre, 5)
	equal([dug.error, dug.removed, dug.added], ["", {"rock": lattice_ball(5)}, {}])
	equal(dug.bounds, AABB(Vector3(-6, -46, -5), Vector3(11, 11, 11)))
	equal(reports, [dug])
	equal(world.fill_sphere(centre, 9, ore).added, {"ore": lattice_ball(5)})
	equal(world.paint_sphere(centre, 6, ore).removed_count, lattice_ball(6) - lattice_ball(5))
	var weak := world.apply(edit({position = centre, radius = 7, power = 15}))
	equal(weak.too_hard, {"ore": lattice_ball(6)})
	equal(world.carve_box(AABB(Vector3(100, -2, 0), Vector3(3, 9, 5))).removed_count, 30)
	equal(world.fill_box(AABB(Vector3(100, -2, 0), Vector3(3, 9, 5)), ore).added_count, 135)
	equal(world.carve_capsule(Vector3(200.5, -9.5, 0.5), Vector3(210.5, -9.5, 0.5), 0.4).removed_count, 11)
	var tool := edit({shape = KarstEdit.SHAPE_TOOL, radius = 0.4, depth = 3})
	with(tool, {position = Vector3(300.5, 4, 0.5), end = Vector3(300.5, -4, 0.5)})
	equal(world.apply(tool).removed_count, 4)
	var ball := edit({shape = KarstEdit.SHAPE_FIELD, field = "sphere(1)", field_scale = 4.1})
	equal(world.apply(with(ball, {position = Vector3(400.5, -20.5, 0.5)})).removed_count, lattice_ball(4))
	var level := edit({mode = KarstEdit.MODE_FLATTEN, shape = KarstEdit.SHAPE_BOX, material = ore})
	with(level, {position = Vector3(500, 0, 0), size = Vector3(4, 10, 4), plane_point = Vector3(0, 2, 0)})
	equal(world.apply(level).added, {"ore": 32})
	near(float(world.explode(Vector3(600, -50, 0), 500).removed_count), 500 * 100 / 11.0, 200)


func test_voxels_come_back_singly_and_in_bulk():
	var world := add_plain()
	var far := Vector3i(-70000, 3, 1 << 29)
	equal(world.set_voxel(far, 2).added, {"ore": 1})
	equal([world.get_voxel(far), world.get_voxel(far + Vector3i.UP)], [2, 0])
	equal(world.set_voxel(far, 0).removed, {"ore": 1})
	var ids := PackedInt32Array(range(24).map(func(i): return i % 3 + i / 12))
	world.set_voxels(Vector3i(-1, 62, -2), Vector3i(2, 3, 4), ids)
	equal(world.get_voxels(Vector3i(-1, 62, -2), Vector3i(2, 3, 4)), ids)
	equal(world.get_voxel(Vector3i(0, 64, 1)), ids[1 + 2 * 2 + 6 * 3])


func test_positions_follow_the_transform():
	var world := add_plain({voxel_size = 0.25})
	world.generate_terrain()
	world.transform = Transform3D(Basis(Vector3.BACK, PI / 2).scaled(Vector3.ONE * 2), Vector3(10, 0, 0))
	near(world.voxel_to_world(Vector3i(2, -1, 0)), Vector3(10.25, 1.25, 0.25))
	equal(world.world_to_voxel(Vector3(10.25, 1.25, 0.25)), Vector3i(2, -1, 0))
	equal(world.carve_sphere(world.voxel_to_world(Vector3i(0, -20, 0)), 1.6).removed_count, lattice_ball(3) + 24)
	await settle(world)
	var hit := world.raycast(Vector3(4, 1.25, 0.25), Vector3(3, 0, 0), 20)
	equal([hit.voxel, hit.before], [Vector3i(2, -1, 0), Vector3i(2, 0, 0)])
	near(hit.position, Vector3(10, 1.25, 0.25))
	near(hit.normal, Vector3.LEFT)
	near(hit.distance, 6.0)
	equal(world.raycast(Vector3(4, 1.25, 0.25), Vector3.RIGHT, 5), {})


func test_strokes_are_undone_down_to_the_scenes_edits():
	var world := add_plain({}, {edits = "fill box 0 0 0 2 2 2 ore\n"})
	var start := world.get_hash()
	equal([world.get_voxel(Vector3i.ONE), world.can_undo()], [2, false])
	world.begin_stroke()
	world.set_voxel(Vector3i(5, 5, 5), 1)
	world.set_voxel(Vector3i(6, 5, 5), 1)
	world.end_stroke()
	var built := world.get_hash()
	equal([world.undo().removed, world.get_hash()], [{"rock": 2}, start])
	equal(world.undo().error, "there is nothing to undo")
	equal([world.redo().added_count, world.get_hash(), world.can_redo()], [2, built, false])
	var first := world.set_voxel(Vector3i(9, 9, 9), 1)
	world.set_voxel(Vector3i(9, 10, 9), 1)
	world.revert(first.sequence)
	equal(world.get_voxels(Vector3i(9, 9, 9), Vector3i(1, 2, 1)), PackedInt32Array([0, 1]))


func test_prefabs_are_stamped_in_every_rotation():
	var world := add_world({generator = KarstWorldConfig.GENERATOR_EMPTY})
	world.set_voxel(Vector3i(1, 2, 3), 2)
	ResourceSaver.save(world.copy(Vector3i.ZERO, Vector3i(4, 4, 4)), "user://piece.tres")
	var prefab: KarstPrefab = load("user://piece.tres")
	equal(prefab.get_bounds(), AABB(Vector3.ZERO, Vector3(4, 4, 4)))
	var grid := GridMap.new()
	for i in 24:
		var turn := grid.get_basis_with_orthogonal_index(i)
		var at := Vector3(100 + 10 * i, 0, 0)
		near(world.stamp(prefab, at, turn).bounds.get_center(), at + turn * Vector3(1.5, 2.5, 3.5))
	grid.free()


func test_a_save_keeps_edits_by_name_and_clearing_keeps_none_without_one():
	var models := [{name = "brick"}, {name = "glass"}]
	var world := add_plain({save_path = "user://saves/мир.karst"}, {registry = registry_of(models)})
	world.set_voxel(Vector3i.ONE, 1)
	world.set_blob("pack", PackedByteArray([7, 8]))
	check(world.save() and world.save_as("user://copy.karst"))
	world.registry.models.reverse()
	check(world.generate_terrain())
	equal(world.get_material_names()[world.get_voxel(Vector3i.ONE)], "brick")
	equal(world.get_blob("pack"), PackedByteArray([7, 8]))
	world.config.save_path = ""
	world.regenerate_terrain()
	world.set_voxel(Vector3i.ONE, 1)
	check(world.generate_terrain() and world.get_hash() != 0)
	await settle(world)
	world.clear_terrain()
	await frames(3)
	equal([world.is_generated(), world.get_stats().meshes], [false, 0])
	check(world.generate_terrain() and world.get_hash() == 0)


func test_a_wrong_config_leaves_the_terrain_as_it_is():
	var world := add_plain()
	world.set_voxel(Vector3i.ONE, 1)
	world.config.seed = -1
	check(not world.regenerate_terrain())
	expect_errors(["seed is -1"])
	equal(world.get_voxel(Vector3i.ONE), 1)


func test_terrain_that_cannot_be_saved_is_not_cleared():
	var world := add_plain({save_path = "user://doomed.karst"})
	world.set_voxel(Vector3i.ONE, 1)
	check(world.save())
	DirAccess.remove_absolute("user://doomed.karst")
	world.set_voxel(Vector3i(2, 1, 1), 1)
	check(not world.clear_terrain() and not world.regenerate_terrain())
	equal(world.get_voxel(Vector3i(2, 1, 1)), 1)
	check(world.save_as("user://rescued.karst"))
	world.free()
	expect_errors(["moved or deleted", "moved or deleted", "moved or deleted"])


func test_the_scenes_edits_go_only_into_a_new_save_and_only_once():
	var settings := {save_path = "user://sculpted.karst"}
	var world := add_plain(settings, {edits = "fill box 0 0 0 2 2 2 ore\nfill sphere 0 0 0 3 cheese\n"})
	check(not world.generate_terrain())
	expect_errors(["cheese"])
	world.edits = "fill box 4 0 0 6 2 2 ore\n"
	check(world.generate_terrain())
	equal([world.get_voxel(Vector3i.ONE), world.get_voxel(Vector3i(5, 1, 1))], [0, 2])
	world.set_voxel(Vector3i(5, 1, 1), 0)
	world.set_blob("karst.godot.edits", PackedByteArray())
	check(world.regenerate_terrain())
	equal(world.get_voxel(Vector3i(5, 1, 1)), 0)


func test_springs_are_saved_and_not_doubled():
	var world := add_plain({simulation = true, voxel_size = 0.5, save_path = "user://spring.karst"})
	var basin := AABB(Vector3(0, -4, 0), Vector3(4, 4, 4))
	world.carve_box(basin)
	for i in 2:
		check(world.add_spring(AABB(Vector3(1, -1, 1), Vector3.ONE / 2), world.find_material("water"), 4))
	check(world.regenerate_terrain())
	await frames(120)
	check(world.clear_springs())
	await frames(60)
	near(world.measure_liquid(basin, world.find_material("water")), 2 * 4 / 8.0, 0.05)


func test_springs_are_cleared_only_with_the_simulation_on():
	var world := add_plain({simulation = true, voxel_size = 0.5, save_path = "user://dry.karst"})
	var basin := AABB(Vector3(0, -4, 0), Vector3(4, 4, 4))
	var spring := AABB(Vector3(1, -1, 1), Vector3.ONE / 2)
	var water := world.find_material("water")
	world.carve_box(basin)
	check(world.add_spring(spring, water, 4))
	world.config.simulation = false
	check(world.regenerate_terrain())
	check(not world.add_spring(spring, water, 4) and not world.clear_springs())
	expect_errors(["`simulation` on", "`simulation` on"])
	world.config.simulation = true
	check(world.regenerate_terrain())
	await frames(60)
	check(world.clear_springs() and world.regenerate_terrain())
	await frames(60)
	near(world.measure_liquid(basin, water), 4 / 8.0, 0.05)


func test_every_generator_and_mesher_makes_meshes():
	for mesher in KarstWorldConfig.MESHER_NONE + 1:
		var settings := {mesher = mesher, generator = mesher % 3, detail_levels = 1, chunk_size = Vector3i(16, 32, 64), render_distance = 1}
		var world := add_world(settings, {registry = registry_of([{name = "grass"}])})
		await settle(world)
		equal(world.get_stats().meshes > 0, mesher != KarstWorldConfig.MESHER_NONE)
		world.free()


class Steps extends KarstGenerator:
	func _generate(origin: Vector3i, _step: int) -> PackedInt32Array:
		if origin != Vector3i(64, 0, -64):
			return [1 if origin.y < 0 else 0]
		var cells := PackedInt32Array()
		cells.resize(64 * 64 * 64)
		cells[9 + 64 * 20 + 64 * 64 * 41] = 2
		return cells


func test_a_script_generates():
	var world := add_world({generator = KarstWorldConfig.GENERATOR_SCRIPT, script_generator = Steps.new()})
	await settle(world)
	equal(world.get_voxels(Vector3i(73, 19, -23), Vector3i(1, 3, 1)), PackedInt32Array([0, 2, 0]))
	equal(world.raycast(Vector3(3, 3, 3), Vector3.DOWN, 9).distance, 3.0)


func test_air_knows_rooms_apertures_and_ways():
	var world := add_plain({voxel_size = 0.5})
	await settle(world)
	var cellar := Vector3(2, -9, 2)
	var sky := Vector3(2, 6, 2)
	world.carve_box(AABB(Vector3(0, -11, 0), Vector3(4, 4, 4)))
	var room := world.get_room(cellar)
	equal([room.volume, room.is_sealed, world.get_room(sky).is_sealed], [64.0, true, false])
	equal([world.get_room(Vector3(9, -9, 9)), world.is_air_connected(cellar, sky)], [{}, false])
	equal(world.find_flying_path(cellar, sky, 0.3).size(), 0)
	world.carve_box(AABB(Vector3(1, -8, 1), Vector3(2, 8, 2)))
	check(world.is_air_connected(cellar, sky))
	near(world.get_aperture(cellar, sky), 0.8, 0.21)
	near(world.find_flying_path(cellar, sky, 0.3)[-1], sky)
	world.fill_box(AABB(Vector3(10, 0, -3), Vector3(1, 3, 6)), 1)
	var way := Array(world.find_walking_path(Vector3(8, 0, 0), Vector3(14, 0, 0)))
	check(way.any(func(point): return abs(point.z) > 3), way)
	near(way[-1], Vector3(14, 0, 0), 0.3)


func test_a_handler_may_clear_the_terrain():
	var world := add_plain()
	world.edited.connect(func(_report): world.clear_terrain())
	equal(world.carve_sphere(Vector3(0.5, -9.5, 0.5), 0.1).removed_count, 1)
	world.loaded.connect(world.clear_terrain)
	world.generate_terrain()
	await until(func(): return not world.is_generated())


func test_the_probes_dig():
	var world := KarstWorld.new()
	world.config = with(KarstWorldConfig.new(), {save_path = "user://dig.karst"})
	stage.add_child(world)
	notes.opened_hash = str(world.get_hash())
	notes.removed = world.carve_sphere(Vector3(0.5, -4.5, 0.5), 12).removed
	notes.hash = str(world.get_hash())


func test_water_levels_out_and_holds_things_up():
	var world := add_plain({simulation = true, voxel_size = 0.5})
	var water := world.find_material("water")
	var basin := AABB(Vector3(0, -4, 0), Vector3(4, 4, 4))
	world.carve_box(basin)
	world.fill_box(AABB(Vector3(0, -4, 0), Vector3(2, 4, 4)), water)
	await until(func(): return abs(world.get_liquid(Vector3(3.7, -3, 2)).get("depth", 0) - 1) < 0.05)
	await frames(200)
	near(world.measure_liquid(basin, water), 32.0)
	near(world.get_liquid(Vector3(1, -3, 2)).to_bed, 1.0)
	equal(world.get_liquid(Vector3(1, -1, 2)), {})
	near(world.raycast(Vector3(1, 2, 2), Vector3.DOWN, 9).position.y, -4.0)
	equal(world.raycast(Vector3(1, 2, 2), Vector3.DOWN, 9, true).material, water)
	var lift := world.get_buoyancy(AABB(Vector3(1, -2.5, 1), Vector3.ONE))
	near(lift.mass, 500.0, 30)
	near(lift.centre, Vector3(1.5, -2.25, 1.5), 0.05)
	check(world.add_spring(AABB(Vector3(1, -1, 1), Vector3.ONE / 2), water, 4))
	await frames(120)
	check(world.clear_springs())
	await frames(60)
	near(world.measure_liquid(basin, water), 32 + 2 * 4 / 8.0, 0.05)


func test_caves_ring_and_walls_muffle():
	var world := add_plain()
	await settle(world)
	world.carve_sphere(Vector3(0, -30, 0), 12)
	var cave := world.get_acoustics(Vector3(0, -30, 0))
	var field := world.get_acoustics(Vector3(0, 2, 0))
	near(cave.volume, 4 * PI / 3 * 12 ** 3, 700)
	check(cave.openness == 0 and field.openness > 0.4 and cave.decay.y > 2, [cave, field])
	check(cave.reverb.room_size > 0.7 and cave.reverb.wet > field.reverb.wet, [cave, field])
	var effect = with(AudioEffectReverb.new(), cave.reverb)
	near(effect.room_size, cave.reverb.room_size)
	equal(world.get_acoustics(Vector3(50, -30, 0)), {})
	var clear := world.get_occlusion(Vector3(0, 1.5, 0.5), Vector3(9, 1.5, 0.5))
	equal([clear.volume_db, clear.cutoff_hz, clear.direction], [0.0, 20500.0, Vector3.RIGHT])
	world.fill_box(AABB(Vector3(4, 0, -3), Vector3(2, 4, 7)), 1)
	var through := world.get_occlusion(Vector3(0, 1.5, 0.5), Vector3(9, 1.5, 0.5))
	var round := world.get_occlusion(Vector3(0, 1.5, 0.5), Vector3(9, 1.5, 0.5), true)
	check(through.volume_db < -15 and through.cutoff_hz < 2000, through)
	check(round.volume_db > through.volume_db + 3 and round.direction.x < 0.99, round)
