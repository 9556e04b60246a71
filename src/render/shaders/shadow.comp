// The shadows of the headlamp and the sun, which are sharp and have no history.
//
// A first run traces a sparse grid of pixels. In the second, a pixel takes what the four around it
// found, if they agree and lie too close on its surface for a voxel's shadow to pass between them.
// Only the others cast rays.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lights.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

ARGUMENTS(uint); // 0 for the grid, and 1 for the pixels between.

// A pixel's word has a half for the lamp and one for the sun. This bit of each says that it is
// known.
const uint KNOWN = 0x8000;
const uint LAMP_HALF = 0xFFFF, SUN_HALF = 0xFFFF0000u;

const float WIDEST_GAP = 1.5; // In voxels, across the light.
const float MOST_RELIEF = 0.5; // Off the surface's plane.

// The halves whose lights reach the surface if nothing is in their way.
uint facing_lights(Surface surface) {
    // The lamp reaches nearly all that the eye sees, so where it hardly shows it needs no ray.
    float faintest = 1e-4 + 0.004 * outdoors() * frame.daylight;
    vec3 lamp = aim_at_lamp(surface.origin, surface.normal).light;
    return (greatest(lamp) > faintest ? LAMP_HALF : 0) |
           (is_worth_tracing(aim_at_sun(surface.normal)) ? SUN_HALF : 0);
}

bool lies_close(vec3 offset, vec3 to_light) {
    float along = dot(offset, to_light);
    return dot(offset, offset) - along * along < WIDEST_GAP * WIDEST_GAP;
}

// The halves that the grid settles for a pixel. The others are 0.
uint settled_by_grid(uvec2 pixel, Surface surface) {
    uvec2 low = pixel & -SHADOW_SPACING;
    if (!is_in_image(low + SHADOW_SPACING)) {
        return 0;
    }
    vec3 to_lamp = normalize(frame.lamp - surface.origin);
    uint first = Words(frame.light.shadows).words[pixel_index(low)];
    uint doubts = ~first & (KNOWN | KNOWN << 16);
    [[unroll]] for (uint i = 0; i < 4; i++) {
        uvec2 corner = low + uvec2(i & 1, i >> 1) * SHADOW_SPACING;
        float depth = min(texel_depth(load_texel(pixel_index(corner))), 1e9);
        vec3 offset = normalize(ray_through(vec2(corner) + 0.5)) * depth - surface.position;
        doubts |= Words(frame.light.shadows).words[pixel_index(corner)] ^ first;
        doubts |= abs(dot(offset, surface.geometric_normal)) < MOST_RELIEF ? 0 : ~0u;
        doubts |= (lies_close(offset, to_lamp) ? 0 : LAMP_HALF) |
                  (lies_close(offset, frame.sun) ? 0 : SUN_HALF);
    }
    return first & (((doubts & LAMP_HALF) == 0 ? LAMP_HALF : 0) |
                    ((doubts & SUN_HALF) == 0 ? SUN_HALF : 0));
}

uint find_shadows(uvec2 pixel, Surface surface) {
    if (surface.cut_away) {
        return pack_hidden(vec3(0));
    }
    uint hidden = arguments != 0 ? settled_by_grid(pixel, surface) : 0;
    uint due = facing_lights(surface) & ~hidden & (KNOWN | KNOWN << 16);
    // The rays take turns in one loop: a second copy of the walk would double the time to compile.
    [[dont_unroll]] for (; due != 0; due &= due - 1) {
        bool is_lamp = (due & KNOWN) != 0;
        vec3 way = is_lamp ? frame.lamp - surface.origin : frame.sun;
        vec3 passed = trace_shadow(surface.origin, normalize(way), is_lamp ? length(way) : NEVER);
        hidden |= (pack_hidden(passed) | KNOWN) << (is_lamp ? 0 : 16);
    }
    return hidden;
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy * (arguments == 0 ? SHADOW_SPACING : 1);
    if (!is_in_image(pixel) || (arguments != 0 && pixel % SHADOW_SPACING == uvec2(0))) {
        return;
    }
    uvec4 texel = load_texel(pixel_index(pixel));
    Surface surface = unpack_surface(texel, normalize(ray_through(vec2(pixel) + 0.5)));
    Words(frame.light.shadows).words[pixel_index(pixel)] =
        has_lit_surface(texel) ? find_shadows(pixel, surface) : 0;
}
