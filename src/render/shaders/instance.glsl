// Where an instance puts a vertex of its mesh.
layout(buffer_reference, std430, buffer_reference_align = 16) restrict readonly buffer Instances {
    instance_record instances[];
};

struct Placed {
    vec3 position; // From the eye.
    vec3 normal;
    uint material, tint;
};

Placed place_vertex(instance_record instance, vec3 position, vec3 normal, uint material) {
    mat3 axes = mat3(instance.x, instance.y, instance.z);
    vec3 place = from_eye_voxel(instance.voxel) + (instance.fraction - frame.eye_fraction);
    // The cofactors carry normals through any stretching or mirroring.
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    normal = cofactors * normal * sign(dot(cofactors[0], axes[0]));
    return Placed(place + axes * position, normal / max(length(normal), 1e-30),
                  instance.material != 0 ? instance.material : material, instance.tint);
}
