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

// A quadratic B-spline, which hides the coarser level's grid.
vec3 spread(ivec2 cell) {
    vec3 sum = vec3(0);
    for (int i = 0; i < 9; i++) {
        ivec2 source = cell / 2 - 1 + ivec2(i % 3, i / 3);
        vec2 gap = abs(vec2(source) + 0.5 - 0.5 * (vec2(cell) + 0.5));
        vec2 weight = mix(0.75 - gap * gap, 0.5 * (1.5 - gap) * (1.5 - gap), step(0.5, gap));
        sum += weight.x * weight.y * load_cell(arguments.source, source);
    }
    return mix(load_cell(arguments.target, cell), sum, arguments.source_share);
}

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    bloom_level target = arguments.target;
    if (cell.x >= target.width || cell.y >= target.height) {
        return;
    }
    vec3 light = STEP == BLOOM_GATHER ? gather(cell) : STEP == BLOOM_HALVE ? halve(cell) : spread(cell);
    Radiances(target.cells).radiances[cell.y * target.width + cell.x] = pack_radiance(light);
}
