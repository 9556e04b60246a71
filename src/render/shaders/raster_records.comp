// Puts the meshes' changed records in their slots.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster.glsl"

layout(local_size_x = CULL_GROUP) in;

ARGUMENTS(record_arguments);

layout(buffer_reference, std430, buffer_reference_align = 16) restrict writeonly buffer Slots {
    mesh_record meshes[];
};
layout(buffer_reference, std430, buffer_reference_align = 16) restrict readonly buffer Changes {
    record_change changes[];
};

void main() {
    if (gl_GlobalInvocationID.x < arguments.count) {
        record_change change = Changes(arguments.changes).changes[gl_GlobalInvocationID.x];
        Slots(arguments.records).meshes[change.slot] = change.record;
    }
}
