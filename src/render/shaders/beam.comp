// Finds where a whole tile of rays meets only air, so that they need not walk there.
//
// The tile's frustum is cut into thin slabs across its main axis, and each invocation tests one
// slab's bounding box against the cell bits. Nothing here is a chain of dependent steps, which is
// what makes a marching pre-pass slow. What is not tested counts as occupied.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "mirror.glsl"

const int SLAB = 2; // Voxels thick: one layer of a brick's cells.
const uint LANES = 32; // A round tests one word of slabs.
const uint MAX_ROUNDS = 16;
const float WIDEST = 24; // A wider box costs more to test than it saves.
const uint DEEP_IN_ROCK = 0xFF000000u;

layout(local_size_x = LANES) in;

shared uint occupied[MAX_ROUNDS]; // A bit for each slab.

struct Frustum {
    vec3 axis;      // 1 on the main axis.
    vec3 low, high; // The bounds of the rays' steps, for a step of 1 along the main axis.
    float start;    // The distance from the eye to the first slab's near plane; not positive.
    bool narrow;    // Whether all rays run well along the main axis.
};

Frustum tile_frustum(uvec2 tile) {
    vec2 first = vec2(tile * TILE_SIZE) + 0.5;
    vec3 centre = ray_through(first + 0.5 * (TILE_SIZE - 1));
    float longest = greatest(abs(centre));
    Frustum frustum;
    frustum.axis = abs(centre.x) == longest   ? vec3(1, 0, 0)
                   : abs(centre.y) == longest ? vec3(0, 1, 0)
                                              : vec3(0, 0, 1);
    vec3 heading = frustum.axis * sign(centre);
    frustum.low = vec3(NEVER);
    frustum.high = vec3(-NEVER);
    frustum.narrow = true;
    [[unroll]] for (uint corner = 0; corner < 4; corner++) {
        vec3 ray = ray_through(first + vec2(corner & 1, corner >> 1) * (TILE_SIZE - 1));
        float along = dot(ray, heading);
        frustum.narrow = frustum.narrow && along > 0.5 * longest;
        frustum.low = min(frustum.low, ray / along);
        frustum.high = max(frustum.high, ray / along);
    }
    float into_slab = dot(vec3(frame.eye_voxel & (SLAB - 1)) + frame.eye_fraction, frustum.axis);
    frustum.start = dot(centre, frustum.axis) > 0 ? -into_slab : into_slab - SLAB;
    frustum.start = frustum.narrow ? frustum.start : -SLAB;
    return frustum;
}

// The cell bits of a brick that a box of voxels touches. The box is given from the brick's corner.
uvec2 cells_touched(ivec3 low, ivec3 high) {
    uvec3 first = uvec3(max(low, 0)) >> 1;
    uvec3 last = uvec3(min(high, 7)) >> 1;
    uint row = (2u << last.x) - (1u << first.x);
    uint layer = row * 0x1111 & (16u << 4 * last.y) - (1u << 4 * first.y);
    uint layers = (2u << last.z) - (1u << first.z);
    return layer * (uvec2(layers & 3, layers >> 2) * 0x8001 & 0x10001);
}

bool brick_may_hold_solid(ivec3 corner, ivec3 low, ivec3 high) {
    uvec4 entry = load_drawn_entry(corner, 0);
    uint slot = load_slot(entry, place_of(uvec3(corner)));
    if (is_pointer(slot)) {
        return (load_brick_cells(slot) & cells_touched(low - corner, high - corner)) != uvec2(0);
    }
    return slot != 0 || entry.w == 0;
}

bool slab_may_hold_solid(Frustum frustum, uint slab) {
    // The margin is far above the rays' rounding errors. Along the main axis there are none.
    vec3 margin = mix(vec3(1.0 / 64), vec3(-1.0 / 512), frustum.axis);
    float far = frustum.start + float((slab + 1) * SLAB);
    float near = max(far - SLAB, 0);
    vec3 from = min(frustum.low * near, frustum.low * far) + frame.eye_fraction - margin;
    vec3 to = max(frustum.high * near, frustum.high * far) + frame.eye_fraction + margin;
    if (!frustum.narrow || greatest(to - from) > WIDEST) {
        return true;
    }
    ivec3 low = frame.eye_voxel + ivec3(floor(from));
    ivec3 high = frame.eye_voxel + ivec3(floor(to));
    for (ivec3 corner = low & ~7; corner.z <= high.z;) {
        if (brick_may_hold_solid(corner, low, high)) {
            return true;
        }
        corner.x += 8;
        if (corner.x > high.x) {
            corner.xy = ivec2(low.x & ~7, corner.y + 8);
        }
        if (corner.y > high.y) {
            corner.yz = ivec2(low.y & ~7, corner.z + 8);
        }
    }
    return false;
}

// The distance of the slab at which the bits change for the nth time, given that all from word
// `tested` on are set.
float find_change(uint nth, uint tested, float start) {
    uint before = 0;
    for (uint i = 0; i <= tested; i++) {
        uint word = i < tested ? occupied[i] : ~0u;
        uint changes = word ^ (word << 1 | before);
        before = word >> 31;
        if (nth < bitCount(changes)) {
            for (; nth > 0; nth--) {
                changes &= changes - 1;
            }
            return start + float((LANES * i + findLSB(changes)) * SLAB);
        }
        nth -= bitCount(changes);
    }
    return NEVER;
}

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane < MAX_ROUNDS) {
        occupied[lane] = 0;
    }
    barrier();
    Frustum frustum = tile_frustum(gl_WorkGroupID.xy);
    // A round that ends deep in rock is very likely the last that any ray needs.
    uint tested = 0;
    do {
        if (slab_may_hold_solid(frustum, LANES * tested + lane)) {
            atomicOr(occupied[tested], 1u << lane);
        }
        barrier();
        tested++;
    } while (tested < MAX_ROUNDS && occupied[tested - 1] < DEEP_IN_ROCK);

    uint tile = gl_WorkGroupID.y * frame.tiles_across + gl_WorkGroupID.x;
    if (lane < 2 * BEAM_RUNS) {
        float change = lane < 2 * BEAM_RUNS - 1 ? find_change(lane, tested, frustum.start) : NEVER;
        Beams(frame.beams).beams[tile].runs[lane / 2][lane % 2] = change;
    }
    if (lane == 0) {
        Beams(frame.beams).beams[tile].axis = vec4(frustum.axis, 0);
    }
}
