// A vertex of a GPU mesh, for either way of drawing one.
#include "render/gpu_mesh_shared.h"
#include "instance.glsl"

ARGUMENTS(field_draw_arguments);

layout(buffer_reference, std430, buffer_reference_align = 16) restrict readonly buffer Corners {
    field_vertex vertices[];
};
layout(buffer_reference, std430, buffer_reference_align = 4) restrict readonly buffer Numbers {
    uint numbers[];
};

Placed place_field_vertex(uint index) {
    field_vertex vertex = Corners(arguments.vertices).vertices[index];
    return place_vertex(Instances(arguments.instance).instances[0], vertex.position,
                        unpack_normal(vertex.look, 12),
                        Numbers(arguments.palette).numbers[vertex.look >> 24]);
}
