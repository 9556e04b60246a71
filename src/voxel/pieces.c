// Floods within a mask, 64 places at a time.
#include "voxel/pieces.h"

static uint64_t flood_slice(uint64_t open, uint64_t reached) {
    const uint64_t not_first = open & ~EVERY_BYTE, not_last = open & ~(EVERY_BYTE << 7);
    for (uint64_t before = 0; reached != before && reached != open;) {
        before = reached;
        reached |= (reached << 1 & not_first) | (reached >> 1 & not_last) |
                   ((reached << 8 | reached >> 8) & open);
    }
    return reached;
}

// A slice that has been flooded seeds most of the next, which then needs a step or two.
karst_mask karst_mask_flood(const karst_mask *open, const karst_mask *seeds) {
    karst_mask reached = mask_and(open, seeds);
    uint32_t waiting = 0;
    for (uint32_t z = 0; z < 8; z++) {
        waiting |= (uint32_t)(reached.words[z] != 0) << z;
    }
    while (waiting != 0) {
        uint32_t z = lowest_bit(waiting);
        uint64_t slice = reached.words[z] = flood_slice(open->words[z], reached.words[z]);
        waiting &= waiting - 1;
        const uint32_t neighbours[2] = {z - (z > 0), z + (z < 7)};
        for (size_t i = 0; i < 2; i++) {
            uint64_t gained = slice & open->words[neighbours[i]] & ~reached.words[neighbours[i]];
            reached.words[neighbours[i]] |= gained;
            waiting |= (uint32_t)(gained != 0) << neighbours[i];
        }
    }
    return reached;
}

karst_mask karst_mask_take_piece(karst_mask *left) {
    karst_mask seeds = {{0}};
    uint32_t z = mask_next(left, 0) / 64;
    uint64_t slice = left->words[z];
    seeds.words[z] = slice == UINT64_MAX ? slice : slice & (0 - slice);
    karst_mask piece = karst_mask_flood(left, &seeds);
    *left = mask_without(left, &piece);
    return piece;
}

karst_mask karst_mask_spread(const karst_mask *mask) {
    karst_mask result;
    for (size_t z = 0; z < 8; z++) {
        uint64_t word = mask->words[z];
        result.words[z] = word | (word << 1 & ~EVERY_BYTE) | (word >> 1 & ~(EVERY_BYTE << 7)) |
                          word << 8 | word >> 8 | mask->words[z - (z > 0)] |
                          mask->words[z + (z < 7)];
    }
    return result;
}

karst_mask karst_mask_across(const karst_mask *mask, karst_face face) {
    karst_mask beyond = {{0}};
    if (face >= KARST_FACE_NEGATIVE_Z) {
        beyond.words[face & 1 ? 0 : 7] = mask->words[face & 1 ? 7 : 0];
        return beyond;
    }
    uint64_t lowest = face >= KARST_FACE_NEGATIVE_Y ? 0xFF : EVERY_BYTE;
    uint32_t distance = face >= KARST_FACE_NEGATIVE_Y ? 56 : 7;
    for (size_t z = 0; z < 8; z++) {
        uint64_t word = mask->words[z];
        beyond.words[z] = face & 1 ? word >> distance & lowest : (word & lowest) << distance;
    }
    return beyond;
}

karst_mask karst_mask_beside(karst_mask_source source, const void *shape, karst_int3 brick) {
    karst_mask voxels = source(shape, brick), near = karst_mask_spread(&voxels);
    for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
        voxels = source(shape, int3_add(brick, karst_face_normal(face)));
        voxels = karst_mask_across(&voxels, face_opposite(face));
        near = mask_or(&near, &voxels);
    }
    return near;
}
