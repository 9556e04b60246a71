// The fragment of a quad.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster_fragment.glsl"

layout(location = 0) flat in uvec4 details;

void main() {
    admit_fragment(details.x);
    uvec4 words = uvec4(floatBitsToUint(1 / gl_FragCoord.w), details.yzw);
    fragment = CLEAR != 0 ? words.xyxy : words;
}
