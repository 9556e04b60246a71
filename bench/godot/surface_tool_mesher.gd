extends RefCounted
## The mesher that a game would write in GDScript: a quad for each face between solid and air.

const SIZE := 32
const ROW := SIZE + 2
const STEPS: Array[int] = [-1, 1, -ROW, ROW, -ROW * ROW, ROW * ROW]
const NORMALS: Array[Vector3] = [
	Vector3.LEFT, Vector3.RIGHT, Vector3.DOWN, Vector3.UP, Vector3.FORWARD, Vector3.BACK
]
const CORNERS: Array[Vector2] = [
	Vector2(0, 0), Vector2(0, 1), Vector2(1, 1), Vector2(0, 0), Vector2(1, 1), Vector2(1, 0)
]


## Meshes a block that has one voxel of padding all round.
static func mesh(voxels: PackedInt32Array) -> ArrayMesh:
	var tool := SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	for z in SIZE:
		for y in SIZE:
			for x in SIZE:
				var index := x + 1 + ROW * (y + 1 + ROW * (z + 1))
				if voxels[index] == 0:
					continue
				for face in 6:
					if voxels[index + STEPS[face]] == 0:
						_add_face(tool, Vector3(x, y, z), NORMALS[face])
	return tool.commit()


static func _add_face(tool: SurfaceTool, voxel: Vector3, normal: Vector3) -> void:
	var across := Vector3(normal.z, normal.x, normal.y)
	var up := normal.cross(across)
	var first := voxel + (Vector3.ONE + normal - across - up) / 2
	tool.set_normal(normal)
	for corner in CORNERS:
		tool.set_uv(corner)
		tool.add_vertex(first + across * corner.x + up * corner.y)
