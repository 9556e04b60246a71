// A vertex of a smooth world's mesh.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster_vertex.glsl"

ARGUMENTS(draw_arguments);

void main() {
    Meshes records = Meshes(arguments.records);
    pooled_vertex vertex = Vertices(arguments.pool).vertices[gl_VertexIndex];
    // The first sum rounds alike in all the meshes that share the vertex.
    precise vec3 position = from_eye_voxel(records.meshes[gl_InstanceIndex].origin) +
                            vec3(vertex.x, vertex.y, vertex.z) - frame.eye_fraction;
    emit(arguments.lens, position, vertex_normal(vertex), vertex.finish >> 16,
         pack_sort(KIND_GROUND, records.meshes[gl_InstanceIndex].level), UNTINTED,
         records.meshes[gl_InstanceIndex].steps);
}
