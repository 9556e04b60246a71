// A vertex of a smooth world's ground, or of a liquid.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster_vertex.glsl"

ARGUMENTS(draw_arguments);

layout(constant_id = 6) const uint CLEAR = 0;

void main() {
    Meshes records = Meshes(arguments.records);
    uint level = records.meshes[gl_InstanceIndex].level;
    pooled_vertex vertex = Vertices(arguments.pool).vertices[gl_VertexIndex];
    vec3 place = vec3(vertex.x, vertex.y, vertex.z);
    // The first sum rounds alike in all the meshes that share the vertex.
    precise vec3 position =
        from_eye_voxel(records.meshes[gl_InstanceIndex].origin) + place - frame.eye_fraction;
    if (CLEAR != 0) { // Liquids have T-junctions only where chunks meet.
        vec2 outwards = trunc(place.xz / float(32 << level) - 1);
        position.xz += outwards * overlap_at(position, position.y, level);
    }
    emit(arguments.lens, position, vertex_normal(vertex), vertex.finish >> 16,
         pack_sort(KIND_GROUND, level), UNTINTED,
         steps_of(records.meshes[gl_InstanceIndex].fades, arguments.clock));
    if (CLEAR == CLEAR_WAY_OUT && records.meshes[gl_InstanceIndex].face_ends[IS_SKIRT] != 0) {
        gl_Position = vec4(0, 0, -1, 1); // The liquid goes on behind it.
    }
}
