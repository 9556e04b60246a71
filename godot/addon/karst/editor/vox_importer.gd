@tool
extends EditorImportPlugin
## Imports MagicaVoxel's files as KarstPrefab resources.


func _get_importer_name() -> String:
	return "karst.vox"


func _get_visible_name() -> String:
	return "Karst prefab"


func _get_recognized_extensions() -> PackedStringArray:
	return ["vox"]


func _get_save_extension() -> String:
	return "res"


func _get_resource_type() -> String:
	return "KarstPrefab"


func _get_priority() -> float:
	return 1.0


func _get_import_order() -> int:
	return IMPORT_ORDER_DEFAULT


func _get_preset_count() -> int:
	return 0


func _get_import_options(_path: String, _preset: int) -> Array[Dictionary]:
	return [{"name": "frame", "default_value": 0}]


func _get_option_visibility(_path: String, _option: StringName, _options: Dictionary) -> bool:
	return true


func _import(
	source: String, target: String, options: Dictionary, _variants: Array[String], _made: Array[String]
) -> Error:
	var frame: int = options.frame
	var prefab := KarstPrefab.load_vox(source, frame)
	if prefab == null:
		return ERR_FILE_CORRUPT
	return ResourceSaver.save(prefab, "%s.%s" % [target, _get_save_extension()])
