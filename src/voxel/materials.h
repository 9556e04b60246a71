// The material table. Entries never move and their names never change, so `name_hash` can be read
// without a lock for any material that a chunk holds. All else is guarded by the table's owner.
#ifndef KARST_VOXEL_MATERIALS_H
#define KARST_VOXEL_MATERIALS_H

#include "base/map.h"

#include <karst/voxel.h>

enum { MATERIALS_PER_SHELF = 64 };
enum { LEAST_REPOSE = 15, DEFAULT_REPOSE = 34, MOST_REPOSE = 60 };

typedef struct karst_material_entry {
    karst_material_desc desc;
    uint64_t name_hash;
} karst_material_entry;

typedef struct karst_materials {
    karst_material_entry *shelves[KARST_MAX_MATERIALS / MATERIALS_PER_SHELF];
    karst_map by_name;
    uint32_t count;
    uint64_t revision; // Grows with every change, so that copies can tell when they are stale.
    // Bit n is clear if every material but air whose number is n modulo 64 collides.
    uint64_t passable;
    uint64_t liquids; // Bit n is clear if none of those is a liquid.
} karst_materials;

// Starts a table that holds air. Release it whether or not that works.
karst_result karst_materials_init(karst_materials *materials, karst_heap *heap);
void karst_materials_release(karst_materials *materials);

// Reads a caller's description into a whole one, and checks it.
karst_result karst_material_read(const karst_material_desc *theirs, karst_material_desc *desc);

// Adds a checked description, or changes the material of that name. A failure changes nothing.
karst_result karst_materials_set(karst_materials *materials, const karst_material_desc *desc,
                                 karst_material *material);

bool karst_materials_find(const karst_materials *materials, const char *name,
                          karst_material *material);

// Fails unless the table has the material.
karst_result karst_materials_check(const karst_materials *materials, karst_material material);

static inline const karst_material_entry *material_entry(const karst_materials *materials,
                                                         karst_material material) {
    return &materials->shelves[material / MATERIALS_PER_SHELF][material % MATERIALS_PER_SHELF];
}

#endif
