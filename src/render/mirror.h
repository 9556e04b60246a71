// The mirror: a copy of the store on the GPU, which follows the change feed.
//
// One buffer, the pool, holds the windows and then each chunk's slots and bricks. Commands run in
// order, so memory that one frame frees can be filled again by the next without waiting.
#ifndef KARST_RENDER_MIRROR_H
#define KARST_RENDER_MIRROR_H

#include "gpu/gpu.h"
#include "render/contours.h"
#include "render/news.h"
#include "render/pool.h"
#include "render/window.h"
#include "stream/consumer.h"
#include "voxel/store.h"

#include <karst/render.h>

// A place in the windows that has a chunk, or has a mirrored one somewhere under it.
typedef struct mirror_node {
    const karst_chunk *chunk; // Retained: the newest that the feed has told of, or NULL.
    pool_block base;          // The slots and the bricks as last uploaded whole; 0 if uniform.
    pool_block patch;         // The bricks of the edits since.
    uint32_t patch_used;
    uint8_t finer; // As ENTRY_FINER.
    bool mirrored;
} mirror_node;

typedef struct waiting_chunk {
    uint64_t version;
    uint64_t bytes; // What it will take in the pool.
} waiting_chunk;

typedef struct karst_mirror {
    karst_heap *heap;
    karst_store *store;
    karst_gpu *gpu;
    karst_cursor cursor;
    uint64_t read_version; // The store's last, when the cursor was last at the feed's end.
    bool following;
    bool sound; // False at first and after a failure: the next update starts from nothing.

    karst_gpu_buffer *buffer;
    uint32_t capacity, window_entries; // In units of 16 bytes, as all of the pool is.
    karst_range_pool pool;
    mirror_window windows[LEVEL_COUNT];
    karst_int3 eye; // In chunks of level 0.

    karst_gpu_buffer *materials;
    uint64_t materials_revision;
    uint32_t material_count;
    uint64_t media_hash;          // Of which of those are translucent, and which liquid.
    uint64_t translucent, liquid; // As a chunk's `materials`.
    uint32_t holders[64];         // For each of those bits, the nodes whose chunks have it.

    karst_map nodes;   // karst_chunk_key to mirror_node.
    karst_map waiting; // The keys of the nodes whose chunks are not mirrored, to waiting_chunk.
    karst_map edits;   // Mirrored nodes' keys, to masks of the bricks that are out of date.
    karst_map entries; // Places in the pool, to the entries that this update will write there.
    gpu_room changes;  // Where those go first.
    karst_chunk_keys queue, victims;
    bool full; // The nearest waiting chunk does not fit, and nothing has changed since.

    karst_contours contours;
    mirror_news news;
    uint64_t glowing; // The material_bit() of each emissive material.

    uint32_t level_chunks[LEVEL_COUNT];
    uint64_t uploaded_bytes, uploaded_bricks;
} karst_mirror;

// A material's FINISH_TRANSLUCENT and FINISH_LIQUID.
static inline uint32_t medium_finish(const karst_material_desc *desc) {
    return (desc->opacity == KARST_TRANSLUCENT ? FINISH_TRANSLUCENT : 0) |
           (desc->flags & KARST_MATERIAL_LIQUID ? FINISH_LIQUID : 0);
}

// Release the mirror whether or not this works.
karst_result karst_mirror_init(karst_mirror *mirror, karst_heap *heap, karst_store *store,
                               karst_gpu *gpu, const karst_renderer_desc *desc);
void karst_mirror_release(karst_mirror *mirror);

// The same for one that keeps only the material table, and has no `buffer`.
karst_result karst_mirror_init_bare(karst_mirror *mirror, karst_heap *heap, karst_store *store,
                                    karst_gpu *gpu);

#define NO_DEADLINE UINT64_MAX

// Records the uploads that centre the windows on a voxel and bring the mirror up to date. Chunks
// that are new to it are left for later once karst_clock_now() has passed the deadline.
karst_result karst_mirror_update(karst_mirror *mirror, karst_int3 eye, uint64_t deadline);

// The coarsest level that has a mirrored chunk, or 0.
uint32_t karst_mirror_top_level(const karst_mirror *mirror);

// False only if no chunk in the windows has any of some materials, as a chunk's `materials`.
bool karst_mirror_holds(const karst_mirror *mirror, uint64_t materials);

// Whether the finest mirrored cell that holds a voxel is solid, and neither translucent nor liquid.
bool karst_mirror_is_opaque(const karst_mirror *mirror, karst_int3 voxel);

karst_mirror_stats karst_mirror_measure(const karst_mirror *mirror);

// Tells the streamer how far the last update came, and how much room the chunks need.
void karst_mirror_report(const karst_mirror *mirror, karst_consumer *consumer);

// nodes.c -----------------------------------------------------------------------------------------

static inline mirror_node *mirror_find(const karst_mirror *mirror, karst_chunk_key key) {
    return karst_map_find(&mirror->nodes, &key);
}

// Takes note of the chunk that a place in the windows has now, or of NULL. `bricks` may differ from
// those of the chunk before.
karst_result karst_mirror_notice(karst_mirror *mirror, karst_chunk_key key,
                                 const karst_chunk *chunk, const karst_mask *bricks);

// Points a node's entry at its chunk, whose bytes are on their way.
karst_result karst_mirror_show(karst_mirror *mirror, karst_chunk_key key);

// Writes the entry of a mirrored node again.
karst_result karst_mirror_rewrite_entry(karst_mirror *mirror, karst_chunk_key key);

// Frees a mirrored chunk's memory, and puts it among the waiting.
karst_result karst_mirror_evict(karst_mirror *mirror, karst_chunk_key key);

void karst_mirror_free_blocks(karst_mirror *mirror, mirror_node *node);

// upload.c ----------------------------------------------------------------------------------------

// What a chunk that is not uniform takes in the pool, when it is uploaded whole.
size_t karst_mirror_chunk_bytes(const karst_chunk *chunk);

// Uploads the whole of a chunk that is not uniform, if it fits.
karst_result karst_mirror_upload(karst_mirror *mirror, karst_chunk_key key, bool *fitted);

// Each of these uploads what its map or table has gathered. The last needs the store's view lock.
karst_result karst_mirror_upload_edits(karst_mirror *mirror);
karst_result karst_mirror_upload_entries(karst_mirror *mirror);
karst_result karst_mirror_upload_materials(karst_mirror *mirror);

// backlog.c ---------------------------------------------------------------------------------------

// Uploads waiting chunks, nearest first. In a full pool they take the room of farther ones.
karst_result karst_mirror_work_off_backlog(karst_mirror *mirror, uint64_t deadline);

#endif
