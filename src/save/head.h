// The head of a world file: how its world is generated, where its history stands, and its
// materials. A world cannot open without these, so each row is kept twice.
#ifndef KARST_SAVE_HEAD_H
#define KARST_SAVE_HEAD_H

#include "edit/entry.h"
#include "save/rows.h"

#define HEAD_ORIGIN "origin"
#define HEAD_STATE "state"
#define HEAD_MATERIALS "materials"
#define HEAD_BASE_MATERIALS "base materials"

// What makes the chunks that are not in the file.
typedef struct karst_origin {
    char generator[64];
    uint32_t version, seed;
    bool is_unstable, is_smooth;
    float voxel_size;
    karst_box bounds;
    karst_reader parameters;
} karst_origin;

typedef struct karst_state {
    uint64_t sequence, tick, hash;
    karst_stacks stacks;
    uint64_t base, base_hash; // Where the log starts.
} karst_state;

// Descriptions by the ids of the file. Air's is a placeholder.
typedef ARRAY(karst_material_desc) karst_material_list;

// These replace `bytes` with the content of a row.
karst_result karst_origin_encode(karst_heap *heap, karst_bytes *bytes, const karst_origin *origin);
karst_result karst_state_encode(karst_heap *heap, karst_bytes *bytes, const karst_state *state);
karst_result karst_materials_encode(karst_heap *heap, karst_bytes *bytes,
                                    const karst_material_list *materials);

// The origin's parameters point into `bytes`.
karst_result karst_origin_decode(const karst_bytes *bytes, karst_origin *origin);
karst_result karst_state_decode(const karst_bytes *bytes, karst_state *state);
karst_result karst_materials_decode(karst_heap *heap, const karst_bytes *bytes,
                                    karst_material_list *materials);

// Writes both copies of a row.
karst_result karst_head_put(karst_row_writer *writer, const char *name, const karst_bytes *content);

// Reads one copy of a row, which must be there.
karst_result karst_head_get(karst_heap *heap, karst_storage *storage, karst_table table,
                            const char *name, karst_bytes *content);

#endif
