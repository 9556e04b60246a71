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

// The surface that a texel of the light image lights. False if it has none.
bool find_texel_surface(uvec2 texel, out Surface surface) {
    uvec2 pixel = traced_pixel(texel);
    uvec4 seen = load_texel(pixel_index(pixel));
    surface = unpack_surface(seen, normalize(ray_through(vec2(pixel) + 0.5)));
    return has_lit_surface(seen);
}
