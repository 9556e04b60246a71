// Fills the light image. Each texel chooses one source, resamples among its own and its neighbours'
// choices, and casts one shadow ray. That goes into the history, and the probes' light on top.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lights.glsl"
#include "history.glsl"
#include "probes.glsl"
#include "indirect.glsl"

layout(local_size_x = LIGHT_TILE, local_size_y = LIGHT_TILE) in;

const uint TILE_TEXELS = LIGHT_TILE * LIGHT_TILE;
const uint CANDIDATES = 8;
const uint ANCHORS_TRIED = 3;
const float SHAFT_FRAMES = 11; // Few, since the dust moves with the eye and the surface does not.
const float SOFTENING = 0.15;

shared Source sources[TILE_TEXELS];
shared vec3 origins[TILE_TEXELS];
shared uint normals[TILE_TEXELS];  // 0 where there is no surface.
// The history's luminance and its deviation, or -1 if there is none; and the new sample's.
shared vec3 luminances[TILE_TEXELS];
shared float shafts[TILE_TEXELS];

// Each neighbour's choice stands for all sources, so their mean does. Those on other surfaces are
// left out, since they chose for other needs.
Source resample(vec3 origin, vec3 normal) {
    Reservoir reservoir = empty_reservoir();
    uint spacing = uint(random_share() * TILE_TEXELS) | 1;
    float reach = 1 + 2 * LIGHT_TILE * texel_voxels(length(origin));
    float count = 0;
    [[dont_unroll]] for (uint i = 0; i < CANDIDATES; i++) {
        uint other = (gl_LocalInvocationIndex + i * spacing) % TILE_TEXELS;
        if (i == 0 || (normals[other] != 0 && distance(origins[other], origin) < reach &&
                       dot(unpackSnorm4x8(normals[other]).xyz, normal) > 0.3)) {
            offer(reservoir, sources[other], source_promise(sources[other], origin, normal, 0));
            count++;
        }
    }
    return winner(reservoir, 1 / count);
}

// How far along the dust a texel samples. Any 3 × 3 texels take one ninth each, so their mean is
// calm. Within its ninth each starts at random, since a regular pattern would show as a moiré.
float dust_share(uvec2 texel) {
    float within = as_share(scramble(light_index(texel)) + frame.number * 0x9E3779B9u);
    return (texel.x % 3 + 3 * (texel.y % 3) + within) / 9;
}

// The rays of a texel, which take turns in one loop so that there is one copy of the walk.
const uint DUST_RAY = 0, SOURCE_RAY = 1, ANCHOR_RAY = 2;

// Casts the sun's ray to a point in the dust and the source's shadow ray, and then looks for an
// anchor. `shaft` is the dusty length at first. Gives the indirect light.
vec3 cast_rays(uvec2 texel, Surface surface, inout Shadow shadow, inout float shaft) {
    Neighbourhood around = Neighbourhood(Cell(ivec3(0), 0), vec3(0), 255, uvec3(0));
    around.cell = cell_around(surface.position, level_dither(texel), around.within);
    uint rays = ANCHOR_RAY + (around.cell.level < PROBE_LEVELS ? ANCHORS_TRIED : 0);
    uint anchor = 0;
    bool is_anchored = false;
    uint first = shaft > 0 ? DUST_RAY : SOURCE_RAY;
    [[dont_unroll]] for (uint i = first; i < rays && !is_anchored; i++) {
        vec3 origin = surface.origin, way = shadow.direction * shadow.reach;
        if (i == DUST_RAY) {
            origin *= shaft / surface.depth * dust_share(texel);
            way = frame.sun * (1 << FRAME_SPACE_BITS);
        } else if (i >= ANCHOR_RAY &&
                   !next_anchor(around, surface.origin, surface.geometric_normal, anchor, way)) {
            break;
        }
        if ((i != SOURCE_RAY || is_worth_tracing(shadow)) && way != vec3(0)) {
            Traced traced = trace(origin, normalize(way), length(way));
            shaft *= i == DUST_RAY ? shadow_of(traced).g : 1;
            shadow.light *= i == SOURCE_RAY ? shadow_of(traced) : vec3(1);
            is_anchored = i >= ANCHOR_RAY && traced.outcome != OUTCOME_HIT;
        }
    }
    if (is_anchored) {
        return blend_probes(around, anchor, surface.origin, surface.geometric_normal);
    }
    return rays == ANCHOR_RAY ? ambient_light(surface.geometric_normal, surface.depth) : vec3(0);
}

