@tool
extends RefCounted
## One drag of a brush. It adds lines to the world's edit script, which the world applies at once.

const MOULDS: Array[String] = ["smoothen", "flatten"]
const LONGEST_STEP := 128.0 # In voxels. Past this, the pointer has slipped off to the horizon.

var edits_before: String

var _world: KarstWorld
var _to_grid: Transform3D
var _mode: String
var _radius: float
var _options := ""
var _plane: Plane
var _last: Vector3


## The mode is an edit script's, and the radius is in voxels.
func _init(world: KarstWorld, mode: String, radius: float, material: String, hit: Dictionary) -> void:
	var position: Vector3 = hit.position
	var normal: Vector3 = hit.normal
	edits_before = world.edits
	_world = world
	_to_grid = world.get_voxel_transform().affine_inverse()
	_mode = mode
	_radius = radius
	_plane = Plane(normal, position)
	_last = _to_grid * position
	if mode != "carve" and mode != "smoothen":
		_options += " " + material
	if mode == "flatten":
		_options += " plane %s 0 1 0" % _words(_last)
	if mode in MOULDS:
		_options += " blend %s" % String.num(minf(radius / 3, 16), 2)
	_add("sphere %s" % _words(_last))


## Goes on to where the pointer's ray now leads, as a capsule, so that a fast drag leaves no gaps.
func drag(from: Vector3, way: Vector3, hit: Dictionary) -> void:
	# Digging or building on its own result would run along the ray, so those keep to a plane.
	var keeps_to_plane := _mode == "carve" or _mode == "fill"
	var found: Variant = _plane.intersects_ray(from, way) if keeps_to_plane else hit.get("position")
	if found == null:
		return
	var position: Vector3 = found
	var next := _to_grid * position
	var step := _last.distance_to(next)
	if step >= _radius / 2 and step <= LONGEST_STEP:
		_add("capsule %s %s" % [_words(_last), _words(next)])
		_last = next


func _add(shape: String) -> void:
	var gap := "" if _world.edits.is_empty() or _world.edits.ends_with("\n") else "\n"
	_world.edits += "%s%s %s %s%s\n" % [gap, _mode, shape, String.num(_radius, 2), _options]


func _words(point: Vector3) -> String:
	return "%.2f %.2f %.2f" % [point.x, point.y, point.z]
