// Stands each probe that the view wants in air near its point of the lattice, and queues those
// that are due.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "mirror.glsl"
#include "colour.glsl"
#include "material.glsl"
#include "sampling.glsl"
#include "light_image.glsl"
#include "probes.glsl"
#include "memory.glsl"

layout(local_size_x = PLACE_GROUP) in;

const uint MAX_GROUPS = 65535; // Of a dispatch, on any device.
const float SETTLED_AGE = 8;   // A younger probe is traced in every frame.

bool is_wanted(Cell probe) {
    bool wanted = false;
    for (uint corner = 0; corner < 8; corner++) {
        uint slot = probe_slot(corner_of(Cell(probe.at - 1, probe.level), corner));
        wanted = wanted || Wishes(frame.light.wishes).wishes[slot] == frame.light.serial;
    }
    return wanted;
}

bool is_clear(ivec3 voxel) {
    Region region = find_region(voxel, 0);
    uint place = place_of(uvec3(voxel >> region.level));
    uint slot = load_slot(region.entry, place);
    return region.entry.w >= ENTRY_MIRRORED &&
           (!is_solid(slot, place) || is_translucent(load_material(slot, place)));
}

// The point itself, then along the axes from it, upwards first, and then along the diagonals.
uint nth_site(uint attempt) {
    uvec3 way = uvec3(1);
    if (attempt > 6) {
        way = (uvec3(14 - attempt) >> uvec3(0, 2, 1) & 1) * 2;
    } else if (attempt > 0) {
        way = mix(way, uvec3(attempt % 2 * 2), equal(uvec3((attempt - 1) / 2), uvec3(1, 0, 2)));
    }
    return way.x | way.y << 2 | way.z << 4;
}

// Adds to its site the links that still hold, and gives whether it is to be traced. One that an
// earlier view has traced in this frame is too, for its links.
bool resume(Cell probe, inout uint site) {
    uint slot = probe_slot(probe);
    uint turn = Memories(frame.light.memories).memories[slot].turn;
    if (frame.light.is_stirred != 0 ||
        !is_current(Memories(frame.light.memories).memories[slot].tag, turn, tag_of(probe, site))) {
        return true;
    }
    site |= Probes(frame.light.probes).probes[slot].site & 7 << PROBE_LINK_SHIFT;
    uint rested = frame.light.turn - turn;
    return rested == 0 || rested >= frame.light.interval ||
           unpackHalf2x16(Memories(frame.light.memories).memories[slot].ages).x < SETTLED_AGE ||
           has_turn(probe.at.x + probe.at.y + probe.at.z);
}

void main() {
    Cell probe = nth_cell(gl_GlobalInvocationID.x);
    if (probe.level >= PROBE_LEVELS || !is_wanted(probe)) {
        return;
    }
    uint site = 0;
    [[dont_unroll]] for (uint attempt = 0; attempt < 15 && site == 0; attempt++) {
        uint tried = nth_site(attempt);
        site = is_clear(probe_voxel(probe, tried)) ? tried | PROBE_IN_AIR : 0;
    }
    bool is_due = site != 0 && resume(probe, site);
    uint index = is_due ? atomicAdd(ProbeQueue(frame.light.queue).groups.x, 1) : 0;
    if (index >= MAX_GROUPS) {
        atomicMin(ProbeQueue(frame.light.queue).groups.x, MAX_GROUPS);
        site = 0;
    }
    Probes(frame.light.probes).probes[probe_slot(probe)].site = site;
    Probes(frame.light.probes).probes[probe_slot(probe)].serial = frame.light.serial;
    if (is_due && site != 0) {
        ProbeQueue(frame.light.queue).probes[index] = gl_GlobalInvocationID.x;
    }
}
