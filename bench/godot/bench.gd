extends SceneTree
## Measures the addon for addon.c. Words after -- may choose among fill, flight and dig.
##
## With a window, meshes are really uploaded, but nothing is in view: a software renderer would
## otherwise take the cores that the workers need.

const SurfaceToolMesher := preload("surface_tool_mesher.gd")
const FLIGHT_SPEED := 20.0
const FLIGHT_FRAMES := 1500
const FILLS := 9
const SHADER_SECONDS := 5.0
const DIGS := 100

var _figures: Array[float] = []
var _world: KarstWorld
var _viewer: KarstViewer


func _initialize() -> void:
	Engine.max_fps = 60
	var topics := OS.get_cmdline_user_args()
	await process_frame
	for topic: String in topics if topics else PackedStringArray(["fill", "flight", "dig"]):
		_viewer = KarstViewer.new()
		_viewer.position.y = 10
		_world = KarstWorld.new()
		root.add_child(_viewer)
		root.add_child(_world)
		await call("_" + topic)
		await process_frame
		_world.free()
		_viewer.free()
	print("FIGURES ", " ".join(_figures.map(func(figure: float) -> String: return str(figure))))
	quit()


func _busy_ms() -> float:
	var microseconds: int = _world.get_stats().busy_usec
	return microseconds / 1000.0


func _percentile(values: Array[float], share: float) -> float:
	values.sort()
	return values[ceili(share * values.size()) - 1]


# The peer is spared generating and copying the voxels, and the blocks that are all sky or all rock.
func _fill() -> void:
	var first := await _time_fill()
	await create_timer(SHADER_SECONDS).timeout
	var times: Array[float] = []
	for fill in FILLS:
		times.append(await _time_fill())
	var own := _percentile(times, 0.5)
	var theirs := 0.0
	var reach := KarstWorldConfig.new().render_distance
	for x in range(-reach, reach):
		for z in range(-reach, reach):
			if Vector2(x + 0.5, z + 0.5).length() < reach:
				theirs += _time_peer(Vector3i(x, -1, z)) + _time_peer(Vector3i(x, 0, z))
	_figures.append_array([first, own, theirs])


func _time_fill() -> float:
	_world.clear_terrain()
	var start := Time.get_ticks_usec()
	_world.generate_terrain()
	await _world.loaded
	return (Time.get_ticks_usec() - start) / 1000.0


func _time_peer(block: Vector3i) -> float:
	var size := SurfaceToolMesher.SIZE
	var voxels := _world.get_voxels(block * size - Vector3i.ONE, Vector3i.ONE * (size + 2))
	var start := Time.get_ticks_usec()
	SurfaceToolMesher.mesh(voxels)
	return (Time.get_ticks_usec() - start) / 1000.0


# A character flies with the viewer, so colliders are made all the way.
func _flight() -> void:
	var body := CharacterBody3D.new()
	body.shape_owner_add_shape(body.create_shape_owner(body), CapsuleShape3D.new())
	_viewer.add_child(body)
	await _world.loaded
	var times: Array[float] = []
	var unready := 0
	var before := _busy_ms()
	for frame in FLIGHT_FRAMES:
		_viewer.position += Vector3(0.8, 0, -0.6) * FLIGHT_SPEED * minf(root.get_process_delta_time(), 0.1)
		await process_frame
		times.append(_busy_ms() - before)
		before += times[-1]
		unready += int(_world.raycast(_viewer.position + Vector3(160, 0, -120), Vector3.DOWN, 30).is_empty())
	for share: float in [0.5, 0.99, 1.0]:
		_figures.append(_percentile(times, share))
	_figures.append(unready)


# Each dig is made in a frame's _process(), after the world's own, which is the worst time.
func _dig() -> void:
	await _world.loaded
	var waits: Array[float] = []
	var random := RandomNumberGenerator.new()
	random.seed = 1
	for dig in DIGS:
		var above := Vector3(random.randf_range(-24, 24), 10, random.randf_range(-24, 24))
		var centre: Vector3 = _world.raycast(above, Vector3.DOWN, 100).position
		var bounds := _world.carve_sphere(centre, 3).bounds
		var frames := 0
		while not _world.is_area_ready(bounds):
			await _end_of_frame()
			frames += 1
		waits.append(frames)
		await _end_of_frame()
	_figures.append(_percentile(waits, 1))


# Timers fire after all nodes have been processed.
func _end_of_frame() -> void:
	await process_frame
	await create_timer(0).timeout
