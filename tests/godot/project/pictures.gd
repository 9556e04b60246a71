# Needs a window. The second word after -- names a folder to keep the pictures in.
extends "suite.gd"

const SIDES := ["left", "right", "bottom", "top", "back", "front"]
const NORMALS := [Vector3.LEFT, Vector3.RIGHT, Vector3.DOWN, Vector3.UP, Vector3.FORWARD, Vector3.BACK]
const COLOURS := [Color.RED, Color.GREEN, Color.BLUE, Color.YELLOW, Color.CYAN, Color.WHITE]
const BACKDROP := Color.MAGENTA

var camera: Camera3D


# Unlit, so that a pixel is its tile's colour.
func add_camera():
	camera = Camera3D.new()
	camera.environment = with(Environment.new(), {
		background_mode = Environment.BG_COLOR,
		background_color = BACKDROP,
		ambient_light_source = Environment.AMBIENT_SOURCE_COLOR,
		ambient_light_color = Color.WHITE,
		reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED,
	})
	stage.add_child(camera)


func shoot(name) -> Image:
	await frames(2)
	await RenderingServer.frame_post_draw
	var image := root.get_texture().get_image()
	if words.size() > 1:
		image.save_png(words[1].path_join(name + ".png"))
	return image


# Nothing is drawn while it loads, as that is slow in software.
func load_unseen(world):
	RenderingServer.render_loop_enabled = false
	await settle(world)
	RenderingServer.render_loop_enabled = true


func is_like(a: Color, b: Color):
	return Vector3(a.r - b.r, a.g - b.g, a.b - b.b).length() < 0.3


func count_backdrop(image: Image):
	var count := 0
	image.convert(Image.FORMAT_RGB8)
	var bytes := image.get_data()
	for i in range(0, bytes.size(), 3):
		count += int(bytes[i + 2] > bytes[i + 1] + 100 and bytes[i] > bytes[i + 1] + 100)
	return count


# Six tiles of an atlas of 4 by 2, each with its top left quarter black. The last is half holes.
func make_atlas():
	var image := Image.create_empty(32, 16, false, Image.FORMAT_RGBA8)
	for i in 6:
		image.fill_rect(Rect2i(i % 4 * 8, i / 4 * 8, 8, 8), COLOURS[i])
		image.fill_rect(Rect2i(i % 4 * 8, i / 4 * 8, 4, 4), Color.BLACK)
	image.fill_rect(Rect2i(24, 8, 4, 8), Color.GREEN)
	return ImageTexture.create_from_image(image)


func add_dice(mesher, properties = {}):
	var dice := {name = "dice", atlas_size = Vector2i(4, 2)}
	for i in 6:
		dice["tile_" + SIDES[i]] = Vector2i(i % 4, i / 4)
	var leaves := {name = "leaves", atlas_size = Vector2i(4, 2), opacity = KarstVoxelModel.OPACITY_CUTOUT, tile_front = Vector2i(3, 1)}
	var glass := {name = "glass", atlas_size = Vector2i(4, 2), opacity = KarstVoxelModel.OPACITY_TRANSLUCENT, tile_front = Vector2i(1, 1), colour = Color(0, 1, 0, 0.5)}
	var registry := registry_of([dice, leaves, glass], make_atlas())
	var world := add_world({generator = KarstWorldConfig.GENERATOR_EMPTY, mesher = mesher}, properties.merged({registry = registry}))
	world.fill_box(AABB(-2 * Vector3.ONE, 4 * Vector3.ONE), 1)
	await load_unseen(world)
	return world


func colour_at(image, position):
	return image.get_pixelv(camera.unproject_position(position))


# With the wrong winding, the camera would see the inside of the far face.
func check_faces(name):
	for side in 6:
		var normal: Vector3 = NORMALS[side]
		var up := Vector3.UP if normal.y == 0 else Vector3.FORWARD * normal.y
		camera.look_at_from_position(normal * 6, Vector3.ZERO, up)
		var image := await shoot(name + "_" + SIDES[side])
		for x in 8:
			for y in 8:
				var place := 2 * normal + camera.basis * Vector3(x / 2.0 - 1.75, 1.75 - y / 2.0, 0)
				var expected: Color = Color.BLACK if x % 2 == 0 and y % 2 == 0 else COLOURS[side]
				if not check(is_like(colour_at(image, place), expected), [name, SIDES[side], x, y]):
					return


