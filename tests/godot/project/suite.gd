# Runs each test_ function of the script that extends it. An error that a test does not expect
# fails it. The first word after -- picks the tests whose names have it.
extends SceneTree

class Errors extends Logger:
	var mutex := Mutex.new()
	var heard := []

	func _log_error(_function, _file, _line, code, rationale, _notify, type, _traces):
		mutex.lock()
		heard.append(("Warning: " if type == ERROR_TYPE_WARNING else "") + (rationale if rationale else code))
		mutex.unlock()

	func take():
		mutex.lock()
		var taken := heard
		heard = []
		mutex.unlock()
		return taken

var errors := Errors.new()
var words := OS.get_cmdline_user_args()
var notes := {}
var stage: Node3D
var failures := 0


func _initialize():
	OS.add_logger(errors)
	await process_frame
	var ran := 0
	for method in get_script().get_script_method_list():
		if method.name.begins_with("test_") and (words.is_empty() or words[0] in method.name):
			print(method.name)
			ran += 1
			stage = Node3D.new()
			root.add_child(stage)
			await call(method.name)
			await process_frame
			stage.free()
			expect_errors([])
	check(ran > 0, "no test ran")
	OS.remove_logger(errors)
	if failures == 0:
		print("PASSED ", JSON.stringify(notes))
	quit(1 if failures else 0)


func check(holds, what = ""):
	if not holds:
		failures += 1
		var frames := get_stack().filter(func(frame): return not frame.source.ends_with("suite.gd"))
		print("FAILED: ", what, " at ", frames.slice(0, 2))
	return holds


func equal(actual, expected):
	return check(actual == expected, "%s is not %s" % [actual, expected])


func near(actual, expected, tolerance = 0.01):
	var gap = abs(actual - expected) if actual is float else (actual - expected).length()
	return check(gap <= tolerance, "%s is not near %s" % [actual, expected])


# Since the last call there has been one error for each pattern, in order.
func expect_errors(patterns):
	var heard = errors.take()
	if check(heard.size() == patterns.size(), "expected %s, but heard %s" % [patterns, heard]):
		for i in heard.size():
			check(RegEx.create_from_string(patterns[i]).search(heard[i]), heard[i])


func frames(count):
	for i in count:
		await process_frame


# With a fixed frame rate nothing sleeps, so this gives the workers their time.
func until(condition, seconds = 120):
	var deadline = Time.get_ticks_msec() + seconds * 1000
	while not condition.call():
		if Time.get_ticks_msec() > deadline:
			return check(false, "waited in vain")
		OS.delay_msec(2)
		await process_frame
	return true


func with(object, properties):
	for key in properties:
		check(key in object, key)
		object.set(key, properties[key])
	return object


func add_world(settings = {}, properties = {}) -> KarstWorld:
	var world: KarstWorld = with(KarstWorld.new(), properties)
	world.config = with(with(KarstWorldConfig.new(), {render_distance = 2, worker_threads = 2}), settings)
	stage.add_child(world)
	return world


# Rock below y = 0.
func add_plain(settings = {}, properties = {}) -> KarstWorld:
	return add_world(settings.merged({generator = KarstWorldConfig.GENERATOR_FIELD, field = "y"}), properties)


func settle(world):
	await frames(2)
	await until(world.is_settled)


func edit(properties) -> KarstEdit:
	return with(KarstEdit.new(), properties)


func registry_of(models, atlas = null) -> KarstVoxelRegistry:
	var registry := KarstVoxelRegistry.new()
	registry.atlas = atlas
	for properties in models:
		registry.add_model(with(KarstVoxelModel.new(), properties))
	return registry


func add_body(body, shape, position):
	var holder := CollisionShape3D.new()
	holder.shape = shape
	body.add_child(holder)
	body.position = position
	stage.add_child(body)
	return body


func cast_down(from):
	var query := PhysicsRayQueryParameters3D.create(from, from + Vector3.DOWN * 30)
	return stage.get_world_3d().direct_space_state.intersect_ray(query)
