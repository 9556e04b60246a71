#version 460

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 from_eye;
layout(location = 1) out vec3 facing;

layout(push_constant) uniform Placement {
    mat4 view_projection;
    vec3 centre; // From the eye, in voxels.
};

void main() {
    from_eye = centre + position;
    facing = normal;
    gl_Position = view_projection * vec4(from_eye, 1);
}
