// The lights that every pixel traces exactly, the headlamp and the sun; and the sky and the fog.
// Light is given as what a white surface would show.

const vec3 LAMP_COLOUR = vec3(1.0, 0.84, 0.62) * 5; // At one metre.
const vec3 SUN_COLOUR = vec3(1.0, 0.91, 0.76) * 2.6;
const vec3 ZENITH_COLOUR = vec3(0.10, 0.34, 0.95);
const vec3 HORIZON_COLOUR = vec3(0.85, 1.15, 1.50);
const vec3 SKY_LIGHT = vec3(0.30, 0.42, 0.66);
const vec3 GROUND_LIGHT = vec3(0.20, 0.19, 0.16);
const vec3 MURK_COLOUR = vec3(0.0003, 0.0006, 0.0012);
const float HAZE_METRES = 3600;
const float MURK_METRES = 90;
const float DUST_METRES = 24;
const float DUST_PER_METRE = 0.004;

// A ray towards a light, and what arrives if nothing is in its way.
struct Shadow {
    vec3 direction;
    float reach;
    vec3 light;
};

bool is_worth_tracing(Shadow shadow) {
    return greatest(shadow.light) > 0;
}

Shadow aim(vec3 offset, vec3 normal, vec3 power, float softening) {
    float reach = max(length(offset), 1e-3);
    vec3 direction = offset / reach;
    return Shadow(direction, reach,
                  power * max(dot(normal, direction), 0) / (reach * reach + softening));
}

Shadow aim_at_lamp(vec3 position, vec3 normal) {
    vec3 offset = frame.lamp - position;
    float cone = smoothstep(0.35, 0.97, -dot(normalize(offset + 1e-6), frame.forward));
    float power = frame.lamp_brightness * cone * cone / (frame.voxel_metres * frame.voxel_metres);
    return aim(offset, normal, LAMP_COLOUR * power, 1);
}

Shadow aim_at_sun(vec3 normal) {
    return Shadow(frame.sun, NEVER, SUN_COLOUR * frame.daylight * max(dot(normal, frame.sun), 0));
}

vec3 haze_colour(vec3 direction) {
    float glow = pow(max(dot(direction, frame.sun), 0), 8);
    float height = 1 - exp(-4 * max(direction.y, 0));
    return (mix(HORIZON_COLOUR, ZENITH_COLOUR, height) + 0.2 * glow * SUN_COLOUR) * frame.daylight;
}

vec3 sky_colour(vec3 direction) {
    float disc = smoothstep(0.9997, 0.9999, dot(direction, frame.sun));
    return haze_colour(direction) + 10 * disc * frame.daylight * SUN_COLOUR;
}

// What a ray that meets nothing brings. It is paler than the sky that is drawn, as if there were
// clouds, and has no sun.
vec3 sky_light(vec3 direction) {
    return (direction.y > 0 ? SKY_LIGHT : GROUND_LIGHT) * frame.daylight;
}

// From 0 in a cave to 1 under the open sky, by what sky.comp saw from the eye.
float outdoors() {
    float sky_share = float(Openness(frame.openness).escaped) / SKY_RAYS;
    return smoothstep(0.03, 0.4, sky_share);
}

// Stands in for indirect light where there are no probes.
vec3 ambient_light(vec3 normal, float depth) {
    float upward = 0.5 + 0.5 * normal.y;
    float metres = depth * frame.voxel_metres;
    vec3 bounce = LAMP_COLOUR * frame.lamp_brightness * 0.06 / (25 + metres * metres);
    return mix(bounce, mix(GROUND_LIGHT, SKY_LIGHT, upward) * frame.daylight, outdoors());
}

vec3 through_fog(vec3 radiance, vec3 direction, float depth) {
    float metres = depth * frame.voxel_metres * frame.light.fog;
    float haze = metres / HAZE_METRES;
    float clear = exp(-mix(metres / MURK_METRES, haze * (0.25 + haze), outdoors()));
    return mix(mix(MURK_COLOUR, haze_colour(direction), outdoors()), radiance, clear);
}

// What a shadow ray found, in 15 bits that are 0 if all light passes.
uint pack_hidden(vec3 passed) {
    uvec3 fields = uvec3(31.5 - 31 * sqrt(clamp(passed, 0, 1)));
    return fields.r | fields.g << 5 | fields.b << 10;
}

vec3 unpack_passed(uint hidden) {
    vec3 root = vec3(31 - (uvec3(hidden) >> uvec3(0, 5, 10) & 31)) / 31;
    return root * root;
}

// How much of a ray, in voxels, has dust in it that the sun may light. Outdoors, haze stands in.
float dusty_length(float depth) {
    bool is_dusty = frame.daylight > 0 && frame.light.fog > 0 && outdoors() < 1;
    return is_dusty ? min(depth, DUST_METRES / frame.voxel_metres) : 0;
}

// What the dust scatters to the eye, mostly forwards, from a sunlit length of a ray.
vec3 shaft_radiance(float voxels, vec3 direction) {
    float forwards = 0.5 + 0.5 * dot(direction, frame.sun);
    float density = DUST_PER_METRE * frame.voxel_metres * frame.light.fog * (1 - outdoors());
    return SUN_COLOUR * frame.daylight * voxels * density * (0.6 + 1.2 * forwards * forwards);
}
