extends "suite.gd"

const BORDERS := 500
const BLOCK := 32

class Runner extends CharacterBody3D:
	var pace := Vector3.ZERO
	var teleport = null

	func _physics_process(delta):
		if teleport != null:
			position = teleport
			teleport = null
		velocity = Vector3(pace.x, velocity.y - 30 * delta, pace.z)
		if is_on_wall():
			velocity.y = 8
		move_and_slide()


func add_runner(position):
	return add_body(Runner.new(), with(CapsuleShape3D.new(), {radius = 0.35}), position)


func add_ball(position):
	var ball := RigidBody3D.new()
	ball.continuous_cd = true
	ball.can_sleep = false
	return add_body(ball, with(SphereShape3D.new(), {radius = 1.5}), position)


func is_above_ground(world, body):
	var voxel = world.world_to_voxel(body.position)
	return check(world.get_voxel(voxel + Vector3i.UP) == 0, "%s is underground at %s" % [body, body.position])


# No viewer follows them, and no frame waits for the workers. They pass the origin halfway, as 8 km
# from it a float's step is as large as a character's default margin.
func cross_borders(settings):
	var world := add_world(settings)
	var bodies := [add_runner(Vector3(-4000, 9, -3880)), add_ball(Vector3(4000, 9, 3890))]
	bodies[0].safe_margin = 0.01
	var pace := Vector3(24, 0, 23)
	bodies[0].pace = pace
	var crossed := [0, 0]
	var blocks := bodies.map(func(body): return (body.position / BLOCK).floor())
	var total_height := 0.0
	var steps := 0
	while crossed.min() < BORDERS and check(steps < 60000, crossed):
		await physics_frame
		steps += 1
		var fall = bodies[1].linear_velocity.y
		bodies[1].linear_velocity = Vector3(-pace.x, min(fall - 0.5, 8), -pace.z)
		for i in 2:
			var block = (bodies[i].position / BLOCK).floor()
			crossed[i] += int(block.x != blocks[i].x) + int(block.z != blocks[i].z)
			blocks[i] = block
			total_height += bodies[i].position.y
			if not is_above_ground(world, bodies[i]):
				return
	check(total_height / steps / 2 < 5, "they flew")


func test_bodies_cross_borders_of_cubes():
	await cross_borders({terrain_height = 3, frequency = 0.01})


func test_bodies_cross_borders_of_smooth_ground():
	await cross_borders({mesher = KarstWorldConfig.MESHER_MARCHING_CUBES, frequency = 0.01})


func test_bodies_stand_right_after_spawning_and_teleporting():
	var world := add_plain()
	var runner = add_runner(Vector3(7000, 1.01, 0))
	var ball = add_ball(Vector3(-7000, 1.51, 0))
	var random := RandomNumberGenerator.new()
	random.seed = 1
	for jump in 20:
		for i in 12:
			await physics_frame
			check(runner.position.y > 0.6 and ball.position.y > 1.1, [jump, runner.position, ball.position])
		check(runner.is_on_floor())
		var far := Vector3(random.randi_range(-200, 200) * BLOCK, 0, random.randi_range(-200, 200) * BLOCK)
		if jump % 2:
			await process_frame
			runner.position = far + Vector3.UP * 1.01
		else:
			runner.teleport = far + Vector3.UP * 1.01
		runner.velocity.y = -15
		ball.position = -far + Vector3.UP * 1.51
		ball.linear_velocity = Vector3.DOWN * 15
	world.free()


func test_without_collision_a_body_falls():
	notes.engine = stage.get_world_3d().direct_space_state.get_class()
	add_plain({collision = false})
	var runner = add_runner(Vector3(0, 1.01, 0))
	await frames(30)
	check(runner.position.y < -1)


func test_a_large_body_has_ground_under_its_ends():
	var world := add_plain({collision_distance = 0})
	for x in [-45, 45]:
		world.fill_box(AABB(Vector3(x - 1, 0, -2), Vector3(2, 6, 4)), 1)
	var beam = add_body(RigidBody3D.new(), with(BoxShape3D.new(), {size = Vector3(94, 1, 2)}), Vector3(0, 7, 0))
	await frames(90)
	near(beam.position.y, 6.5, 0.1)


