// A vertex of one of the game's own meshes.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster_vertex.glsl"
#include "instance.glsl"

ARGUMENTS(draw_arguments);

void main() {
    instance_record instance = Instances(arguments.records).instances[gl_InstanceIndex];
    pooled_vertex vertex = Vertices(arguments.pool).vertices[instance.first + gl_VertexIndex];
    Placed placed = place_vertex(instance, vec3(vertex.x, vertex.y, vertex.z),
                                 vertex_normal(vertex), vertex.finish >> 16);
    emit(arguments.lens, placed.position, placed.normal, placed.material, pack_sort(KIND_OBJECT, 0),
         placed.tint, WHOLLY_SHOWN);
}