func test_each_face_has_its_tile_upright():
	notes.method = RenderingServer.get_current_rendering_method()
	add_camera()
	for mesher in [KarstWorldConfig.MESHER_CULLED, KarstWorldConfig.MESHER_TEXTURED, KarstWorldConfig.MESHER_GREEDY]:
		var world = await add_dice(mesher)
		await check_faces("mesher%d" % mesher)
		world.free()


func test_a_standard_material_shows_the_textured_mesher():
	add_camera()
	var material = with(StandardMaterial3D.new(), {albedo_texture = make_atlas(), texture_filter = 0})
	await add_dice(KarstWorldConfig.MESHER_TEXTURED, {solid_material = material})
	await check_faces("standard")


func test_leaves_and_glass_are_seen_through_and_corners_are_shaded():
	add_camera()
	var world = await add_dice(KarstWorldConfig.MESHER_GREEDY)
	world.set_voxel(Vector3i(-4, 0, 0), 2)
	world.set_voxel(Vector3i(3, 0, 0), 3)
	world.set_voxel(Vector3i(0, 0, 2), 1)
	with(camera, {position = Vector3(0, 0, 9), projection = Camera3D.PROJECTION_ORTHOGONAL, size = 6})
	await load_unseen(world)
	var image := await shoot("see_through")
	check(is_like(colour_at(image, Vector3(-3.75, 0.25, 1)), Color.GREEN))
	check(is_like(colour_at(image, Vector3(-3.25, 0.25, 1)), BACKDROP))
	var tinted = colour_at(image, Vector3(3.75, 0.25, 1))
	check(tinted.r > 0.4 and tinted.g > 0.4 and tinted.r < 0.9, tinted)
	check(colour_at(image, Vector3(-0.1, 0.25, 2)).r < colour_at(image, Vector3(-1.1, 0.25, 2)).r - 0.1)
	world.hide()
	equal(count_backdrop(await shoot("hidden")), image.get_width() * image.get_height())


# The game's materials get every attribute, and the ready-made ones get packed corners.
func test_the_addons_shader_draws_the_same_as_the_games_own():
	add_camera()
	camera.look_at_from_position(Vector3(3.3, 30, 7.7), Vector3(60, 0, -40))
	stage.add_child(with(DirectionalLight3D.new(), {rotation = Vector3(-1, 0.4, 0)}))
	var shader = with(Shader.new(), {code = "shader_type spatial;\n" + FileAccess.get_file_as_string("voxels.gdshaderinc")})
	var images := []
	var own = with(ShaderMaterial.new(), {shader = shader})
	own.set_shader_parameter("atlas", make_atlas())
	var grass := {name = "grass", atlas_size = Vector2i(4, 2), tile_top = Vector2i(1, 1), colour = Color(0.5, 0.6, 0.2), roughness = 0.6, emission = 0.3}
	for material in [null, own]:
		var world := add_world({detail_levels = 1, render_distance = 1}, {solid_material = material, registry = registry_of([grass], make_atlas())})
		world.carve_sphere(Vector3(30, 0, -10), 12) # Soil and rock have no tiles.
		await load_unseen(world)
		images.append(await shoot("shader%d" % images.size()))
		world.free()
	check(count_backdrop(images[0]) < images[0].get_width() * images[0].get_height() * 0.7)
	# Of 255. Where two blocks tie in depth, the order of drawing decides a pixel, which adds about 0.4.
	near(images[0].compute_image_metrics(images[1], false).root_mean_squared, 0.0, 1.0)


# The ground fills the view, so any pixel of the backdrop is a gap between blocks or levels.
func test_the_ground_has_no_gaps():
	add_camera()
	camera.fov = 50
	camera.look_at_from_position(Vector3(3.3, 50, 7.7), Vector3(60, 0, -40))
	for mesher in [KarstWorldConfig.MESHER_GREEDY, KarstWorldConfig.MESHER_MARCHING_CUBES]:
		var world := add_world({mesher = mesher, detail_levels = 5, chunk_size = Vector3i(16, 16, 16), render_distance = 4})
		await load_unseen(world)
		equal(count_backdrop(await shoot("ground%d" % mesher)), 0)
		world.free()
	var thin := add_world({generator = KarstWorldConfig.GENERATOR_EMPTY})
	thin.fill_box(AABB(Vector3(-100, 0, -100), Vector3(200, 1, 200)), 1)
	camera.look_at_from_position(Vector3(0, 30, 0), Vector3.ZERO, Vector3.FORWARD)
	await load_unseen(thin)
	equal(count_backdrop(await shoot("whole")), 0)
	thin.set_voxel(Vector3i.ZERO, 0)
	await load_unseen(thin)
	check(count_backdrop(await shoot("holed")) > 0, "a planted gap was not found")
