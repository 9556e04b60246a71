// The editor stages one op: it makes the new chunks and the report beside the store, which stays as
// it was until the swaps are committed. That is what makes an op whole or nothing, and a dry run is
// the same work without the commit. Hold the store's turn from karst_editor_begin() to the end.
#ifndef KARST_EDIT_EDITOR_H
#define KARST_EDIT_EDITOR_H

#include "base/cpu.h"
#include "edit/report.h"
#include "edit/stencil.h"
#include "voxel/liquid.h"
#include "voxel/store.h"
#include "voxel/writer.h"

// A power past every hardness, to which even indestructible voxels give way. It is for undoing.
#define POWER_TO_UNDO UINT64_MAX

typedef struct karst_editor {
    const karst_store *store;
    karst_simd simd;
    karst_writer *writer;
    karst_report *spare_report;

    // The op.
    karst_report *report;
    uint64_t power;
    bool displaces; // Liquid gives way to it, whatever its power.
    bool held_back; // A voxel that resists, or is liquid, has a distance that no shape gives.
    ARRAY(karst_swap) swaps; // In the order in which the chunks were opened.

    // The open chunk.
    const karst_chunk *before;
    karst_swap swap;
    uint64_t drift;
    karst_cut cuts[CHUNK_BRICKS];
    karst_plain_brick plain[CHUNK_BRICKS];

    // The brick.
    karst_layer layers[BRICK_VOXELS];
    karst_layer wanted[BRICK_VOXELS + 1]; // Scratch memory for callers of karst_editor_write().
    uint16_t channels[CHANNEL_COUNT][BRICK_VOXELS];
} karst_editor;

karst_result karst_editor_create(const karst_store *store, karst_editor **editor);
void karst_editor_destroy(karst_editor *editor);

// Starts an op. `report` may be NULL. Call karst_editor_end() whether or not this works.
karst_result karst_editor_begin(karst_editor *editor, karst_report *report, uint64_t power);

// Releases what the swaps hold, committed or not, and empties the report unless `result` is
// KARST_OK. Returns `result`.
karst_result karst_editor_end(karst_editor *editor, karst_result result);

// Counts a frame for its scratch memory, between ops.
void karst_editor_ease(karst_editor *editor);

// Drops what has been staged, and its counts but for those of what was too hard.
void karst_editor_unstage(karst_editor *editor);

static inline bool material_resists(const karst_editor *editor, karst_material material,
                                    uint64_t power) {
    const karst_material_desc *desc = &material_entry(&editor->store->materials, material)->desc;
    if (desc->flags & KARST_MATERIAL_LIQUID && power < KARST_FULL_POWER && !editor->displaces) {
        return true;
    }
    return desc->hardness > power ||
           ((desc->flags & KARST_MATERIAL_INDESTRUCTIBLE) && power != POWER_TO_UNDO);
}

// The distances from the ground in a brick of the open chunk, as it was.
static inline void editor_read_ground(const karst_editor *editor, uint32_t index,
                                      int8_t *distances) {
    karst_brick_read_ground(&editor->store->materials, chunk_brick(editor->before, index),
                            distances);
}

// Opens a resident chunk of level 0, which the op has not opened before.
karst_result karst_editor_open(karst_editor *editor, karst_int3 chunk);

// Gives voxels of a brick the materials of some layers, as far as the power allows. The layers are
// disjoint and in rising order, and may include air. Changed voxels get their channels' defaults,
// but one that stays solid keeps its distance.
// An op changes each brick at most once, by this or by one of the next two.
void karst_editor_write(karst_editor *editor, uint32_t index, const karst_layer *layers,
                        size_t count);

// The same with 512 new distances from the ground too, which it changes in place. That of a voxel
// which resists the op never rises. There is at least one layer, which may be empty.
void karst_editor_reshape(karst_editor *editor, uint32_t index, const karst_layer *layers,
                          size_t count, int8_t *distances);

// Replaces a brick, channels and all, whatever the power. It uses `wanted`.
void karst_editor_put(karst_editor *editor, uint32_t index, karst_brick brick);

// Books the changed voxels of a brick that has been written into the swap and the report's bounds.
// `channels` are those that it had or has.
static ALWAYS_INLINE void editor_mark(karst_editor *editor, uint32_t index, uint32_t channels,
                                      const karst_mask *changed) {
    karst_int3 corner = int3_add(chunk_key_cells(editor->swap.key).min,
                                 int3_scale(place_at(index), KARST_BRICK_SIZE));
    mask_set(&editor->swap.bricks, index);
    editor->swap.channels |= channels;
    editor->report->bounds =
        box_union(editor->report->bounds, box_move(mask_bounds(changed), corner));
}

// Adds the open chunk to the swaps, if anything in it changed.
karst_result karst_editor_close(karst_editor *editor);

#endif
