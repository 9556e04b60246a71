// Karst's colliders as static bodies in Godot's physics server.
//
// The server builds shapes only on the main thread, and a whole collider would take it several
// milliseconds. So each is cut into eight tiles, and an edit rebuilds only those that it changed.
#ifndef KG_TILES_H
#define KG_TILES_H

#include "scenery.h"

typedef struct kg_block kg_block;

typedef struct kg_tiles {
    const kg_stage *stage;
    uint64_t owner; // The id of the object that bodies collide with.
    uint32_t layer;
    float voxel; // The global edge that the shapes are made for.
    LIST(kg_block *) blocks;
    size_t body_count;
    karst_box replaced; // Grows by each tile that goes, for waking what rested on it.
} kg_tiles;

// Cuts up the last update's changes, which then wait to be laid. Any thread, one at a time.
void kg_tiles_cut(kg_tiles *tiles, const karst_colliders *colliders);

// Lays all that wait and touch some boxes.
void kg_tiles_lay_in(kg_tiles *tiles, const karst_box *boxes, size_t count);

// Lays one at least, and stops once Godot's clock has reached the deadline.
void kg_tiles_lay_until(kg_tiles *tiles, int64_t deadline);

bool kg_tiles_are_laid(const kg_tiles *tiles, karst_box box);
void kg_tiles_restage(kg_tiles *tiles);
void kg_tiles_clear(kg_tiles *tiles);

#endif
