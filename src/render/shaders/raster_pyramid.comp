// One level of the pyramid of farthest depths, from the depths or from the level below.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

ARGUMENTS(pyramid_arguments);

void main() {
    uvec2 tile = gl_GlobalInvocationID.xy;
    uint level = arguments.level;
    if (any(greaterThanEqual(tile, pyramid_size(level)))) {
        return;
    }
    Depths below = Depths(level == 0 ? arguments.depths : arguments.pyramid);
    uvec2 size = level == 0 ? uvec2(frame.width, frame.height) : pyramid_size(level - 1);
    uint start = level == 0 ? 0 : pyramid_index(level - 1, uvec2(0));
    uint shift = level == 0 ? PYRAMID_SHIFT(0) : PYRAMID_SHIFT(1) - PYRAMID_SHIFT(0);
    uvec2 first = tile << shift, end = min(tile + 1 << shift, size);
    float farthest = 1;
    for (uint y = first.y; y < end.y; y++) {
        for (uint x = first.x; x < end.x; x++) {
            farthest = min(farthest, below.depths[start + y * size.x + x]);
        }
    }
    Depths(arguments.pyramid).depths[pyramid_index(level, tile)] = farthest;
}
