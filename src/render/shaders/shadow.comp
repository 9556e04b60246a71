// The shadows of the headlamp and the sun. They are traced at every pixel, so they are sharp and
// have no history.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lights.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_image(pixel)) {
        return;
    }
    uvec4 texel = load_texel(pixel_index(pixel));
    if (!has_lit_surface(texel)) {
        return;
    }
    Surface surface = unpack_surface(texel, normalize(ray_through(vec2(pixel) + 0.5)));
    // The lamp reaches nearly all that the eye sees, so where it hardly shows it needs no ray.
    float faintest = 1e-4 + 0.004 * outdoors() * frame.daylight;
    uint due = uint(greatest(aim_at_lamp(surface.origin, surface.normal).light) > faintest) |
               uint(is_worth_tracing(aim_at_sun(surface.normal))) << 1;
    uint hidden = uint(surface.cut_away) * pack_hidden(vec3(0));
    // The rays take turns in one loop: a second copy of the walk would double the time to compile.
    [[dont_unroll]] for (due &= ~uint(surface.cut_away); due != 0; due &= due - 1) {
        bool is_lamp = (due & 1) != 0;
        vec3 way = is_lamp ? frame.lamp - surface.origin : frame.sun;
        vec3 passed = trace_shadow(surface.origin, normalize(way), is_lamp ? length(way) : NEVER);
        hidden |= pack_hidden(passed) << (is_lamp ? 0 : 16);
    }
    Words(frame.light.shadows).words[pixel_index(pixel)] = hidden;
}
