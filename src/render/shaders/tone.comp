// Maps radiance to sRGB.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "canvas.glsl"
#include "colour.glsl"
#include "radiance.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

ARGUMENTS(canvas);

// Rolls highlights off towards white, mostly along their own hue.
vec3 tone_map(vec3 light) {
    float peak = max(greatest(light), 1e-6);
    return mix(light * ((1 - exp(-peak)) / peak), 1 - exp(-light), 0.5);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (is_in_image(pixel)) {
        vec3 light = load_radiance(pixel);
        vec3 colour = frame.show_steps != 0 ? light : to_srgb(tone_map(light));
        store_pixel(arguments, pixel, packUnorm4x8(vec4(colour, 1)));
    }
}
