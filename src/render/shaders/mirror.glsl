// Reading the mirror: entries, slots and the bricks of voxel/layout.h.
#ifndef MIRROR_GLSL
#define MIRROR_GLSL

layout(buffer_reference, std430, buffer_reference_align = 4) restrict readonly buffer PoolWords {
    uint words[];
};
layout(buffer_reference, std430) restrict readonly buffer PoolPairs {
    uvec2 pairs[];
};
layout(buffer_reference, std430) restrict readonly buffer PoolEntries {
    uvec4 entries[];
};

bool is_pointer(uint slot) {
    return slot >= POINTER;
}

// A word of what a slot points to. The product drops the slot's flag.
uint load_word(uint slot, uint word) {
    return PoolWords(frame.pool).words[slot * (BRICK_ALIGNMENT / 4) + word];
}

// The same for two words. Only lattices need the shifts, which drop their second flag.
uvec2 load_pair(uint slot, uint pair) {
    uint first = CONTOURS ? slot << 2 >> 1 : slot * (BRICK_ALIGNMENT / 8);
    return PoolPairs(frame.pool).pairs[first + pair];
}

// The words from one on, so that those at fixed offsets share the sum that finds them.
PoolWords pool_words_at(uint slot, uint word) {
    uint carry;
    uint low = uaddCarry(frame.pool.x, slot * BRICK_ALIGNMENT + 4 * word, carry);
    return PoolWords(uvec2(low, frame.pool.y + carry));
}

// The entry of a level's chunk that holds a voxel. The slots of a `drawn` one may be lattices.
uvec4 load_entry(ivec3 voxel, uint level, const bool drawn) {
    window_constants window = frame.windows[level];
    ivec3 chunk = voxel >> (level + CHUNK_SHIFT);
    if (any(greaterThanEqual(uvec3(chunk - window.low), uvec3(window.size)))) {
        return uvec4(0);
    }
    uvec3 at = uvec3((chunk + window.turn) & window.wrap);
    uint index = window.first + at.x + at.y * window.stride_y + at.z * window.stride_z;
    index += CONTOURS && drawn ? frame.look.drawn_entries : 0;
    return PoolEntries(frame.pool).entries[index];
}

uvec4 load_entry(ivec3 voxel, uint level) {
    return load_entry(voxel, level, false);
}

uvec4 load_drawn_entry(ivec3 voxel, uint level) {
    return load_entry(voxel, level, true);
}

// A place is a cell of a chunk, as x + (y << 10) + (z << 20). With the fields so far apart, a mask
// and a product gather any of their bits into an index.
const uint EACH_AXIS = 1 | 1 << 10 | 1 << 20;

uint place_of(uvec3 cell) {
    cell &= 63u;
    return cell.x + (cell.y << 10) + (cell.z << 20);
}

// x + 8y + 64z, of the three bits from `shift` up.
uint index_of_8(uint place, uint shift) {
    return (place & 7 * EACH_AXIS << shift) * ((1u << 23 | 1u << 16 | 1u << 9) >> shift) >> 23;
}

// x + 4y + 16z, of the two bits from `shift` up.
uint index_of_4(uint place, uint shift) {
    return (place & 3 * EACH_AXIS << shift) * ((1u << 26 | 1u << 18 | 1u << 10) >> shift) >> 26;
}

bool has_bit(uint word, uint index) {
    return (word >> (index & 31) & 1) != 0;
}

uint load_slot(uvec4 entry, uint place) {
    return is_pointer(entry.z) ? load_word(entry.z, index_of_8(place, BRICK_SHIFT)) : entry.z;
}

// The slot must be a pointer.
uvec2 load_brick_cells(uint slot) {
    return load_pair(slot, BRICK_CELLS_OFFSET / 8);
}

// A voxel's bit in the mask that starts at byte `offset` of a brick.
bool load_mask_bit(uint slot, uint offset, uint place) {
    uint voxel = index_of_8(place, 0);
    return has_bit(load_word(slot, offset / 4 + voxel / 32), voxel);
}

bool is_solid(uint slot, uint place) {
    return is_pointer(slot) ? load_mask_bit(slot, BRICK_SOLID_OFFSET, place) : slot != 0;
}

