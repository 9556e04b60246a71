// The fragment of a quad. For a translucent one the words are instead the distance and the sort of
// the way out, and then of the way in; the draw keeps the pair that it is not about.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster_fragment.glsl"

layout(constant_id = 6) const bool IS_CLEAR = false;

layout(location = 0) flat in uvec4 details;

void main() {
    admit_fragment(details.x);
    uint ahead = floatBitsToUint(1 / gl_FragCoord.w);
    fragment = IS_CLEAR ? uvec2(ahead, details.y | details.z & 7).xyxy : uvec4(ahead, details.yzw);
}
