// What both fragment shaders do first.
#include "raster.glsl"

ARGUMENTS(draw_arguments); // Only a draw that counts its fragments needs to give these.

layout(constant_id = 3) const bool FADES = false;
layout(constant_id = 6) const uint CLEAR = 0;
layout(constant_id = 7) const bool COUNTS = false;

layout(buffer_reference, std430, buffer_reference_align = 4) restrict buffer Tally {
    uint tally[TALLY_WORDS];
};

layout(location = 0) out uvec4 fragment;

void admit_fragment(uint steps) {
    if (FADES && is_faded_out(steps, gl_FragCoord.xy)) {
        discard;
    }
    if (COUNTS) {
        atomicAdd(Tally(arguments.tally).tally[TALLY_FRAGMENTS], 1);
    }
}
