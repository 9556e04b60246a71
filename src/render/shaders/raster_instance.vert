// A vertex of one of the game's own meshes.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster_vertex.glsl"

ARGUMENTS(draw_arguments);

layout(buffer_reference, std430, buffer_reference_align = 16) restrict readonly buffer Instances {
    instance_record instances[];
};

void main() {
    instance_record instance = Instances(arguments.records).instances[gl_InstanceIndex];
    pooled_vertex vertex = Vertices(arguments.pool).vertices[instance.first + gl_VertexIndex];
    mat3 axes = mat3(instance.x, instance.y, instance.z);
    vec3 place = from_eye_voxel(instance.voxel) + (instance.fraction - frame.eye_fraction);
    // The cofactors carry normals through any stretching or mirroring.
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    vec3 normal = cofactors * vertex_normal(vertex) * sign(dot(cofactors[0], axes[0]));
    emit(arguments.lens, place + axes * vec3(vertex.x, vertex.y, vertex.z),
         normal / max(length(normal), 1e-30),
         instance.material != 0 ? instance.material : vertex.finish >> 16,
         pack_sort(KIND_OBJECT, 0), instance.tint, WHOLLY_SHOWN);
}
