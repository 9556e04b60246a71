# Prints, as one line of JSON, what Godot makes of each glTF file named after "--".
extends SceneTree


func describe(mesh: Mesh, surface: int, place: Transform3D) -> Dictionary:
	var arrays := mesh.surface_get_arrays(surface)
	var points: PackedVector3Array = place * arrays[Mesh.ARRAY_VERTEX]
	var normals: PackedVector3Array = arrays[Mesh.ARRAY_NORMAL]
	var indices: PackedInt32Array = arrays[Mesh.ARRAY_INDEX]
	var box := AABB(points[0], Vector3.ZERO)
	var volume := 0.0
	var facing := 1.0
	for i in range(0, indices.size(), 3):
		# Godot's front faces are clockwise.
		var a := points[indices[i]]
		var b := points[indices[i + 2]]
		var c := points[indices[i + 1]]
		var cross := (b - a).cross(c - a)
		volume += cross.dot(a - points[0]) / 6
		facing = minf(facing, cross.normalized().dot(normals[indices[i]]))
		box = box.expand(a).expand(b).expand(c)
	var material: StandardMaterial3D = mesh.surface_get_material(surface)
	var colour := material.albedo_color
	var texture := material.albedo_texture
	return {
		"bounds": [box.position, box.end].map(func(at): return [at.x, at.y, at.z]),
		"volume": volume,
		"facing": facing,
		"colour": [colour.r8, colour.g8, colour.b8, colour.a8],
		"emission": material.emission_energy_multiplier if material.emission_enabled else 0.0,
		"transparent": material.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED,
		"texture_width": texture.get_width() if texture else 0,
	}


func _init() -> void:
	var files := {}
	for path in OS.get_cmdline_user_args():
		var document := GLTFDocument.new()
		var state := GLTFState.new()
		if document.append_from_file(path, state) != OK:
			continue
		var scene := document.generate_scene(state)
		var surfaces := []
		for node: MeshInstance3D in scene.find_children("*", "MeshInstance3D", true, false):
			for surface in node.mesh.get_surface_count():
				surfaces.append(describe(node.mesh, surface, node.transform))
		files[path.get_file()] = surfaces
		scene.free()
	print(JSON.stringify(files))
	quit()
