// Making chunks: generators, edits, mips and files all hand their bricks to a writer.
#ifndef KARST_VOXEL_WRITER_H
#define KARST_VOXEL_WRITER_H

#include "voxel/chunk.h"

// A writer is some 40 KiB of scratch memory, which is worth keeping from chunk to chunk.
karst_result karst_writer_create(karst_heap *heap, karst_writer **writer);
void karst_writer_destroy(karst_writer *writer);

// Starts a chunk as a copy of `base`, which must outlive the writing, or as air if that is NULL.
void karst_writer_begin(karst_writer *writer, const karst_chunk *base);

// Counts an idle turn towards giving its scratch memory back. It forgets what was written.
void karst_writer_ease(karst_writer *writer);

// Says what becomes of the distances that the public functions are given, until the next
// karst_writer_begin(). Without this call they are kept, with exact signs.
void karst_writer_treat_distances(karst_writer *writer, bool are_kept, karst_signs signs);

// karst_write_layers() and karst_write_channel() in one. `distances` may be NULL.
void karst_write_smooth_layers(karst_writer *writer, uint32_t brick, const karst_layer *layers,
                               size_t count, const int8_t *distances);

karst_heap *karst_writer_heap(const karst_writer *writer);

// A brick as it now stands. The view lasts until the next write.
karst_brick karst_writer_brick(const karst_writer *writer, uint32_t index);

// Copies in the part of a brick that lies in a mask, and makes the rest air.
void karst_write_clipped(karst_writer *writer, uint32_t index, karst_brick brick,
                         const karst_mask *inside);

// Copies a brick in. It must not be a view that this writer gave out.
void karst_write_brick(karst_writer *writer, uint32_t index, karst_brick brick);

// Encodes a brick in place, from what karst_brick_encode() takes. The view lasts until the next
// write.
karst_brick karst_write_encoded(karst_writer *writer, uint32_t index, const karst_layer *layers,
                                size_t count, const void *const *channels);

// For kernels that lay out a brick themselves: room for its bytes, or NULL after a failure, and
// then the canonical brick, which is uniform or lies there.
void *karst_writer_room(karst_writer *writer, uint32_t index);
void karst_write_in_room(karst_writer *writer, uint32_t index, karst_brick brick);

// A brick with at most one material, and no channel.
typedef struct karst_plain_brick {
    uint64_t cells; // mask_cells() of the next.
    karst_mask solid;
    uint16_t voxels; // The number of solid ones.
    karst_material material;
    uint16_t index;
} karst_plain_brick;

// Writes many at once. Each replaces a plain brick of the base, which has not been written over.
void karst_write_plain(karst_writer *writer, const karst_plain_brick *bricks, size_t count);

// The highest material written through the public functions since karst_writer_begin().
karst_material karst_writer_highest_material(const karst_writer *writer);

// Gives the first failure since karst_writer_begin(), for a caller that makes no chunk after all.
karst_result karst_writer_check(const karst_writer *writer);

// Makes the chunk, with one reference for the caller. It has the base's `drift` and `edited`.
karst_result karst_writer_finish(karst_writer *writer, karst_chunk **chunk);

#endif
