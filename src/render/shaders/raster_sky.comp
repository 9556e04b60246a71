// What sky.comp measures, from a small upward view's depths in place of rays.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster.glsl"

layout(local_size_x = SKY_RAYS) in;

ARGUMENTS(uvec2); // The depths.

const float GOLDEN_ANGLE = 2.39996323;

// A sunflower fills the disc that fits in the view.
void main() {
    float nth = float(gl_LocalInvocationIndex);
    vec2 place = sqrt((nth + 0.5) / SKY_RAYS) * vec2(cos(nth * GOLDEN_ANGLE), sin(nth * GOLDEN_ANGLE));
    uvec2 pixel = min(uvec2((place + 1) / 2 * SKY_MAP_SIZE), SKY_MAP_SIZE - 1);
    if (Depths(arguments).depths[pixel.y * SKY_MAP_SIZE + pixel.x] == 0) {
        atomicAdd(Openness(frame.openness).escaped, 1);
    }
}
