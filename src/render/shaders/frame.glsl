// The frame's constants and buffers, which every pass starts from.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require

#include "render/shared.h"

layout(set = 0, binding = 0, std140) uniform Constants {
    frame_constants frame;
};

// Declares a program's own `arguments`, which are laid out as std430.
#define ARGUMENTS(type) layout(push_constant, std430) uniform Arguments { type arguments; }

// The variant that counts steps, and heeds `frame.skips`.
layout(constant_id = 0) const bool INSPECTING = false;

// The variants that draw lattices, that see through translucent voxels, and that also level
// liquids.
layout(constant_id = 1) const bool CONTOURS = false;
layout(constant_id = 2) const uint MEDIA = MEDIA_NONE;
const bool TRANSLUCENT = MEDIA >= MEDIA_TRANSLUCENT;
const bool LIQUIDS = MEDIA >= MEDIA_LIQUIDS;

const float NEVER = 1e30;
const uint INFINITY_BITS = 0x7F800000;

// Which slabs a tile's rays may meet something in; see beam.comp.
struct Beam {
    vec4 axis;            // 1 on the axis that the slabs lie across.
    vec2 runs[BEAM_RUNS]; // Where each starts and ends: distances from the eye along that axis.
};

layout(buffer_reference, std430, buffer_reference_align = 16) restrict buffer Beams {
    Beam beams[];
};
layout(buffer_reference, std430) restrict buffer Texels {
    uvec4 texels[];
};
layout(buffer_reference, std430) restrict buffer Openness {
    uint escaped; // How many of SKY_RAYS from the eye reach the sky.
};

// The ray through a place in the image, whose pixel centres are at halves. Not normalised.
vec3 ray_through(vec2 place) {
    precise vec2 offset = place - frame.centre;
    precise vec3 direction = frame.forward + offset.x * frame.right - offset.y * frame.up;
    return direction;
}

bool is_in_image(uvec2 pixel) {
    return pixel.x < frame.width && pixel.y < frame.height;
}

uint pixel_index(uvec2 pixel) {
    return pixel.y * frame.width + pixel.x;
}

// Whether the view's buffers hold a frame before this one.
bool has_history() {
    return frame.number > 0;
}

// Where a direction from the last frame's eye lay in that frame, in its traced pixels. It is far
// outside the image for one that pointed behind.
vec2 previous_place(vec3 direction) {
    vec3 right = frame.previous.right, up = frame.previous.up;
    float ahead = dot(direction, frame.previous.forward);
    vec2 offset = vec2(dot(direction, right) / dot(right, right), -dot(direction, up) / dot(up, up));
    return ahead > 1e-9 ? clamp(frame.previous.centre + offset / ahead, -1e6, 1e6) : vec2(-1e6);
}

// For a position from this frame's eye: its place in the last frame, and its distance from the eye
// then, which is negative if it lay behind.
vec3 reproject(vec3 position) {
    vec3 from_eye = position - frame.previous.eye;
    float depth = dot(from_eye, frame.previous.forward) > 0 ? length(from_eye) : -1;
    return vec3(previous_place(from_eye), depth);
}

vec3 previous_ray_through(vec2 place) {
    vec2 offset = place - frame.previous.centre;
    return frame.previous.forward + offset.x * frame.previous.right - offset.y * frame.previous.up;
}

// Zero for what is no face of a cube.
vec3 face_normal(uint face) {
    return vec3(equal(uvec3(face / 2), uvec3(0, 1, 2))) * (float(face % 2) * 2 - 1);
}

float least(vec3 v) {
    return min(v.x, min(v.y, v.z));
}

float greatest(vec3 v) {
    return max(v.x, max(v.y, v.z));
}

uint nearest_face(vec3 normal) {
    float longest = greatest(abs(normal));
    uint axis = abs(normal.x) == longest ? 0 : abs(normal.y) == longest ? 1 : 2;
    return 2 * axis + uint(normal[axis] > 0);
}
