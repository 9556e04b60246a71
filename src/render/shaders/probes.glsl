// The probes: a lattice for each level, twice as coarse as the last. A probe's slot follows from
// the low bits of its place, so the probes follow any view without moving.

// Light from all around, as spherical harmonics of degree 1: for each of red, green and blue, what
// a white surface shows is dot(vec4(1, normal), channel).
#define Ambience mat3x4

// What pixels read.
struct Probe {
    uint site;   // Its offset from the lattice, 2 bits an axis, and the flags below.
    uint serial; // Of the view that last placed it.
    uvec2 red, green, blue;
};

const uint PROBE_IN_AIR = 1 << 6;
const uint PROBE_LINK_SHIFT = 7; // 3 bits: it sees the next probe along x, y and z.

layout(buffer_reference, std430, buffer_reference_align = 16) restrict buffer Probes {
    Probe probes[];
};
layout(buffer_reference, std430) restrict buffer Wishes {
    uint wishes[];
};
layout(buffer_reference, std430) restrict buffer ProbeQueue {
    uvec3 groups; // The dispatch that traces them.
    uint probes[]; // Indices into the view's part of the lattices; see nth_cell().
};

// A point of a lattice, or the cube of eight probes that has it as the lowest.
struct Cell {
    ivec3 at;
    uint level;
};

uint probe_slot(Cell cell) {
    uint bits = frame.light.probe_side_shift;
    uvec3 low = uvec3(cell.at) & (1u << bits) - 1;
    return ((cell.level << bits | low.z) << bits | low.y) << bits | low.x;
}

// 0 unless this view has placed the probe.
uint load_site(Cell cell) {
    uint site = Probes(frame.light.probes).probes[probe_slot(cell)].site;
    uint serial = Probes(frame.light.probes).probes[probe_slot(cell)].serial;
    return serial == frame.light.serial ? site : 0;
}

Cell corner_of(Cell cell, uint corner) {
    return Cell(cell.at + (ivec3(corner) >> ivec3(0, 1, 2) & 1), cell.level);
}

// The probes along each side of the part of a lattice that a view can use.
uint probes_across() {
    return 2 * frame.light.probe_reach + 4;
}

Cell nth_cell(uint index) {
    uint side = probes_across();
    uvec4 digits = uvec4(index) / uvec4(1, side, side * side, side * side * side);
    ivec3 low = (frame.eye_voxel >> PROBE_SHIFT + digits.w) - int(frame.light.probe_reach) - 1;
    return Cell(low + ivec3(digits.xyz % side), digits.w);
}

// A probe stands at this voxel's centre.
ivec3 probe_voxel(Cell cell, uint site) {
    ivec3 way = (ivec3(site) >> ivec3(0, 2, 4) & 3) - 1;
    return (cell.at << PROBE_SHIFT) + 3 * way << cell.level;
}

// The cell that serves a position from the eye, and where in it that lies. Its level may be past
// the last. Over the outer part of a level, `dither` hands more and more pixels to the next.
Cell cell_around(vec3 position, float dither, out vec3 within) {
    float cells = greatest(abs(position)) * (1 + 0.3 * dither) / (1 << PROBE_SHIFT);
    uint level = findMSB(uint(min(cells / frame.light.probe_reach, 1e6))) + 1;
    uint shift = PROBE_SHIFT + level;
    vec3 from_corner = vec3(frame.eye_voxel & (1 << shift) - 1) + frame.eye_fraction - 0.5;
    vec3 place = (from_corner + position) / (1 << shift);
    within = fract(place);
    return Cell((frame.eye_voxel >> shift) + ivec3(floor(place)), level);
}
