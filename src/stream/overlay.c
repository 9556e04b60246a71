// Showing edits in a far chunk. Up to level 6 an edited chunk has cells of its own, which take its
// mips. Above that it shares a cell with others: the cell is solid if any of them has something
// solid, and turns to air only once all of them have been dug empty.
//
// In a smooth world a cell keeps its generated distance unless an edit has changed the sign there.
#include "stream/overlay.h"

#include "base/error.h"
#include "base/map.h"
#include "voxel/mip.h"

enum { SUMMARY_LEVEL = CHUNK_SHIFT - BRICK_SHIFT };

typedef struct shared_cell {
    uint32_t empty_chunks;
    karst_material solid; // The lowest, so that the order of the visit makes no difference.
} shared_cell;

typedef struct open_brick {
    karst_material cells[BRICK_VOXELS];
    int8_t distances[BRICK_VOXELS];
} open_brick;

typedef struct overlay {
    const karst_chunk *generated;
    int32_t level;
    bool is_smooth;
    karst_map bricks;       // The key of a changed brick to an open_brick.
    karst_map shared_cells; // The key of a cell to a shared_cell.
} overlay;

// NULL if memory ran out.
static open_brick *open_brick_of(overlay *work, karst_int3 cell) {
    karst_chunk_key key = chunk_key(int3_shift_down(cell, BRICK_SHIFT), 0);
    open_brick *open = karst_map_find(&work->bricks, &key);
    if (!open) {
        open = karst_map_put(&work->bricks, &key);
        if (open) {
            karst_brick brick = chunk_brick(work->generated, place_index(chunk_key_place(key)));
            karst_brick_read(brick, open->cells);
            karst_brick_read_channel(brick, KARST_CHANNEL_DISTANCE, open->distances);
        }
    }
    return open;
}

static karst_result set_cell(overlay *work, karst_int3 cell, karst_material material) {
    open_brick *open = open_brick_of(work, cell);
    if (!open) {
        return FAIL_MEMORY();
    }
    open->cells[place_index(cell)] = material;
    return KARST_OK;
}

// Gives the cells whose lowest voxels lie in an edited chunk the signs of those voxels.
static karst_result lay_signs(overlay *work, karst_chunk_key key, karst_brick summary) {
    int32_t shift = work->level - SUMMARY_LEVEL;
    karst_box samples = box_cube(int3_scale(chunk_key_place(key), 8), KARST_BRICK_SIZE);
    karst_box cells = box_coarsen(samples, shift);
    FOR_EACH_IN_BOX (cell, cells) {
        karst_int3 sample = int3_scale(cell, 1 << shift);
        if (!box_holds(samples, sample)) {
            continue;
        }
        open_brick *open = open_brick_of(work, cell);
        if (!open) {
            return FAIL_MEMORY();
        }
        int8_t *distance = &open->distances[place_index(cell)];
        bool is_air = brick_distance(summary, place_index(sample)) > 0;
        if (is_air != (*distance > 0)) {
            *distance = is_air ? KARST_DISTANCE_ONE : -KARST_DISTANCE_ONE;
        }
    }
    return KARST_OK;
}

static karst_result lay_summary(void *context, karst_chunk_key key, karst_brick summary) {
    overlay *work = context;
    if (work->is_smooth) {
        TRY(lay_signs(work, key, summary));
    }
    karst_material cells[BRICK_VOXELS];
    karst_brick_read(summary, cells);
    int32_t edge = KARST_BRICK_SIZE;
    for (int32_t level = SUMMARY_LEVEL; level < MIN(work->level, CHUNK_SHIFT); level++) {
        edge /= 2;
        karst_mip_voxels(cells, box_cube(int3_splat(0), edge), cells);
    }
    if (work->level <= CHUNK_SHIFT) {
        karst_box own = box_cube(int3_scale(chunk_key_place(key), edge), edge);
        FOR_EACH_IN_BOX (at, own) {
            TRY(set_cell(work, at, cells[place_index(int3_subtract(at, own.min))]));
        }
        return KARST_OK;
    }
    karst_chunk_key cell = chunk_key_above(key, work->level - CHUNK_SHIFT);
    shared_cell *shared = karst_map_put(&work->shared_cells, &cell);
    if (!shared) {
        return FAIL_MEMORY();
    }
    if (cells[0] == KARST_AIR) {
        shared->empty_chunks++;
    } else if (shared->solid == KARST_AIR || cells[0] < shared->solid) {
        shared->solid = cells[0];
    }
    return KARST_OK;
}

static karst_result settle_shared_cells(overlay *work) {
    for (size_t i = 0; i < work->shared_cells.count; i++) {
        const karst_chunk_key *key = map_key_at(&work->shared_cells, i);
        const shared_cell *shared = map_value_at(&work->shared_cells, i);
        karst_int3 cell = chunk_key_place(*key);
        if (chunk_get(work->generated, cell) == KARST_AIR ||
            shared->empty_chunks == 1U << 3 * key->level) {
            TRY(set_cell(work, cell, shared->solid));
        }
    }
    return KARST_OK;
}

static karst_result lay_edits(overlay *work, karst_archive *archive, karst_chunk_key key,
                              karst_writer *writer, karst_chunk **chunk) {
    TRY(karst_archive_visit(archive, &key, lay_summary, work));
    TRY(settle_shared_cells(work));
    if (work->bricks.count == 0) {
        *chunk = karst_chunk_retain(work->generated);
        return KARST_OK;
    }
    karst_writer_begin(writer, work->generated);
    karst_writer_treat_distances(writer, work->is_smooth, SIGNS_COARSE);
    for (size_t i = 0; i < work->bricks.count; i++) {
        const karst_chunk_key *brick = map_key_at(&work->bricks, i);
        const open_brick *open = map_value_at(&work->bricks, i);
        uint32_t index = place_index(chunk_key_place(*brick));
        karst_write_voxels(writer, index, open->cells);
        if (work->is_smooth) {
            karst_write_channel(writer, index, KARST_CHANNEL_DISTANCE, open->distances);
        }
    }
    return karst_writer_finish(writer, chunk);
}

karst_result karst_overlay_edits(karst_archive *archive, karst_chunk_key key, bool is_smooth,
                                 karst_writer *writer, karst_chunk **chunk) {
    overlay work = {.generated = *chunk, .level = key.level, .is_smooth = is_smooth};
    karst_map_init(&work.bricks, work.generated->heap, sizeof(open_brick));
    karst_map_init(&work.shared_cells, work.generated->heap, sizeof(shared_cell));
    *chunk = NULL;
    karst_result result = lay_edits(&work, archive, key, writer, chunk);
    karst_map_release(&work.bricks);
    karst_map_release(&work.shared_cells);
    karst_chunk_release(work.generated);
    return result;
}
