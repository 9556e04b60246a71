// Updates the queued probes, one to a workgroup. Three lanes look for the neighbouring probes, and
// each of the others follows a path.
//
// The pass takes as long as its longest chain of rays. So a path's light is shared among four teams
// of lanes: the steady light and the headlamp's, each at the first hit and at the later ones.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lights.glsl"
#include "path.glsl"
#include "probes.glsl"
#include "memory.glsl"

const uint TEAMS = 4;

layout(local_size_x = PROBE_LANES, local_size_y = TEAMS) in;

const uint PATHS = PROBE_LANES - 3;
const float SOFTENING = 6;
const float FRAMES_NEAR_STIR = 6, FRAMES_FAR_FROM_STIR = 48;

shared vec3 directions[PROBE_LANES];
shared vec3 lights[TEAMS][PROBE_LANES];
shared bool is_traced[PROBE_LANES], is_clear[PROBE_LANES];

// A Fibonacci lattice, which each frame shifts into the gaps that the last ones left. The seed
// repeats every 256 cells, so that a scene looks the same wherever it stands.
vec3 path_direction(uint seed, uint lane) {
    uvec2 shift = uvec2(seed, scramble(seed)) + frame.light.age * uvec2(0xC13FA9A9u, 0x91E10DA6u);
    float turn = as_share(lane * 0x9E3779B9u + shift.y);
    return on_sphere(vec2((lane + as_share(shift.x)) / PATHS, turn));
}

Errand errand_of(uint team) {
    return Errand(team < 2, team >= 2, team % 2, team % 2 == 0 ? 1 : frame.light.bounces);
}

void trace_lane(Cell cell, vec3 origin, bool needs_light, uint lane, uint team) {
    uvec3 at = uvec3(cell.at) & 255;
    uint seed = scramble(at.x | at.y << 8 | at.z << 16 | cell.level << 24);
    seed_random(seed + lane, frame.light.age);
    vec3 direction = path_direction(seed, lane);
    float reach = NEVER;
    Errand errand = errand_of(team);
    bool is_due = needs_light && lane < PATHS && errand.bounces > errand.skipped &&
                  (errand.has_steady || frame.lamp_brightness > 0);
    if (lane >= PATHS && team == 0) {
        errand.bounces = 0;
        Cell next = corner_of(cell, 1u << lane - PATHS);
        uint site = load_site(next);
        vec3 way = from_eye(probe_voxel(next, site), vec3(0.5)) - origin;
        is_due = (site & PROBE_IN_AIR) != 0;
        reach = length(way);
        direction = way / reach;
    }
    Gathered gathered = Gathered(vec3(0), false);
    if (is_due) {
        gathered = gather_along(origin, direction, reach, errand, SOFTENING);
    }
    lights[team][lane] = sound(vec4(gathered.light, 0)).rgb;
    if (team == 0) {
        directions[lane] = direction;
        is_traced[lane] = is_due;
        is_clear[lane] = gathered.is_clear;
    }
}

// This frame's paths alone, as a memory.
Memory project_paths(uint tag) {
    Memory fresh = Memory(tag, frame.light.turn, 0, 0, Ambience(0), Ambience(0));
    vec2 moments = vec2(0);
    [[dont_unroll]] for (uint lane = 0; lane < PATHS; lane++) {
        vec4 basis = vec4(1, 2 * directions[lane]) / PATHS;
        vec3 steady = lights[0][lane] + lights[1][lane];
        fresh.steady += outerProduct(basis, steady);
        fresh.lamp += outerProduct(basis, lights[2][lane] + lights[3][lane]);
        moments += vec2(sqrt(luminance(steady)), luminance(steady)) / PATHS;
    }
    fresh.pulse =
        packHalf2x16(vec2(moments.x, sqrt(max(moments.y - moments.x * moments.x, 0) / PATHS)));
    return fresh;
}

// How many frames of a probe's steady light and of its lamp's light still hold.
vec2 trusted_ages(Memory old, Memory fresh, vec3 origin) {
    bool was_in_sight = is_current(old.tag, old.turn, fresh.tag);
    if (old.tag != fresh.tag || !(was_in_sight || old.turn >= frame.light.calm_since)) {
        return vec2(0);
    }
    vec2 limits = vec2(frame.light.steady_limit, was_in_sight ? frame.light.lamp_limit : 0);
    if (frame.light.is_stirred != 0) {
        bool is_near = is_near_stir(origin);
        vec2 before = unpackHalf2x16(old.pulse), now = unpackHalf2x16(fresh.pulse);
        // Far from the change, a dark frame is more likely to be bad luck than news.
        float noise = is_near || now.x > before.x ? min(now.y, before.y) : max(now.y, before.y / 2);
        float frames = frames_to_trust(before.x, now.x, (is_near ? 2 : 3) * noise);
        limits = min(limits, min(frames, is_near ? FRAMES_NEAR_STIR : FRAMES_FAR_FROM_STIR));
        limits.y = is_near ? min(limits.y, 1) : limits.y;
    }
    return min(unpackHalf2x16(old.ages), limits);
}

uvec2 pack_channel(vec4 channel) {
    return pack_halves(clamp(channel, -MAX_LIGHT, MAX_LIGHT));
}

void remember(uint slot, uint tag, vec3 origin) {
    Memory memory = project_paths(tag);
    Memory old = Memories(frame.light.memories).memories[slot];
    vec2 ages = trusted_ages(old, memory, origin);
    vec2 kept = ages / (ages + 1);
    memory.ages = packHalf2x16(ages + 1);
    memory.pulse = packHalf2x16(
        mix(unpackHalf2x16(memory.pulse), unpackHalf2x16(old.pulse), min(kept.x, 0.95)));
    memory.steady += (old.steady - memory.steady) * kept.x;
    memory.lamp += (old.lamp - memory.lamp) * kept.y;
    Memories(frame.light.memories).memories[slot] = memory;

    Ambience sum = memory.steady + memory.lamp;
    Probes(frame.light.probes).probes[slot].red = pack_channel(sum[0]);
    Probes(frame.light.probes).probes[slot].green = pack_channel(sum[1]);
    Probes(frame.light.probes).probes[slot].blue = pack_channel(sum[2]);
}

void update(Cell cell) {
    uint slot = probe_slot(cell);
    uint site = Probes(frame.light.probes).probes[slot].site;
    uint tag = tag_of(cell, site);
    vec3 origin = from_eye(probe_voxel(cell, site), vec3(0.5));
    // An earlier view of this frame may have traced it.
    bool needs_light = Memories(frame.light.memories).memories[slot].tag != tag ||
                       Memories(frame.light.memories).memories[slot].turn != frame.light.turn;
    trace_lane(cell, origin, needs_light, gl_LocalInvocationID.x, gl_LocalInvocationID.y);
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        // A link to a probe that this view has not placed stays as it was.
        [[unroll]] for (int axis = 0; axis < 3; axis++) {
            site = bitfieldInsert(site, uint(is_clear[PATHS + axis]), int(PROBE_LINK_SHIFT) + axis,
                                  int(is_traced[PATHS + axis]));
        }
        Probes(frame.light.probes).probes[slot].site = site;
        if (needs_light) {
            remember(slot, tag, origin);
        }
    }
}

void main() {
    update(nth_cell(ProbeQueue(frame.light.queue).probes[gl_WorkGroupID.x]));
}
