// The outputs of every vertex shader that feeds raster_triangle.frag.
#include "raster.glsl"

layout(constant_id = 4) const bool LINES = false;

layout(location = 0) out vec3 out_position;
layout(location = 1) out vec3 out_normal;
layout(location = 2) flat out uvec4 out_details;
layout(location = 3) out vec4 out_moments;

// `position` is from the eye, and a `normal` of zero shades flat. `sort` is from pack_sort(), and
// `steps` is WHOLLY_SHOWN unless the mesh is fading.
void emit(raster_lens lens, vec3 position, vec3 normal, uint material, uint sort, uint tint,
          uint steps) {
    gl_Position = project(lens, position) * vec4(1, 1, LINES ? 1.01 : 1, 1);
    out_position = position;
    out_normal = normal;
    out_moments = material_moments(material);
    out_details = uvec4(material, sort | (LINES ? WIRE : 0), tint, steps);
}

layout(buffer_reference, std430, buffer_reference_align = 16) restrict readonly buffer Vertices {
    pooled_vertex vertices[];
};

vec3 vertex_normal(pooled_vertex vertex) {
    return (vertex.finish & 0xFFFF) == NO_NORMAL ? vec3(0) : unpack_normal(vertex.finish, 8);
}
