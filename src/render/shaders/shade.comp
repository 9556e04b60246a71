// Lights the G-buffer with the headlamp, the sun and the sky.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "trace.glsl"
#include "colour.glsl"
#include "radiance.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

const vec3 LAMP_COLOUR = vec3(1.0, 0.86, 0.66) * 115; // At one metre.
const float LAMP_SPILL = 0.1; // What the lit rock around a shadow throws into it.
const vec3 BOUNCE_COLOUR = vec3(0.62, 0.78, 1.0) * 0.22;
const float BOUNCE_METRES = 22;
const vec3 SUN_COLOUR = vec3(1.0, 0.91, 0.76) * 2.3;
const vec3 ZENITH_COLOUR = vec3(0.10, 0.34, 0.95);
const vec3 HORIZON_COLOUR = vec3(0.85, 1.15, 1.50);
const vec3 SKY_LIGHT = vec3(0.42, 0.54, 0.78);
const vec3 GROUND_LIGHT = vec3(0.20, 0.19, 0.16);
const float HAZE_METRES = 3600;
const vec3 MURK_COLOUR = vec3(0.004, 0.008, 0.016);
const float MURK_METRES = 70;

vec3 haze_colour(vec3 direction) {
    float glow = pow(max(dot(direction, frame.sun), 0), 8);
    float height = 1 - exp(-4 * max(direction.y, 0));
    return (mix(HORIZON_COLOUR, ZENITH_COLOUR, height) + 0.2 * glow * SUN_COLOUR) * frame.daylight;
}

vec3 sky_colour(vec3 direction) {
    float disc = smoothstep(0.9997, 0.9999, dot(direction, frame.sun));
    return haze_colour(direction) + 10 * disc * frame.daylight * SUN_COLOUR;
}

vec3 mirrored_light(vec3 direction) {
    return haze_colour(direction) * float(Openness(frame.openness).escaped) / SKY_RAYS;
}

// Eyes that are used to the day hardly see it. `offset` leads from the surface to the lamp.
float lamp_strength(vec3 offset, float outdoors) {
    float reach = max(length(offset), 1e-3);
    float cone = smoothstep(0.35, 0.97, dot(-offset / reach, normalize(frame.forward)));
    float metres = reach * frame.voxel_metres;
    float brightness = frame.lamp_brightness * (1 - outdoors) * (1 - outdoors);
    return brightness * cone * cone / (metres * metres);
}

// The lamp's and the sun's light. Their shadow rays take turns in one loop, since the walk is most
// of this shader, and a second copy of it would double the time to compile.
vec3 direct_light(Surface surface, float outdoors) {
    vec3 offset = frame.lamp - surface.position;
    float reach = max(length(offset), 1e-3);
    vec3 to_lamp = offset / reach;
    float strength = lamp_strength(offset, outdoors);
    float lamp = strength * dot(surface.normal, to_lamp);
    float sun = frame.daylight * dot(surface.normal, frame.sun);
    vec3 light = LAMP_COLOUR * strength * LAMP_SPILL;
    [[dont_unroll]] for (bool is_due = lamp > 0 || sun > 0; is_due; is_due = sun > 0) {
        bool is_lamp = lamp > 0;
        vec3 colour = is_lamp ? LAMP_COLOUR * lamp : SUN_COLOUR * sun;
        sun = is_lamp ? sun : 0;
        lamp = 0;
        light += colour * trace_shadow(surface.origin, is_lamp ? to_lamp : frame.sun, is_lamp ? reach : NEVER);
    }
    return light;
}

// Stands in for the light that comes from all around: the sky's, and the lamp's after a bounce.
vec3 ambient_light(Surface surface, float outdoors) {
    float upward = 0.5 + 0.5 * surface.normal.y;
    float metres = surface.depth * frame.voxel_metres / BOUNCE_METRES;
    float bounce = frame.lamp_brightness * (0.55 + 0.45 * upward) / (1 + metres * metres);
    return mix(BOUNCE_COLOUR * bounce, mix(GROUND_LIGHT, SKY_LIGHT, upward) * frame.daylight,
               outdoors);
}

vec3 surface_colour(Surface surface, vec3 direction, float outdoors) {
    vec3 light = direct_light(surface, outdoors) + ambient_light(surface, outdoors);
    float facing = 0.6 - 0.4 * dot(surface.normal, direction);
    vec3 colour = surface.albedo * light + surface.emission * facing;

    float metres = surface.depth * frame.voxel_metres;
    float haze = metres / HAZE_METRES;
    float clear = exp(-mix(metres / MURK_METRES, haze * (0.25 + haze), outdoors));
    return mix(mix(MURK_COLOUR, haze_colour(direction), outdoors), colour, clear);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_image(pixel)) {
        return;
    }
    uvec4 texel = load_texel(pixel_index(pixel));
    vec3 direction = normalize(ray_through(vec2(pixel) + 0.5));
    float sky_share = float(Openness(frame.openness).escaped) / SKY_RAYS;
    float outdoors = smoothstep(0.03, 0.4, sky_share) * min(frame.daylight, 1);
    vec3 light;
    if (texel_outcome(texel) == OUTCOME_HIT) {
        light = surface_colour(unpack_surface(texel, direction), direction, outdoors);
    } else {
        float open = texel_outcome(texel) == OUTCOME_MISSED ? 1 : outdoors;
        light = mix(MURK_COLOUR, sky_colour(direction), open);
    }
    store_radiance(pixel, seen_through(pixel, texel, direction, light, mix(BOUNCE_COLOUR, SKY_LIGHT, outdoors)));
}
