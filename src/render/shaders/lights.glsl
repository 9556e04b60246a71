// All that a pass needs to light a point.
#include "frame.glsl"
#include "colour.glsl"
#include "gbuffer.glsl"
#include "trace.glsl"
#include "sampling.glsl"
#include "light_image.glsl"
#include "daylight.glsl"
#include "emitters.glsl"
#include "sources.glsl"

// An eye inside a voxel sees no surface.
bool has_lit_surface(uvec4 texel) {
    return texel_outcome(texel) == OUTCOME_HIT && texel_depth(texel) > 0;
}
