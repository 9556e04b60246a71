// An entry of the log: one op's record, which replays it, and its image, which takes it back. Both
// are bytes, as docs/format.md describes, and are untrusted when read.
#ifndef KARST_EDIT_ENTRY_H
#define KARST_EDIT_ENTRY_H

#include "edit/asset.h"
#include "edit/op.h"
#include "edit/patch.h"

#include <karst/history.h>

enum { ENTRY_MAX_BYTES = 1 << 28 }; // Of a record, and of an image.

// What a record says.
typedef struct karst_entry {
    karst_record_kind kind;
    uint64_t sequence, tick;
    bool joins_stroke;
    karst_op op;              // A checked shape other than a tool.
    karst_asset_id asset;     // What the op refers to. Once read, a record has only this.
    karst_material material;  // The id of `desc`.
    karst_material_desc desc; // What a material becomes.
    uint64_t target;          // The newest op that is taken back.
    uint64_t uncovered;       // After an undo or a redo: the top of the stack that it popped.
    karst_reader pieces;      // Of the patch of a record that has been read.
    karst_reader step;        // What the simulation was told to do.
    karst_reader state;       // What it is left with. The archive keeps that beside the log.
} karst_entry;

// The undo and redo stacks are lists through the log: each image names the op below it.
typedef struct karst_stacks {
    uint64_t undo, redo; // The ops on top, or 0.
} karst_stacks;

// What an image says.
typedef struct karst_image {
    uint64_t below;
    bool is_missing;     // The op was too large to keep one.
    bool follows_shape;  // Nothing resisted its op, which met no channel but the distance.
    karst_reader before; // The pieces of the changed bricks as they were.
    karst_reader after;  // The same as the op left them, unless they follow from its shape.
} karst_image;

static inline bool entry_has_patch(const karst_entry *entry) {
    return entry->kind == KARST_RECORD_SHAPE ? op_is_patch(&entry->op)
                                             : entry->kind != KARST_RECORD_MATERIAL;
}

// Whether a record leaves the bricks that its op wrote to be worked out again.
static inline bool entry_is_plain_shape(const karst_entry *entry) {
    return entry->kind == KARST_RECORD_SHAPE && !op_is_patch(&entry->op);
}

static inline karst_asset_kind entry_asset_kind(const karst_entry *entry) {
    if (entry->kind != KARST_RECORD_SHAPE || entry->op.shape < KARST_SHAPE_FIELD ||
        entry->op.shape == KARST_SHAPE_BLAST) {
        return ASSET_NONE;
    }
    return entry->op.shape == KARST_SHAPE_FIELD ? ASSET_FIELD : ASSET_PREFAB;
}

// Moves the stacks past an entry, and returns the op that then lies below it.
uint64_t karst_stacks_advance(karst_stacks *stacks, const karst_entry *entry);

// Makes the record of an op whose swaps are staged.
karst_result karst_record_encode(karst_heap *heap, karst_bytes *record, const karst_entry *entry,
                                 const karst_swap *swaps, size_t count, const karst_id_map *map);

// Reads a record. The entry's `pieces` point into the bytes.
karst_result karst_record_decode(karst_reader record, const karst_id_map *map, karst_entry *entry);

// Makes the image of an op whose swaps are staged, from the `below` and `follows_shape` of `head`.
karst_result karst_image_encode(karst_bytes *image, const karst_image *head,
                                const karst_entry *entry, const karst_store *store,
                                const karst_swap *swaps, size_t count, const karst_id_map *map);

// Reads the image of an entry that has been read.
karst_result karst_image_decode(karst_reader bytes, const karst_entry *entry, karst_image *image);

#endif
