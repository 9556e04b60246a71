extends "suite.gd"


func refused(pattern, settings, properties = {}):
	var world := add_world(settings, properties)
	await frames(5)
	expect_errors(["^Karst: .*" + pattern])
	check(not world.is_generated())
	world.free()


func test_a_bad_config_gives_one_error():
	await refused("needs a registry", {mesher = KarstWorldConfig.MESHER_TEXTURED})
	await refused("chunk_size is \\(32, 0, 32\\)", {chunk_size = Vector3i(32, 0, 32)})
	await refused("seed is -1", {seed = -1})
	await refused("voxel_size is -?nan", {voxel_size = NAN})
	await refused("render_distance is 61, but must be from 1 to 60", {render_distance = 61})
	await refused("field:1:", {generator = KarstWorldConfig.GENERATOR_FIELD, field = "y +"})
	await refused("defines _generate", {generator = KarstWorldConfig.GENERATOR_SCRIPT})
	await refused("edits:2: .*cheese", {}, {edits = "\nfill sphere 0 0 0 3 cheese"})


func test_a_bad_registry_gives_one_error():
	var outside := {name = "brick", atlas_size = Vector2i(4, 2), tile_top = Vector2i(1, 2)}
	await refused("tile_top of model \"brick\" is \\(1, 2\\).* 4 by 2", {}, {registry = registry_of([outside])})
	await refused("model 1 .* needs a name", {}, {registry = registry_of([{name = "a"}, {}])})
	await refused("no space", {}, {registry = registry_of([{name = "red brick"}])})
	await refused("brick", {}, {registry = registry_of([{name = "brick"}, {name = "brick"}])})
	var holed := KarstVoxelRegistry.new()
	holed.models.resize(1)
	await refused("model 0 .* is empty", {}, {registry = holed})


func test_an_unwritable_or_foreign_save_gives_one_error():
	var file := FileAccess.open("user://plain.txt", FileAccess.WRITE)
	file.store_string("This is no world, and nothing may write over it.")
	file.close()
	await refused("plain.txt", {save_path = "user://plain.txt"})
	await refused("plain.txt/world.karst", {save_path = "user://plain.txt/world.karst"})
	await refused("absent/world.karst", {save_path = "res://absent/world.karst"})
	check(FileAccess.get_file_as_string("user://plain.txt").begins_with("This is no world"))
	var first := add_world({save_path = "user://seeded.karst"})
	first.generate_terrain()
	await refused("seeded.karst", {save_path = "user://seeded.karst"})
	first.free()
	await refused("seed", {save_path = "user://seeded.karst", seed = 5})


class Faulty extends KarstGenerator:
	func _generate(_origin: Vector3i, _step: int) -> PackedInt32Array:
		var nothing = null
		return nothing.voxels


class Stranger extends KarstGenerator:
	func _generate(_origin: Vector3i, _step: int) -> PackedInt32Array:
		return [999]


func test_a_faulty_script_is_called_once_and_gives_one_error():
	add_world({generator = KarstWorldConfig.GENERATOR_SCRIPT, script_generator = Faulty.new()})
	await until(func(): return errors.heard.size() >= 2)
	await frames(100)
	expect_errors(["voxels", "^Warning: Karst: .*_generate\\(\\) failed"])


func test_a_script_that_names_no_material_gives_one_error():
	add_world({generator = KarstWorldConfig.GENERATOR_SCRIPT, script_generator = Stranger.new()})
	await until(func(): return errors.heard.size() >= 1)
	await frames(100)
	expect_errors(["999"])


func test_a_wrong_argument_type_gives_one_error():
	var world = add_plain()
	var calls := [
		func(): world.call("carve_sphere", "here", 1),
		func(): world.call("carve_sphere", Vector3.ZERO),
		func(): world.call("apply", KarstWorldConfig.new()),
		func(): world.call("set_config", KarstVoxelRegistry.new()),
		func(): world.call("get_voxel", Vector3i.ZERO, 1),
	]
	for wrong in calls:
		wrong.call()
		expect_errors(["argument"])
	equal(world.call("carve_sphere", Vector3i(0, -9, 0), 1).removed_count, 8)


func test_a_refused_edit_gives_one_error_and_changes_nothing():
	var world := add_plain()
	var cases := {
		"2\\^30|limit": func(): return world.carve_sphere(Vector3(NAN, 0, 0), 1),
		"radius": func(): return world.carve_sphere(Vector3.ZERO, -1),
		"limit of 1024": func(): return world.carve_sphere(Vector3.ZERO, 5000),
		"-1 is no material": func(): return world.fill_sphere(Vector3.ZERO, 1, world.find_material("cheese")),
		"99 is no material": func(): return world.set_voxels(Vector3i.ZERO, Vector3i(2, 1, 1), [1, 99]),
		"needs 8 materials, not 1": func(): return world.set_voxels(Vector3i.ZERO, Vector3i(2, 2, 2), [1]),
		"must hold from 1": func(): return world.set_voxels(Vector3i.ZERO, Vector3i.MAX, [1]),
		"edit is null": func(): return world.apply(null),
		"prefab is null": func(): return world.stamp(null, Vector3.ZERO),
		"prefab": func(): return world.stamp(KarstPrefab.new(), Vector3.ZERO),
		"not loaded": func(): return world.apply(edit({position = Vector3(9000, 0, 0), load_first = false})),
		"no KarstEdit.Shape": func(): return world.apply(edit({shape = 77})),
	}
	for pattern in cases:
		check(cases[pattern].call().error != "", pattern)
		expect_errors([pattern])
	equal(world.get_hash(), 0)
	equal([world.get_voxel(Vector3i.MAX), world.raycast(Vector3.ZERO, Vector3.ZERO, 1), world.save()], [-1, {}, false])
	equal(KarstPrefab.load_vox("res://suite.gd"), null)
	expect_errors(["2\\^30|limit", "direction", "no file to save to", "suite.gd"])
	world.clear_terrain()
	check(world.carve_sphere(Vector3.ZERO, 1).error != "")
	expect_errors(["call generate_terrain"])
