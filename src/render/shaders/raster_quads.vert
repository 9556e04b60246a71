// A corner of a packed quad, as karst/quads.h describes them: four vertices a quad.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster.glsl"

ARGUMENTS(draw_arguments);

layout(constant_id = 4) const bool LINES = false;
layout(constant_id = 5) const bool GROWS = false;

layout(buffer_reference, std430, buffer_reference_align = 8) restrict readonly buffer Quads {
    uvec2 quads[];
};

layout(location = 0) flat out uvec4 details;

void main() {
    Meshes records = Meshes(arguments.records);
    uint level = records.meshes[gl_InstanceIndex].level;
    uvec2 quad = Quads(arguments.pool).quads[gl_VertexIndex / 4];
    uint face = bitfieldExtract(quad.y, 28, 3);
    vec3 out_of = abs(face_normal(face)), across = out_of.zxy, along = out_of.yzx;
    // Swapping the two middle corners turns the triangles over, for a face that looks down its axis.
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1 & 1);
    corner = face % 2 == 1 ? corner : corner.yx;
    vec2 size = vec2(uvec2(quad.y) >> uvec2(16, 22) & 63) + 1;
    vec3 cell = vec3(uvec3(quad.x) >> uvec3(0, 8, 16) & 255) + out_of * float(face % 2) +
                across * corner.x * size.x + along * corner.y * size.y;
    precise vec3 position = from_eye_voxel(records.meshes[gl_InstanceIndex].origin) +
                            cell * float(1 << level) - frame.eye_fraction;
    float plane = dot(position, out_of);
    vec3 growth = vec3(0);
    if (GROWS) {
        growth = (across * (2 * corner.x - 1) + along * (2 * corner.y - 1)) *
                 overlap_at(position, plane, level);
    }
    gl_Position = project(arguments.lens, position + growth) * vec4(1, 1, LINES ? 1.01 : 1, 1);
    details = uvec4(steps_of(records.meshes[gl_InstanceIndex].fades, arguments.clock),
                    quad.y << 16 | pack_normal(face_normal(face), 8),
                    face | pack_sort(KIND_CUBE, level) | (LINES ? WIRE : 0), floatBitsToUint(plane));
}