// The mean over the nearest 3 × 3 texels of the tile that are about as far.
float blurred_shaft(vec3 origin) {
    uvec2 low = clamp(gl_LocalInvocationID.xy, 1, LIGHT_TILE - 2) - 1;
    vec2 sum = vec2(0, 1e-6);
    [[dont_unroll]] for (uint i = 0; i < 9; i++) {
        uint other = (low.y + i / 3) * LIGHT_TILE + low.x + i % 3;
        bool is_alike =
            normals[other] != 0 && distance(origins[other], origin) < 0.2 * length(origin);
        sum += is_alike ? vec2(shafts[other], 1) : vec2(0);
    }
    return sum.x / sum.y;
}

// Compares the new samples with the history over the nearest 5 × 5 texels of the tile. If nothing
// has changed, both are as noisy, so the calmer one says how much noise explains.
float trusted_age(vec3 position) {
    uvec2 low = clamp(gl_LocalInvocationID.xy, 2, LIGHT_TILE - 3) - 2;
    vec2 means = vec2(0), squares = vec2(0);
    float count = 1e-6;
    [[dont_unroll]] for (uint i = 0; i < 25; i++) {
        vec3 texel = luminances[(low.y + i / 5) * LIGHT_TILE + low.x + i % 5];
        if (texel.x >= 0) {
            means += texel.xz;
            squares += texel.yz * texel.yz;
            count++;
        }
    }
    means /= count;
    vec2 variances = max(squares / count - vec2(0, means.y * means.y), 0);
    float noise = sqrt(min(variances.x, variances.y) / count);
    bool is_near = is_near_stir(position);
    return min(frames_to_trust(means.x, means.y, (is_near ? 2 : 3) * noise),
               is_near ? FRAMES_NEAR_STIR : NEVER);
}

void store(uvec2 texel, LightTexel direct, vec3 indirect) {
    LightTexels(frame.light.history).texels[light_index(texel)] = pack_light(direct);
    LightSum sum = NO_LIGHT;
    add_light(sum, direct.light, direct.lean, 1);
    add_light(sum, indirect, vec3(0), 1);
    // The probes' share lets the filter smooth the dither between their levels.
    float deviation = direct.deviation * inversesqrt(direct.age) + 0.3 * luminance(indirect);
    LightTexel both =
        LightTexel(sum.light, deviation, mean_lean(sum), 1, direct.normal, direct.ahead);
    LightTexels(frame.light.unfiltered).texels[light_index(texel)] = pack_light(both);
}

void store_shaft(uvec2 texel, vec3 origin, float past_shaft, float age) {
    float shaft = dusty_length(1) > 0 ? blurred_shaft(origin) : 0;
    age = min(age, frame.light.is_stirred != 0 ? 1 : min(frame.light.steady_limit, SHAFT_FRAMES));
    Shafts(frame.light.shafts).lengths[light_index(texel)] = mix(past_shaft, shaft, 1 / (age + 1));
}

void main() {
    uvec2 texel = gl_GlobalInvocationID.xy;
    uint lane = gl_LocalInvocationIndex;
    uvec2 pixel = traced_pixel(min(texel, uvec2(frame.light.width, frame.light.height) - 1));
    uvec4 seen = load_texel(pixel_index(pixel));
    Surface surface = unpack_surface(seen, normalize(ray_through(vec2(pixel) + 0.5)));
    vec3 normal = surface.geometric_normal;
    bool is_lit = is_in_light_image(texel) && has_lit_surface(seen);
    seed_random(light_index(texel), frame.number);

    origins[lane] = surface.origin;
    normals[lane] = is_lit ? packSnorm4x8(vec4(normal, 1)) : 0;
    if (is_lit) {
        sources[lane] = choose_source(surface.origin, normal, even_share(texel, frame.number));
    }
    barrier();

    Shadow shadow;
    vec3 indirect;
    LightTexel past;
    float shaft = dusty_length(surface.depth), past_shaft;
    if (is_lit) {
        shadow = aim_at_source(resample(surface.origin, normal), surface.origin, normal, SOFTENING);
        indirect = sound(vec4(cast_rays(texel, surface, shadow, shaft), 0)).rgb;
        shadow.light = sound(vec4(shadow.light, 0)).rgb;
        past = recall(surface.position, normal, dot(surface.position, frame.forward), past_shaft);
        shafts[lane] = shaft;
    }
    luminances[lane] = is_lit && past.age > 0
                           ? vec3(luminance(past.light), past.deviation, luminance(shadow.light))
                           : vec3(-1);
    barrier();

    if (is_lit) {
        if (frame.light.is_stirred != 0) {
            past.age = min(past.age, trusted_age(surface.position));
        }
        store(texel, accumulate(past, shadow.light, shadow.direction), indirect);
        store_shaft(texel, surface.origin, past_shaft, past.age);
    } else if (is_in_light_image(texel)) {
        LightTexels(frame.light.history).texels[light_index(texel)] = uvec4(0);
        LightTexels(frame.light.unfiltered).texels[light_index(texel)] = uvec4(0);
        Shafts(frame.light.shafts).lengths[light_index(texel)] = 0;
    }
}
