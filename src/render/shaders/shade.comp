// Lights the G-buffer with the headlamp, the sun and the sky.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "mirror.glsl"
#include "march.glsl"
#include "texel.glsl"
#include "colour.glsl"
#include "radiance.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

layout(buffer_reference, std430) restrict readonly buffer Materials {
    material_constants materials[];
};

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

// A ray that leaves the surface from just inside the air in front of it.
Ray ray_from_surface(Surface surface, vec3 direction) {
    float edge = float(1 << surface.size);
    vec3 along = clamp(surface.within * edge, 1.0 / 512, edge - 1.0 / 512);
    vec3 across = (surface.normal * 0.5 + 0.5) * edge + surface.normal / 512;
    vec3 offset = mix(along, across, notEqual(surface.normal, vec3(0)));
    return make_ray(surface.corner + ivec3(floor(offset)), fract(offset), direction);
}

// 1 if the cell that holds a voxel is solid, in the surface's level.
float solid_at(Surface surface, ivec3 voxel) {
    uint place = place_of(uvec3(voxel >> surface.size));
    return float(is_solid(load_slot(load_entry(voxel, surface.size), place), place));
}

// The light that the three cells around the face's nearest corner leave, from 0.4 to 1.
float corner_light(Surface surface) {
    vec3 u = abs(surface.normal.yzx);
    vec3 v = abs(surface.normal.zxy);
    vec3 off_centre = surface.within - 0.5;
    ivec3 outward = mix(ivec3(-1), ivec3(1), greaterThan(off_centre, vec3(0))) << surface.size;
    ivec3 front = surface.corner + (ivec3(surface.normal) << surface.size);
    float side_u = solid_at(surface, front + outward * ivec3(u));
    float side_v = solid_at(surface, front + outward * ivec3(v));
    float diagonal = max(solid_at(surface, front + outward * ivec3(u + v)), side_u * side_v);
    float a = abs(dot(off_centre, u));
    float b = abs(dot(off_centre, v));
    return 1 - 0.8 * (side_u * a * (1 - b) + side_v * b * (1 - a) + diagonal * a * b);
}

// A shade of its own for each cell, around 1, so that flat walls show their scale.
float grain(Surface surface) {
    uvec3 cell = uvec3(surface.corner + frame.origin) >> surface.size & 1023;
    uint hash = (cell.x + (cell.y << 10) + (cell.z << 20)) * 0x9E3779B1u;
    hash = (hash ^ hash >> 15) * 0x85EBCA77u;
    return 0.92 + 0.16 * float(hash >> 24) / 255;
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
        Ray ray = ray_from_surface(surface, is_lamp ? to_lamp : frame.sun);
        light += is_blocked(ray, is_lamp ? reach : NEVER) ? vec3(0) : colour;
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
    material_constants material = Materials(frame.materials).materials[surface.material];
    vec3 albedo = from_srgb(unpackUnorm4x8(material.colour).rgb);
    if (surface.face == FACE_NONE) {
        return 0.05 * albedo;
    }
    // Detail fades out as a cell shrinks towards a pixel, where it would only be noise.
    float pixels = float(1 << surface.size) / (surface.depth * length(frame.up));
    float detail = smoothstep(1, 5, pixels);
    albedo *= mix(0.9, grain(surface) * corner_light(surface), detail);

    vec3 light = direct_light(surface, outdoors) + ambient_light(surface, outdoors);
    float facing = 0.6 - 0.4 * dot(surface.normal, direction);
    vec3 colour = albedo * (light + material.emission * facing);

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
    uvec2 texel = Texels(frame.texels).texels[pixel_index(pixel)];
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
    store_radiance(pixel, light);
}
