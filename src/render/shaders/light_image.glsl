// The light image: the sampled light that falls on the surfaces, at the traced size or a fraction
// of it. Each texel carries its surface too, so that a filter's tap is one load.

layout(buffer_reference, std430, buffer_reference_align = 16) restrict buffer LightTexels {
    uvec4 texels[];
};

layout(buffer_reference, std430, buffer_reference_align = 4) restrict buffer Words {
    uint words[];
};
layout(buffer_reference, std430, buffer_reference_align = 8) restrict buffer SlowLights {
    uvec2 halves[];
};

struct LightTexel {
    vec3 light;
    float deviation; // Of the luminance: of one sample in the history, and of `light` elsewhere.
    vec3 lean;       // The mean direction of the light, which is shorter the more that is spread.
    float age;       // The samples in the history.
    vec3 normal;
    float ahead; // The distance along the view's axis. 0 where there is no surface.
};

const float MAX_LIGHT = 30000;
const uint NEAREST_AHEAD = 0x3B800000; // The float 2^-8, from which 5 bits of exponent count.

bool is_in_light_image(uvec2 texel) {
    return texel.x < frame.light.width && texel.y < frame.light.height;
}

uint light_index(uvec2 texel) {
    return texel.y * frame.light.width + texel.x;
}

// The pixel whose surface a texel lights is the first of those that it spans.
uvec2 traced_pixel(uvec2 texel) {
    return texel << frame.light.shift;
}

float level_dither(uvec2 texel) {
    return even_share(texel.yx, frame.number);
}

// NaN and what is negative become 0. The test is on the bits, which no compiler may reason away.
vec4 sound(vec4 light) {
    bvec4 is_number = lessThanEqual(floatBitsToUint(light), uvec4(0x7F800000));
    return min(mix(vec4(0), light, is_number), MAX_LIGHT);
}

// Rounds to the nearest. A device may truncate instead, which would darken a long history.
uvec2 pack_halves(vec4 values) {
    values = uintBitsToFloat(floatBitsToUint(values) + 0x1000 & ~0x1FFFu);
    return uvec2(packHalf2x16(values.xy), packHalf2x16(values.zw));
}

uint pack_direction(vec3 direction, uint bits) {
    float middle = float((1u << bits - 1) - 1);
    uvec3 fields = min(uvec3(max(direction * middle + middle + 0.5, 0)), uint(2 * middle));
    return fields.x | fields.y << bits | fields.z << 2 * bits;
}

vec3 unpack_direction(uint word, uint bits) {
    return vec3(uvec3(word) >> uvec3(0, 1, 2) * bits & (1u << bits) - 1) /
               float((1u << bits - 1) - 1) - 1;
}

uvec4 pack_light(LightTexel texel) {
    uint ahead = floatBitsToUint(clamp(texel.ahead, 0.01, 1e7)) - NEAREST_AHEAD + 0x400 >> 11;
    return uvec4(pack_halves(sound(vec4(texel.light, texel.deviation))),
                 pack_direction(texel.lean, 9) | uint(texel.age + 0.5) << 27,
                 pack_direction(texel.normal, 5) | ahead << 15);
}

LightTexel unpack_light(uvec4 words) {
    vec4 light = vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y));
    float ahead = words.w == 0 ? 0 : uintBitsToFloat((words.w >> 15 << 11) + NEAREST_AHEAD);
    return LightTexel(light.rgb, light.a, unpack_direction(words.z, 9), float(words.z >> 27),
                      unpack_direction(words.w, 5), ahead);
}

// What a texel carries from frame to frame beside its direct light: that of the probes, and in `a`
// the sunlit voxels along its ray.
vec4 load_slow_light(device_address image, uint index) {
    uvec2 halves = SlowLights(image).halves[index];
    return vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y));
}

void store_slow_light(uint index, vec4 light) {
    SlowLights(frame.light.slow).halves[index] = pack_halves(sound(light));
}

// Settled texels and probes take turns to cast rays, by the low bits of a number of their own.
bool has_turn(uint number) {
    return (number + frame.light.age & frame.light.interval - 1) == 0;
}

// The side of a texel, in voxels, at a distance along the view's axis.
float texel_voxels(float ahead) {
    return ahead * length(frame.up) * (1 << frame.light.shift);
}

// How unlike a surface a tap's is, as the exponent of its weight. `offset` leads from the one to
// the other, and `tolerance` is how far off the surface's plane the tap may well lie.
float unlikeness(vec3 normal, LightTexel tap, vec3 offset, float tolerance) {
    vec3 turn = normal - tap.normal;
    return tap.ahead > 0 ? 6 * dot(turn, turn) + abs(dot(offset, normal)) / tolerance : NEVER;
}

// A weighted mean of texels.
struct LightSum {
    vec3 light;
    vec3 lean; // Times the luminance.
    float weight;
};

const LightSum NO_LIGHT = LightSum(vec3(0), vec3(0), 0);

void add_light(inout LightSum sum, vec3 light, vec3 lean, float weight) {
    sum.light += light * weight;
    sum.lean += lean * (luminance(light) * weight);
    sum.weight += weight;
}

vec3 mean_light(LightSum sum) {
    return sum.light / max(sum.weight, 1e-30);
}

vec3 mean_lean(LightSum sum) {
    return sum.lean / max(luminance(sum.light), 1e-30);
}

// Whether the light may just have changed near a position.
bool is_near_stir(vec3 position) {
    return frame.light.is_stirred != 0 && all(greaterThan(position, frame.light.stir_low)) &&
           all(lessThan(position, frame.light.stir_high));
}

// The most frames of history to keep, when new samples differ from it by more than their noise:
// so few that it lags by about a tenth of the light.
float frames_to_trust(float remembered, float measured, float noise) {
    float change = max(abs(measured - remembered) - noise, 0);
    return change > 0 ? max(0.1 * max(remembered, measured) / change - 0.2, 0) : NEVER;
}
