// Shafts of sunlight: each texel casts the sun's ray to one point in the dust before its surface.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lights.glsl"
#include "due.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

// How far along the dust a texel samples. Any 3 × 3 texels take one ninth each, so their mean is
// calm, and each texel takes all the ninths in turn, or a shaft's edge would be cut into steps of
// three. Within its ninth each starts at random, since a regular pattern would show as a moiré.
float dust_share(uvec2 texel) {
    uvec2 third = (texel + uvec2(frame.number, frame.number + frame.number / 3)) % 3;
    float within = as_share(scramble(light_index(texel)) + frame.number * 0x9E3779B9u);
    return (third.x + 3 * third.y + within) / 9;
}

void main() {
    uvec2 texel = gl_GlobalInvocationID.xy;
    if (!is_in_light_image(texel) || dusty_length(1) == 0) {
        return;
    }
    Surface surface;
    vec2 lengths = vec2(0);
    if (find_texel_surface(texel, surface)) {
        lengths = vec2(dusty_length(surface.depth), surface.depth);
        vec3 point = surface.origin * (lengths.x / lengths.y * dust_share(texel));
        lengths.x *= trace_shadow(point, frame.sun, NEVER).g;
    }
    Samples(frame.light.samples).samples[light_index(texel)].dust =
        pack_halves(sound(lengths.xyxy)).x;
}
