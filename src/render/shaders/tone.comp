// From radiance to sRGB in one pass: anti-aliasing, bloom, exposure, tone mapping and dithering.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "canvas.glsl"
#include "colour.glsl"
#include "exposure.glsl"
#include "radiance.glsl"
#include "antialias.glsl"
#include "bloom.glsl"

layout(local_size_x = TONE_WIDTH, local_size_y = TONE_HEIGHT) in;

layout(constant_id = 4) const bool ANTIALIASING = false;
layout(constant_id = 5) const bool BLOOM = false;

ARGUMENTS(tone_arguments);

// Rolls highlights off towards white, mostly along their own hue.
vec3 tone_map(vec3 light) {
    float peak = max(greatest(light), 1e-6);
    return mix(light * ((1 - exp(-peak)) / peak), 1 - exp(-light), 0.5);
}

// Within half a step of 8 bits either way, from the R2 sequence. It hides the bands in a dark glow.
float dither(uvec2 pixel) {
    uint phase = pixel.x * 0xC13FA9A9u + pixel.y * 0x91E10DA5u;
    return (float(phase >> 8) / (1 << 24) - 0.5) * (0.99 / 255);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    canvas target = arguments.target;
    if (!is_on(target, pixel)) {
        return;
    }
    if (INSPECTING) {
        store_pixel(target, pixel, packUnorm4x8(vec4(load_radiance(pixel), 1)));
        return;
    }
    float exposure = Exposure(arguments.exposure).factor;
    vec2 place = (vec2(pixel) + 0.5) * vec2(frame.width, frame.height) / vec2(target.width, target.height);
    vec3 light = ANTIALIASING ? antialias(arguments, pixel, place, exposure)
                              : exposure * load_radiance(pixel);
    if (BLOOM) {
        vec3 glow = sample_level(arguments.glow, (place - frame.jitter) / BLOOM_CELL);
        light = mix(light, exposure * glow, arguments.bloom);
    }
    store_pixel(target, pixel, packUnorm4x8(vec4(to_srgb(tone_map(light)) + dither(pixel), 1)));
}
