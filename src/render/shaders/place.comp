// Stands each probe that the view wants in air near its point of the lattice, and queues it.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "mirror.glsl"
#include "colour.glsl"
#include "material.glsl"
#include "probes.glsl"

layout(local_size_x = PLACE_GROUP) in;

const uint MAX_GROUPS = 65535; // Of a dispatch, on any device.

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
    uint index = site != 0 ? atomicAdd(ProbeQueue(frame.light.queue).groups.x, 1) : 0;
    if (index >= MAX_GROUPS) {
        atomicMin(ProbeQueue(frame.light.queue).groups.x, MAX_GROUPS);
        site = 0;
    }
    Probes(frame.light.probes).probes[probe_slot(probe)].site = site;
    Probes(frame.light.probes).probes[probe_slot(probe)].serial = frame.light.serial;
    if (site != 0) {
        ProbeQueue(frame.light.queue).probes[index] = gl_GlobalInvocationID.x;
    }
}