func test_colliders_follow_digs_and_the_transform():
	var world := add_plain({collision_layer = 5})
	var spot := Vector3(3.5, 9, 3.5)
	await until(func(): return world.is_area_ready(AABB(Vector3(-8, -16, -8), Vector3(24, 32, 24))))
	equal(cast_down(spot).collider, world)
	near(cast_down(spot).position.y, 0.0)
	near(cast_down(spot).normal, Vector3.UP)
	world.carve_box(AABB(Vector3(2, -4, 2), Vector3(3, 4, 3)))
	check(not world.is_area_ready(AABB(Vector3(2, -4, 2), Vector3.ONE)))
	await frames(2)
	near(cast_down(spot).position.y, -4.0)
	world.position.y = 2
	await frames(2)
	near(cast_down(spot).position.y, -2.0)
	world.scale = Vector3.ONE * 1.5
	await until(func(): return world.is_area_ready(AABB(Vector3(0, -8, 0), Vector3(8, 16, 8))))
	near(cast_down(spot).position.y, -4.0)
	stage.remove_child(world)
	equal(cast_down(spot), {})
	stage.add_child(world)
	near(cast_down(spot).position.y, -4.0)
	var far := AABB(Vector3(5000, -8, 0), Vector3(8, 16, 8))
	await until(func(): return world.is_area_ready(far))
	near(cast_down(Vector3(5004, 9, 4)).position.y, 2.0)


func test_a_sleeping_body_falls_into_a_hole():
	var world := add_plain()
	var crate = add_body(RigidBody3D.new(), BoxShape3D.new(), Vector3(4, 0.5, 4))
	await until(func(): return crate.sleeping)
	world.carve_box(AABB(Vector3(2, -3, 2), Vector3(4, 3, 4)))
	await frames(90)
	near(crate.position.y, -2.5, 0.1)


func add_pillar(world):
	world.fill_box(AABB(Vector3(0, 0, 0), Vector3(4, 6, 4)), world.find_material("ore"))


func ore_in(world):
	return world.get_voxels(Vector3i(-8, 0, -8), Vector3i(20, 8, 20)).count(world.find_material("ore"))


func test_what_is_cut_loose_falls():
	var world := add_plain({simulation = true})
	add_pillar(world)
	var heard := []
	world.collapsed.connect(func(bounds, voxels, mass): heard.append([bounds, voxels, mass]))
	check(world.is_supported(Vector3(1, 5.5, 1)))
	world.carve_box(AABB(Vector3(0, 0, 0), Vector3(4, 4, 4)))
	var landing = await world.landed
	equal(heard, [[AABB(Vector3(0, 4, 0), Vector3(4, 2, 4)), 32, 32 * 4500.0]])
	equal([landing[0].position.y, ore_in(world)], [0.0, 32])


func test_debris_falls_as_a_body_and_settles():
	var world := add_plain({simulation = true, collapse_as_debris = true})
	add_pillar(world)
	world.carve_box(AABB(Vector3(0, 0, 0), Vector3(4, 4, 4)))
	var debris: KarstDebris = await world.debris_created
	near(debris.global_position, Vector3(2, 5, 2), 0.05)
	equal([debris.voxel_count, debris.mass, ore_in(world)], [32, 32 * 4500.0, 0])
	equal((await world.edited).added, {"ore": 32})
	equal(world.get_voxels(Vector3i.ZERO, Vector3i(4, 2, 4)).count(0), 0)
	await frames(2)
	check(not is_instance_valid(debris))


func test_a_blast_throws_all_that_it_takes():
	var world := add_plain({voxel_size = 0.25})
	var taken := []
	world.edited.connect(func(report): taken.append(report.removed_count))
	var shards := world.break_off(edit({shape = KarstEdit.SHAPE_BLAST, position = Vector3(0, -0.5, 0), energy = 100}), 6)
	check(shards.size() in range(2, 7))
	equal(shards.get_typed_class_name(), &"KarstDebris")
	equal([shards.reduce(func(sum, shard): return sum + shard.voxel_count, 0)], taken)
	check(shards.any(func(shard): return shard.linear_velocity.length() > 0.1))
	shards[0].free()
	await frames(20)
	world.clear_terrain()
	await frames(2)
	equal(world.get_child_count(), 0)


func test_debris_keeps_to_the_worlds_layers():
	var world := add_plain({collision_layer = 4}, {layers = 2})
	world.fill_box(AABB(Vector3(0, 3, 0), 2 * Vector3.ONE), world.find_material("ore"))
	var debris: KarstDebris = world.break_off(edit({position = Vector3(1, 4, 1), radius = 2}), 1)[0]
	debris.settles = false
	equal(debris.get_child(0).layers, 2)
	await frames(120)
	near(debris.global_position.y, 1.0, 0.2)


func test_a_script_may_clear_the_terrain_as_debris_enters_the_tree():
	var world := add_plain({voxel_size = 0.25})
	var taken := []
	world.edited.connect(func(report): taken.append(report.removed_count))
	world.child_entered_tree.connect(func(_debris): world.clear_terrain())
	var shards := world.break_off(edit({shape = KarstEdit.SHAPE_BLAST, position = Vector3(0, -0.5, 0), energy = 100}), 6)
	check(shards.size() > 1)
	equal([shards.reduce(func(sum, shard): return sum + shard.voxel_count, 0)], taken)
	await frames(2)
	equal([world.is_generated(), world.get_child_count()], [false, 0])
