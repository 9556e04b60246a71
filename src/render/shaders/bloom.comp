// The steps of the bloom, each of which keeps the sum of the light. There is no threshold: only what
// is far brighter than its surroundings shows a glow.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "canvas.glsl"
#include "radiance.glsl"
#include "bloom.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

layout(constant_id = 4) const uint STEP = BLOOM_GATHER;

ARGUMENTS(bloom_arguments);

vec3 gather(ivec2 cell) {
    bloom_level traced = bloom_level(frame.radiance, frame.width, frame.height);
    vec3 sum = vec3(0);
    for (int i = 0; i < BLOOM_CELL * BLOOM_CELL; i++) {
        sum += load_cell(traced, BLOOM_CELL * cell + ivec2(i % BLOOM_CELL, i / BLOOM_CELL));
    }
    return sum / (BLOOM_CELL * BLOOM_CELL);
}

// With the weights 1 3 3 1, so that a glow does not pulse as its source crosses the cells.
vec3 halve(ivec2 cell) {
    vec3 sum = vec3(0);
    for (int i = 0; i < 16; i++) {
        ivec2 step = ivec2(i % 4, i / 4);
        vec2 weight = 4 - abs(2 * vec2(step) - 3);
        sum += weight.x * weight.y * load_cell(arguments.source, 2 * cell - 1 + step);
    }
    return sum / 64;
}

// A quadratic B-spline, which hides the level's grid.
vec3 sample_smoothly(bloom_level level, vec2 place) {
    vec3 sum = vec3(0);
    for (int i = 0; i < 9; i++) {
        ivec2 cell = ivec2(place) - 1 + ivec2(i % 3, i / 3);
        vec2 gap = abs(vec2(cell) + 0.5 - place);
        vec2 weight = mix(0.75 - gap * gap, 0.5 * (1.5 - gap) * (1.5 - gap), step(0.5, gap));
        sum += weight.x * weight.y * load_cell(level, cell);
    }
    return sum;
}

bloom_level coarser(bloom_level level) {
    uint carry;
    uint low = uaddCarry(level.cells.x, level.width * level.height * RADIANCE_BYTES, carry);
    return bloom_level(uvec2(low, level.cells.y + carry), (level.width + 1) / 2,
                       (level.height + 1) / 2);
}

// All levels at once: a dispatch for each would cost more in barriers than it saved in loads.
vec3 sum_levels(ivec2 cell) {
    bloom_level level = arguments.target;
    vec3 sum = arguments.shares[0] * load_cell(level, cell);
    [[dont_unroll]] for (int i = 1; i < BLOOM_LEVELS && arguments.shares[i] > 0; i++) {
        level = coarser(level);
        sum += arguments.shares[i] * sample_smoothly(level, (vec2(cell) + 0.5) / float(1 << i));
    }
    return sum;
}

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    bloom_level target = arguments.target;
    if (cell.x >= target.width || cell.y >= target.height) {
        return;
    }
    vec3 light = STEP == BLOOM_GATHER  ? gather(cell)
                 : STEP == BLOOM_HALVE ? halve(cell)
                                       : sum_levels(cell);
    Radiances(target.cells).radiances[cell.y * target.width + cell.x] = pack_radiance(light);
}
