// Marks the cells of probes that the view's light image will read.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "colour.glsl"
#include "gbuffer.glsl"
#include "sampling.glsl"
#include "light_image.glsl"
#include "probes.glsl"

layout(local_size_x = LIGHT_TILE, local_size_y = LIGHT_TILE) in;

void main() {
    uvec2 texel = gl_GlobalInvocationID.xy;
    if (texel == uvec2(0)) {
        ProbeQueue(frame.light.queue).groups = uvec3(0, 1, 1);
    }
    if (!is_in_light_image(texel)) {
        return;
    }
    uvec2 pixel = traced_pixel(texel);
    float depth = texel_depth(load_texel(pixel_index(pixel)));
    vec3 position = normalize(ray_through(vec2(pixel) + 0.5)) * min(depth, NEVER);
    vec3 within;
    Cell cell = cell_around(position, level_dither(texel), within);
    if (cell.level < PROBE_LEVELS &&
        Wishes(frame.light.wishes).wishes[probe_slot(cell)] != frame.light.serial) {
        Wishes(frame.light.wishes).wishes[probe_slot(cell)] = frame.light.serial;
    }
}