// The channels that a brick has, under the size of its palette; 0 for one with no bytes.
uint load_brick_head(uint slot) {
    return is_pointer(slot) ? load_word(slot, BRICK_CHANNELS_OFFSET / 4) : 0;
}

const uint HAS_DISTANCES = 1, HAS_LEVELS = 2;

// The byte at which the planes of a brick start, given the size of its palette.
uint planes_offset(uint size) {
    return BRICK_PALETTE_OFFSET + 2 * size + BRICK_ALIGNMENT - 1 & -BRICK_ALIGNMENT;
}

// The byte at which a brick's first channel starts.
uint channels_offset(uint head) {
    uint size = head >> 16;
    return planes_offset(size) + (size > 1 ? findMSB(size - 1) + 1 : 0) * BRICK_PLANE_BYTES;
}

// The slot must be a pointer.
uint load_palette_entry(uint slot, uint index) {
    return load_word(slot, BRICK_PALETTE_OFFSET / 4 + index / 2) >> (index & 1) * 16 & 0xFFFF;
}

// These two also take a slot that is a uniform brick.
uint palette_size(uint slot) {
    return is_pointer(slot) ? load_word(slot, BRICK_PALETTE_SIZE_OFFSET / 4) >> 16 : min(slot, 1);
}

uint palette_entry(uint slot, uint nth) {
    return is_pointer(slot) ? load_palette_entry(slot, nth) : slot;
}

// The material of a solid cell.
uint load_material(uint slot, uint place) {
    if (!is_pointer(slot)) {
        return slot;
    }
    // The palette's size is the high half of one word, and the palette starts the next.
    uvec2 head = load_pair(slot, BRICK_PALETTE_SIZE_OFFSET / 8);
    uint size = head.x >> 16;
    if (size == 1) {
        return head.y & 0xFFFF;
    }
    uint planes = planes_offset(size);
    uint index = 0;
    [[dont_unroll]] for (uint bit = 1; bit < size; bit *= 2) {
        index |= load_mask_bit(slot, planes, place) ? bit : 0;
        planes += BRICK_PLANE_BYTES;
    }
    return load_palette_entry(slot, index);
}

// The material of a level's cell that holds a voxel. It is air where nothing is mirrored.
uint load_voxel(ivec3 voxel, uint level) {
    uint place = place_of(uvec3(voxel >> level));
    uint slot = load_slot(load_entry(voxel, level), place);
    return is_solid(slot, place) ? load_material(slot, place) : 0;
}

// An aligned cube in which one chunk is the finest that is mirrored, or in which none is.
struct Region {
    uvec4 entry;
    uint level;
    uint size; // The cube is 2^size voxels a side.
};

// Finds the region around a voxel. The search starts at `level`, which changes only its cost.
//
// The entries with any flag form an octree. Its deepest node around the voxel gives the size, and
// the first chunk from there up gives the content. One loop goes both ways, since each copy of
// load_entry() is slow to compile.
Region find_region(ivec3 voxel, uint level, const bool drawn) {
    uint size = 0; // Until that node is found.
    bool has_descended = false;
    for (;;) {
        uvec4 entry = load_entry(voxel, level, drawn);
        if (entry.w == ENTRY_MIRRORED && size == 0) {
            return Region(entry, level, level + CHUNK_SHIFT);
        }
        ivec3 octant = voxel >> (level + CHUNK_SHIFT - 1) & 1;
        bool descends = size == 0 && has_bit(entry.w, octant.x + 2 * octant.y + 4 * octant.z);
        bool is_last = entry.w >= ENTRY_MIRRORED || level >= frame.top_level;
        if (size == 0 && !descends && (entry.w != 0 || has_descended || is_last)) {
            size = level + CHUNK_SHIFT - ((entry.w & ENTRY_FINER) != 0 ? 1 : 0);
        }
        if (is_last && !descends) {
            return Region(entry, level, size);
        }
        has_descended = has_descended || descends;
        level = descends ? level - 1 : level + 1;
    }
}

Region find_region(ivec3 voxel, uint level) {
    return find_region(voxel, level, false);
}

#endif
