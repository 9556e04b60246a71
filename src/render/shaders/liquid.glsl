// The surface of a liquid, from its fill levels. A voxel's part of it is given by a height at each
// of its four corners. Neighbours work those out alike, so the parts join.
#ifndef LIQUID_GLSL
#define LIQUID_GLSL
#include "lattice.glsl"

const uint FULL = 255;
const uint FILM = 4; // A level up to this is what a flow leaves behind, and is not drawn.

// The byte at which a brick's fill levels start, or 0 if it has none.
uint find_levels(uint slot) {
    uint head = load_brick_head(slot);
    if ((head & HAS_LEVELS) == 0) {
        return 0;
    }
    uint first = channels_offset(head);
    if ((head & HAS_DISTANCES) != 0) {
        ivec2 rows = bitCount(load_pair(slot, first / 8));
        first += 8 * (1 + rows.x + rows.y) + BRICK_ALIGNMENT - 1 & -BRICK_ALIGNMENT;
    }
    return first;
}

// The fill level of a liquid's cell.
uint load_level(uint slot, uint levels, uint place) {
    uint voxel = index_of_8(place, 0);
    return levels == 0 ? FULL : load_word(slot, (levels + voxel) / 4) >> voxel % 4 * 8 & 0xFF;
}

// Reads the levels of one liquid in cells that lie close together, and remembers the last brick.
struct Gauge {
    uint liquid;
    uint brick, slot, levels;
    bool is_pure; // It has levels and holds only the liquid, so a level of 0 is air.
};

Gauge make_gauge(uint liquid) {
    return Gauge(liquid, ~0u, 0, 0, false);
}

// How much of the liquid the cell around a voxel holds. `is_open` if it has room for a drawn one.
uint load_fill(inout Gauge gauge, ivec3 voxel, uint level, out bool is_open) {
    uint place = place_of(uvec3(voxel >> level));
    if ((place & 56 * EACH_AXIS) != gauge.brick) {
        gauge.brick = place & 56 * EACH_AXIS;
        gauge.slot = load_slot(load_entry(voxel, level), place);
        gauge.levels = find_levels(gauge.slot);
        gauge.is_pure = gauge.levels != 0 && load_brick_head(gauge.slot) >> 16 == 1 &&
                        load_palette_entry(gauge.slot, 0) == gauge.liquid;
    }
    uint material = gauge.is_pure                 ? gauge.liquid
                    : is_solid(gauge.slot, place) ? load_material(gauge.slot, place)
                                                  : 0;
    uint fill = material == gauge.liquid ? load_level(gauge.slot, gauge.levels, place) : 0;
    is_open = material == 0 || material == gauge.liquid && fill <= FILM;
    return fill;
}

// The top of the liquid in a column of three cells, in levels over the lowest one's floor. It is 0
// if the middle cell has no part in that surface.
//
// The cells take turns in one loop, since each copy of load_fill() is slow to compile.
uint load_top(inout Gauge gauge, ivec3 middle, uint level, bool stops_at_full) {
    uint top = 0;
    bool is_open = false;
    [[dont_unroll]] for (int i = 0; i < (is_open && top == 0 ? 3 : 2); i++) {
        int rise = i == 2 ? -1 : i;
        bool has_room;
        uint fill = load_fill(gauge, middle + ivec3(0, rise << level, 0), level, has_room);
        top = fill > (top > 0 ? 0 : FILM) ? (rise + 1) * FULL + fill : top;
        is_open = i == 0 ? has_room : is_open;
        if (stops_at_full && top == 2 * FULL) {
            break;
        }
    }
    return top;
}

// The liquid in one cell, which may also be ground that it laps.
struct Swell {
    vec4 heights; // Over the cell's floor, from 0 to 1, in the order x + 2z.
    uvec3 tops;   // Of the 3 × 3 columns around: a word for each z, with 10 bits for each x.
};

// A corner has the mean level of the liquid around it. Where the surface passes from one layer of
// cells to the next, both put the corner on the plane between them. If it `hurries`, a cell
// that is full or dry gets no tops.
Swell load_swell(ivec3 voxel, uint level, uint liquid, const bool hurries) {
    Gauge gauge = make_gauge(liquid);
    uvec3 tops = uvec3(0);
    vec4 sums = vec4(0), counts = vec4(0);
    [[dont_unroll]] for (int i = 0; i < 9; i++) {
        ivec2 way = (ivec2(i, i / 3) + 1) % 3 - 1; // The cell's own column is the first.
        bool may_settle = hurries && i == 0;
        uint top = load_top(gauge, voxel + (ivec3(way.x, 0, way.y) << level), level, may_settle);
        if (may_settle && (top >= 2 * FULL || top - 1 < FULL)) {
            return Swell(vec4(top > FULL), tops);
        }
        tops |= uvec3(equal(ivec3(-1, 0, 1), way.yyy)) * top << 10 * (way.x + 1);
        // A column whose top is in another layer outweighs the rest, and a higher one a lower.
        float weight = top >= 2 * FULL ? 1e18 : top > FULL ? 1 : top > 0 ? 1e9 : 0;
        vec4 shares = weight * vec4(notEqual(ivec4(1, -1, 1, -1), way.xxxx)) *
                      vec4(notEqual(ivec4(1, 1, -1, -1), way.yyyy));
        sums += shares * clamp(float(top) / FULL - 1, 0, 1);
        counts += shares;
    }
    // At the shore, the corners that touch no liquid carry on from the others.
    vec4 known = min(counts, 1), heights = sums / max(counts, 1);
    float mean = dot(heights, known) / max(dot(known, vec4(1)), 1);
    return Swell(mix(vec4(mean), heights, known), tops);
}

// It is negative in the liquid.
Patch liquid_patch(vec4 heights) {
    return Patch(vec4(0, 1, 0, 1) - heights.xxzz, vec4(0, 1, 0, 1) - heights.yyww);
}

// That of a quadratic B-spline over the columns' tops, which does not jump from cell to cell.
vec3 liquid_normal(Swell swell, vec3 within) {
    mat3 tops;
    float own = FULL * (1 + within.y);
    [[unroll]] for (int z = 0; z < 3; z++) {
        vec3 row = vec3(uvec3(swell.tops[z]) >> uvec3(0, 10, 20) & 1023);
        tops[z] = mix(row - own, vec3(0), equal(row, vec3(0)));
    }
    vec2 t = within.xz, s = 1 - t;
    mat3x2 weights = mat3x2(0.5 * s * s, 0.5 + s * t, 0.5 * t * t), slopes = mat3x2(-s, s - t, t);
    mat2x3 across = transpose(weights), rising = transpose(slopes);
    vec2 slope = vec2(dot(rising[0], tops * across[1]), dot(across[0], tops * rising[1]));
    return normalize(vec3(-slope.x, FULL, -slope.y));
}

#endif
