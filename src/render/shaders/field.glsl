// What the passes of GPU meshing share: their buffers, and a field's operations in floats.
// field/operations.h, field/waves.h and field/stroke.h define what those give.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require

#include "render/gpu_mesh_shared.h"

layout(push_constant, std430) uniform Arguments {
    field_arguments field;
};

layout(constant_id = 0) const bool SURVEYED = true;

layout(buffer_reference, std430, buffer_reference_align = 16) restrict readonly buffer Steps {
    uvec4 steps[]; // A field_step in one load.
};
layout(buffer_reference, std430, buffer_reference_align = 16) restrict readonly buffer Layers {
    field_layer layers[];
};
layout(buffer_reference, std430, buffer_reference_align = 4) restrict buffer Words {
    uint words[];
};
layout(buffer_reference, std430, buffer_reference_align = 4) restrict buffer Counts {
    field_counts counts;
};

const float FAR = 1e30;
const float TURN = 6.283185307179586;

uint block_index(ivec3 block) {
    return block.x + field.blocks.x * (block.y + field.blocks.y * block.z);
}

ivec3 sample_strides() {
    return ivec3(1, FIELD_BLOCK * field.blocks.x,
                 FIELD_BLOCK * FIELD_BLOCK * field.blocks.x * field.blocks.y);
}

int sample_index(ivec3 at) {
    ivec3 strides = sample_strides();
    return at.x + at.y * strides.y + at.z * strides.z;
}

uint verdict_of(ivec3 block) {
    return SURVEYED ? Words(field.verdicts).words[block_index(block)] : BLOCK_MIXED;
}

bool layer_reaches(uint layer, ivec3 low, ivec3 high) {
    ivec3 first = max(low, Layers(field.layers).layers[layer].low);
    return all(lessThanEqual(first, min(high, Layers(field.layers).layers[layer].high)));
}

vec4 saturate(vec4 a) {
    return clamp(a, -FAR, FAR);
}

vec4 wrap(vec4 a) {
    return a - floor(a + 0.5);
}

// Vulkan promises only 11 bits of sin(). This is Taylor's series on a quarter turn.
vec4 sine(vec4 angle, vec4 shift) {
    vec4 turns = angle * (1 / TURN) + shift;
    turns -= roundEven(turns);
    vec4 near = TURN * max(min(turns, 0.5 - turns), -0.5 - turns);
    vec4 square = near * near;
    vec4 sum = (square * (-1.0 / 39916800) + 1.0 / 362880) * square - 1.0 / 5040;
    return (((sum * square + 1.0 / 120) * square - 1.0 / 6) * square + 1) * near;
}

vec4 quotient(vec4 a, vec4 b) {
    return saturate(mix(a / b, a * FAR, equal(b, vec4(0))));
}

vec4 smooth_min(vec4 a, vec4 b, vec4 blend) {
    vec4 overlap = max(blend - abs(a - b), 0);
    return min(a, b) - overlap * (overlap / (4 * blend));
}

vec4 length_of(vec4 a, vec4 b, vec4 c) {
    return min(sqrt(a * a + b * b + c * c), FAR);
}

vec4 round_union(vec4 a, vec4 b, float blend) {
    vec4 u = clamp(blend - a, 0, 1e18), v = clamp(blend - b, 0, 1e18);
    vec4 fillet = sqrt(u * u + v * v) - max(u, v);
    return min(a, b) - mix(vec4(0), fillet, greaterThan(min(u, v), vec4(0)));
}

// The four corners of one side of a noise cell, blended. `hash` has the seed and that side's z.
float noise_square(uvec2 hashes, uint hash, vec3 offset, vec2 fade) {
    uvec4 corners = hash ^ (hashes.x + uvec4(0, 1, 0, 1) * NOISE_HASH_X) ^
                    (hashes.y + uvec4(0, 0, 1, 1) * NOISE_HASH_Y);
    corners = (corners ^ corners >> 16) * NOISE_HASH_MIX;
    vec4 rises = vec4(ivec4(corners)) * (offset.x - vec4(0, 1, 0, 1)) +
                 vec4(ivec4(corners << 8)) * (offset.y - vec4(0, 0, 1, 1)) +
                 vec4(ivec4(corners << 16)) * offset.z;
    vec2 edges = mix(rises.xz, rises.yw, fade.x);
    return mix(edges.x, edges.y, fade.y);
}

// In two dimensions z must be 0.
float noise(vec3 at, uint seed, bool is_flat) {
    vec3 cell = floor(at), t = at - cell;
    vec3 fade = t * t * t * (t * (t * 6 - 15) + 10);
    uvec3 hashes = uvec3(ivec3(cell)) * uvec3(NOISE_HASH_X, NOISE_HASH_Y, NOISE_HASH_Z);
    float sum = noise_square(hashes.xy, seed ^ hashes.z, t, fade.xy);
    if (!is_flat) {
        uint beyond = seed ^ (hashes.z + NOISE_HASH_Z);
        sum = mix(sum, noise_square(hashes.xy, beyond, t - vec3(0, 0, 1), fade.xy), fade.z);
    }
    return clamp(sum * exp2(-30.0) * (is_flat ? 1.0 / 2 : 1.0 / 3), -1, 1);
}
