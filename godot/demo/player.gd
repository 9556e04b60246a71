extends CharacterBody3D
## A first-person player who walks, digs and builds: by the block, or by the ball on smooth ground.

const SPEED := 5.5
const JUMP_SPEED := 7.5
const GRAVITY := 20.0
const REACH := 8.0
const BALL_RADIUS := 0.8
const TURN_PER_PIXEL := 0.003
const BLOCK_MATERIALS: Array[String] = ["bricks", "planks", "glass", "lamp", "water"]
const SMOOTH_MATERIALS: Array[String] = ["rock", "sandstone", "crystal", "water"]

var world: KarstWorld
var _choice := 0

@onready var camera: Camera3D = $Camera


func _ready() -> void:
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED


func _physics_process(delta: float) -> void:
	var wish := Input.get_vector(&"left", &"right", &"forward", &"back") * SPEED
	velocity = basis * Vector3(wish.x, velocity.y - GRAVITY * delta, wish.y)
	if is_on_floor() and Input.is_action_pressed(&"jump"):
		velocity.y = JUMP_SPEED
	move_and_slide()


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion != null and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		rotate_y(-motion.relative.x * TURN_PER_PIXEL)
		camera.rotation.x = clampf(camera.rotation.x - motion.relative.y * TURN_PER_PIXEL, -1.55, 1.55)
	elif event.is_action_pressed(&"ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event.is_action_pressed(&"next_material"):
		_choice += 1
	elif event.is_action_pressed(&"dig"):
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
		_use(_dig)
	elif event.is_action_pressed(&"build"):
		_use(_build)
	elif event.is_action_pressed(&"blast"):
		_use(_blast)


func material_name() -> String:
	var names := BLOCK_MATERIALS if _is_blocky() else SMOOTH_MATERIALS
	return names[_choice % names.size()]


func _is_blocky() -> bool:
	return world.config.mesher <= KarstWorldConfig.MESHER_GREEDY


func _use(tool: Callable) -> void:
	var hit := world.raycast(camera.global_position, -camera.global_basis.z, REACH)
	if not hit.is_empty():
		tool.call(hit.position, hit.voxel, hit.before)


func _dig(point: Vector3, voxel: Vector3i, _before: Vector3i) -> void:
	if _is_blocky():
		world.set_voxel(voxel, 0)
	else:
		world.carve_sphere(point, BALL_RADIUS)


func _build(point: Vector3, _voxel: Vector3i, before: Vector3i) -> void:
	var material := world.find_material(material_name())
	var body := AABB(position - Vector3(0.35, -0.01, 0.35), Vector3(0.7, 1.8, 0.7))
	if _is_blocky() and not body.grow(0.5).has_point(world.voxel_to_world(before)):
		world.set_voxel(before, material)
	elif not _is_blocky() and not body.grow(BALL_RADIUS).has_point(point):
		world.fill_sphere(point, BALL_RADIUS, material)


func _blast(point: Vector3, _voxel: Vector3i, _before: Vector3i) -> void:
	world.explode(point, 3 if _is_blocky() else 300)
