// The cells of 2³ voxels that one medium fills, which a ray in it passes as it would air.
#ifndef FLOODED_GLSL
#define FLOODED_GLSL
#include "mirror.glsl"

// The cell bits of the blocks in which a mask, inverted by `flip`, has every voxel. With
// `needs_cover` it must also have the voxels on top of the block.
uvec2 load_whole_cells(uint slot, uint offset, uint flip, bool needs_cover) {
    uvec2 cells = uvec2(0);
    [[unroll]] for (uint z = 0; z < 4; z++) {
        uint pair = offset / 8 + 2 * z;
        uvec2 rows = (load_pair(slot, pair) ^ flip) & (load_pair(slot, pair + 1) ^ flip);
        rows &= needs_cover ? uvec2(rows.x >> 8 | rows.y << 24, rows.y >> 8) : rows;
        rows &= rows >> 8;
        rows &= rows >> 1 & 0x00550055;
        uint bits = rows.x | rows.y << 8; // A byte for each y, in the order 0, 2, 1, 3.
        bits = (bits | bits >> 1) & 0x33333333;
        bits = (bits | bits >> 2) & 0x0F0F0F0F;
        cells[z / 2] |= ((bits | bits >> 12) & 0xFFFF) << 16 * (z % 2);
    }
    return cells;
}

// No level is read: in a brick that has them, a voxel is known to be whole by the one above it.
uvec2 find_flooded_cells(uint slot, uint medium) {
    if (!is_pointer(slot)) {
        return uvec2(slot == medium ? ~0u : 0);
    }
    uint head = load_brick_head(slot), size = head >> 16;
    uint index = 0;
    while (index < size && load_palette_entry(slot, index) != medium) {
        index++;
    }
    uvec2 cells = uvec2(index < size ? ~0u : 0);
    uint offset = BRICK_SOLID_OFFSET, flip = 0;
    // The solid mask comes first, and then the plane for each bit of the index.
    [[dont_unroll]] for (uint bit = 1; bit < 2 * size && cells != uvec2(0); bit *= 2) {
        cells &= load_whole_cells(slot, offset, flip, (head & HAS_LEVELS) != 0);
        offset = bit == 1 ? planes_offset(size) : offset + BRICK_PLANE_BYTES;
        flip = (index & bit) != 0 ? 0 : ~0u;
    }
    return cells;
}

#endif
