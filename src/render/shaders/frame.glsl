// The frame's constants and buffers, which every pass starts from.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require

#include "render/shared.h"

layout(set = 0, binding = 0, std140) uniform Constants {
    frame_constants frame;
};

// The variant that counts steps, and heeds `frame.skips`.
layout(constant_id = 0) const bool INSPECTING = false;

const float NEVER = 1e30;

// Which slabs a tile's rays may meet something in; see beam.comp.
struct Beam {
    vec4 axis;            // 1 on the axis that the slabs lie across.
    vec2 runs[BEAM_RUNS]; // Where each starts and ends: distances from the eye along that axis.
};

layout(buffer_reference, std430, buffer_reference_align = 16) restrict buffer Beams {
    Beam beams[];
};
layout(buffer_reference, std430) restrict buffer Texels {
    uvec2 texels[];
};
layout(buffer_reference, std430) restrict buffer Colours {
    uint colours[];
};
layout(buffer_reference, std430) restrict buffer Openness {
    uint escaped; // How many of SKY_RAYS from the eye reach the sky.
};

// The ray through a place in the image, whose pixel centres are at halves. Not normalised.
vec3 ray_through(vec2 place) {
    precise vec2 offset = place - 0.5 * vec2(frame.width, frame.height);
    precise vec3 direction = frame.forward + offset.x * frame.right - offset.y * frame.up;
    return direction;
}

bool is_in_image(uvec2 pixel) {
    return pixel.x < frame.width && pixel.y < frame.height;
}

uint pixel_index(uvec2 pixel) {
    return pixel.y * frame.width + pixel.x;
}

float least(vec3 v) {
    return min(v.x, min(v.y, v.z));
}

float greatest(vec3 v) {
    return max(v.x, max(v.y, v.z));
}
