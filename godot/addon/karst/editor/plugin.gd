@tool
extends EditorPlugin
## Shows the toolbar for a selected KarstWorld, and turns drags in the viewport into strokes.

const Stroke := preload("stroke.gd")
const Toolbar := preload("toolbar.gd")
const VoxImporter := preload("vox_importer.gd")
const REACH := 2048.0 # In voxels.

var toolbar: Toolbar
var _importer: VoxImporter
var _cursor: MeshInstance3D
var _world: KarstWorld
var _stroke: Stroke


func _enter_tree() -> void:
	_importer = VoxImporter.new()
	add_import_plugin(_importer)
	toolbar = Toolbar.new()
	toolbar.hide()
	add_control_to_container(CONTAINER_SPATIAL_EDITOR_MENU, toolbar)
	_cursor = _make_cursor()
	EditorInterface.get_editor_viewport_3d().add_child(_cursor)


func _exit_tree() -> void:
	remove_import_plugin(_importer)
	remove_control_from_container(CONTAINER_SPATIAL_EDITOR_MENU, toolbar)
	# As it quits, the editor still tells the plugin that nothing is selected.
	toolbar.queue_free()
	_cursor.queue_free()


func _handles(object: Object) -> bool:
	return object is KarstWorld


func _edit(object: Object) -> void:
	_end_stroke()
	_world = object as KarstWorld
	toolbar.world = _world
	_cursor.hide()


func _make_visible(visible: bool) -> void:
	toolbar.visible = visible


func _forward_3d_gui_input(camera: Camera3D, event: InputEvent) -> int:
	var mouse := event as InputEventMouse
	if mouse == null:
		return AFTER_GUI_INPUT_PASS
	if not is_instance_valid(_world) or not _world.is_generated() or toolbar.mode().is_empty():
		_cursor.hide()
		return AFTER_GUI_INPUT_PASS
	var voxel := _world.get_voxel_transform().basis.x.length()
	var from := camera.project_ray_origin(mouse.position)
	var way := camera.project_ray_normal(mouse.position)
	var hit := _world.raycast(from, way, REACH * voxel)
	_show_cursor(hit, toolbar.radius() * voxel)

	var button := event as InputEventMouseButton
	if button != null and button.button_index == MOUSE_BUTTON_LEFT:
		var was_stroking := _stroke != null
		_end_stroke()
		if button.pressed and not button.alt_pressed and not hit.is_empty():
			_stroke = Stroke.new(_world, toolbar.mode(), toolbar.radius(), toolbar.material_name(), hit)
		return AFTER_GUI_INPUT_STOP if was_stroking or _stroke != null else AFTER_GUI_INPUT_PASS
	if _stroke != null and event is InputEventMouseMotion:
		_stroke.drag(from, way, hit)
		return AFTER_GUI_INPUT_STOP
	return AFTER_GUI_INPUT_PASS


# The stroke has been applied as it went, so the action only records it.
func _end_stroke() -> void:
	if _stroke != null and is_instance_valid(_world):
		var history := get_undo_redo()
		history.create_action("Sculpt voxels", UndoRedo.MERGE_DISABLE, _world)
		history.add_do_property(_world, &"edits", _world.edits)
		history.add_undo_property(_world, &"edits", _stroke.edits_before)
		history.commit_action(false)
	_stroke = null


func _show_cursor(hit: Dictionary, radius: float) -> void:
	_cursor.visible = not hit.is_empty()
	if _cursor.visible:
		var position: Vector3 = hit.position
		_cursor.transform = Transform3D(Basis.from_scale(Vector3.ONE * 2 * radius), position)


func _make_cursor() -> MeshInstance3D:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.albedo_color = Color(1.0, 0.8, 0.3, 0.35)
	var cursor := MeshInstance3D.new()
	cursor.mesh = SphereMesh.new()
	cursor.material_override = material
	cursor.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	cursor.hide()
	return cursor
