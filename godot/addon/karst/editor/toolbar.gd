@tool
extends HBoxContainer
## The buttons above the 3D viewport while a KarstWorld is selected.

# Each brush's name, and its mode in an edit script.
const BRUSHES := {
	"No brush": "",
	"Dig": "carve",
	"Build": "fill",
	"Paint": "paint",
	"Smoothen": "smoothen",
	"Flatten": "flatten",
}

var world: KarstWorld
var generate_button := Button.new()
var clear_button := Button.new()
var brushes := OptionButton.new()
var radius_box := SpinBox.new()
var materials := OptionButton.new()


func _init() -> void:
	_add_button(generate_button, "Generate", "Generates the preview again.", &"regenerate_terrain")
	_add_button(clear_button, "Clear", "Frees the preview. Your sculpting is kept.", &"clear_terrain")
	add_child(VSeparator.new())
	for brush: String in BRUSHES:
		brushes.add_item(brush)
	brushes.tooltip_text = "Drag in the viewport with the left button."
	add_child(brushes)
	radius_box.min_value = 0.5
	radius_box.max_value = 48
	radius_box.step = 0.5
	radius_box.value = 4
	radius_box.tooltip_text = "The brush's radius, in voxels."
	add_child(radius_box)
	materials.tooltip_text = "What to build or paint with."
	materials.get_popup().about_to_popup.connect(_list_materials)
	brushes.item_selected.connect(_list_materials.unbind(1))
	materials.add_item("rock")
	add_child(materials)


## As in an edit script, or empty with no brush.
func mode() -> String:
	return BRUSHES.values()[brushes.selected]


func radius() -> float:
	return radius_box.value


func material_name() -> String:
	_list_materials()
	return materials.get_item_text(materials.selected)


func _add_button(button: Button, text: String, tooltip: String, method: StringName) -> void:
	button.text = text
	button.tooltip_text = tooltip
	button.flat = true
	button.pressed.connect(func() -> void: world.call(method))
	add_child(button)


func _list_materials() -> void:
	if not is_instance_valid(world) or not world.is_generated():
		return
	var chosen := materials.get_item_text(materials.selected)
	var names := world.get_material_names().slice(1)
	materials.clear()
	for each in names:
		materials.add_item(each)
	materials.select(maxi(names.find(chosen), 0))
