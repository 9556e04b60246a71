// Screen-space ambient occlusion, after McGuire, Mara and Luebke's "Scalable Ambient Obscurance".
// Each pixel of a 4 x 4 block turns its spiral of samples differently, and a second run averages
// such a block, so the result has no noise even in a single frame.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

ARGUMENTS(occlusion_arguments);

layout(constant_id = 3) const bool BLURS = false;

const uint SAMPLES = 8;
const float REACH_METRES = 0.6;
const float LEAST_PIXELS = 6;  // So the reach grows in the distance, with the cells.
const float LEAST_SINE = 0.15; // What rises less over a surface's plane is taken to be part of it.

// Far away for a pixel that shows nothing.
vec3 position_at(ivec2 pixel) {
    float depth = uintBitsToFloat(Texels(frame.texels).texels[pixel_index(pixel)].x);
    return normalize(ray_through(vec2(pixel) + 0.5)) * min(depth, 1e9);
}

float sample_openness(ivec2 pixel, vec3 position, vec3 normal) {
    float pixel_voxels = dot(position, frame.forward) * length(frame.up);
    float pixels = clamp(REACH_METRES / frame.voxel_metres / max(pixel_voxels, 1e-6), LEAST_PIXELS,
                         LEAST_PIXELS + 0.1 * frame.height);
    float reach = pixels * pixel_voxels;
    uint turn = pixel.x % 4 * 4 + pixel.y % 4;
    float hidden = 0;
    for (uint i = 0; i < SAMPLES; i++) {
        float along = (i + (turn * 7 % 16 + 0.5) / 16) / SAMPLES;
        float angle = 2.39996323 * i + 6.2831853 / 16 * turn;
        ivec2 other = pixel + ivec2(round(vec2(cos(angle), sin(angle)) * (1 + along * pixels)));
        if (is_in_image(uvec2(other))) {
            vec3 offset = position_at(other) - position;
            float gap = max(length(offset), 1e-6);
            hidden += max(dot(offset, normal) / gap - LEAST_SINE, 0) *
                      (1 - smoothstep(reach, 2.5 * reach, gap));
        }
    }
    return max(1 - 2.8 * hidden / SAMPLES, 0);
}

float blur_openness(ivec2 pixel, vec3 position, vec3 normal) {
    float tolerance = 2 * dot(position, frame.forward) * length(frame.up);
    vec2 sum = vec2(0);
    for (int i = 0; i < 16; i++) {
        ivec2 other = pixel + ivec2(i % 4, i / 4) - 2;
        if (is_in_image(uvec2(other)) && abs(dot(position_at(other) - position, normal)) <= tolerance) {
            sum += vec2(Depths(arguments.rough).depths[pixel_index(other)], 1);
        }
    }
    return mix(1, sum.y > 0 ? sum.x / sum.y : 1, arguments.strength);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!is_in_image(pixel)) {
        return;
    }
    uvec4 texel = load_texel(pixel_index(pixel));
    float openness = 1;
    if (texel_outcome(texel) == OUTCOME_HIT) {
        vec3 position = position_at(pixel), normal = texel_geometric_normal(texel);
        openness = BLURS ? blur_openness(pixel, position, normal) : sample_openness(pixel, position, normal);
    }
    Depths(BLURS ? frame.light.occlusion : arguments.rough).depths[pixel_index(pixel)] = openness;
}
