// Making chunks of the coarse levels.
#include "stream/coarse.h"

#include "base/error.h"
#include "stream/overlay.h"
#include "voxel/mip.h"

// Whether the generator can prove all the voxels under a chunk alike, and none has been edited.
static bool is_plain(const karst_residency *residency, karst_chunk_key key,
                     karst_material *material) {
    return karst_source_is_uniform(residency->source, chunk_key_voxels(key), 0, material) &&
           !karst_archive_has_any(residency->archive, key);
}

static karst_result make_full_detail(const karst_residency *residency, karst_chunk_key key,
                                     karst_writer *writer, karst_chunk **chunk) {
    *chunk = karst_store_retain(residency->store, key);
    karst_result result =
        *chunk ? KARST_OK : karst_archive_load(residency->archive, key, writer, chunk);
    // From afar, the untouched ground may stand in for a damaged chunk: nothing saves a mip.
    if (*chunk || (result != KARST_OK && result != KARST_ERROR_FORMAT)) {
        return result;
    }
    return karst_source_make(residency->source, key, writer, chunk);
}

// Lays those of eight children that are there over `base`, and releases all nine.
static karst_result reduce_onto(const karst_store *store, karst_chunk *base, karst_chunk **children,
                                karst_result result, karst_writer *writer, karst_chunk **chunk) {
    karst_writer_begin(writer, base);
    for (uint32_t octant = 0; octant < 8; octant++) {
        if (children[octant] && result == KARST_OK) {
            karst_mip_reduce(writer, octant, children[octant], store->is_smooth);
        }
        karst_chunk_release(children[octant]);
    }
    result = result == KARST_OK ? karst_writer_finish(writer, chunk) : result;
    karst_chunk_release(base);
    return result;
}

// NOLINTNEXTLINE(misc-no-recursion): it is LAST_REDUCED_LEVEL calls deep.
static karst_result make_reduced(const karst_residency *residency, karst_chunk_key key,
                                 karst_writer *writer, karst_chunk **chunk) {
    if (key.level == 0) {
        return make_full_detail(residency, key, writer, chunk);
    }
    karst_material material;
    if (is_plain(residency, key, &material)) {
        *chunk = karst_chunk_uniform(residency->store->heap, material);
        return *chunk ? KARST_OK : FAIL_MEMORY();
    }
    karst_chunk *children[8] = {0};
    karst_result result = KARST_OK;
    for (uint32_t octant = 0; octant < 8 && result == KARST_OK; octant++) {
        result = make_reduced(residency, chunk_key_child(key, octant), writer, &children[octant]);
    }
    return reduce_onto(residency->store, NULL, children, result, writer, chunk);
}

// The first far level takes its 1/8 mips from the quarter ones, wherever those are resident.
static karst_result add_resident_mips(karst_store *store, karst_chunk_key key, karst_writer *writer,
                                      karst_chunk **chunk) {
    karst_chunk *children[8];
    bool has_any = false;
    for (uint32_t octant = 0; octant < 8; octant++) {
        children[octant] = karst_store_retain(store, chunk_key_child(key, octant));
        has_any = has_any || children[octant];
    }
    return has_any ? reduce_onto(store, *chunk, children, KARST_OK, writer, chunk) : KARST_OK;
}

karst_result karst_coarse_make(const karst_residency *residency, karst_chunk_key key,
                               karst_writer *writer, karst_chunk **chunk) {
    *chunk = NULL;
    if (key.level <= LAST_REDUCED_LEVEL) {
        return make_reduced(residency, key, writer, chunk);
    }
    TRY(karst_source_make(residency->source, key, writer, chunk));
    // Far distances are in cells, which the quarter mips cannot tell.
    if (key.level == FIRST_FAR_LEVEL && !residency->store->is_smooth) {
        TRY(add_resident_mips(residency->store, key, writer, chunk));
    }
    return karst_overlay_edits(residency->archive, key, residency->store->is_smooth, writer, chunk);
}
