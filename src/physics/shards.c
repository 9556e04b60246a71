// Splitting a prefab into the pieces that hang together.
#include "base/sets.h"
#include "edit/canvas.h"
#include "physics/rods.h"

#include <karst/debris.h>

#include <stdlib.h>

// One for each rod. A piece is named by its first rod, which holds its count.
typedef struct member {
    uint32_t parent, next; // `next` is the piece's following rod, or 0.
    uint32_t voxels;
} member;

typedef struct piece_size {
    uint32_t first, voxels;
} piece_size;

typedef struct splitting {
    const karst_prefab *prefab;
    karst_heap heap;
    karst_rods rods;
    ARRAY(member) members;
    ARRAY(piece_size) pieces;
} splitting;

// Joins each rod to those that it lies against in the row that is `back` before its own.
static void join_rows(splitting *work, karst_int3 back) {
    const karst_rod *rods = work->rods.items;
    member *members = work->members.items;
    for (uint32_t rod = 0, start = 0; rod < work->rods.count; rod++) {
        const int32_t y = rods[rod].y - back.y, z = rods[rod].z - back.z;
        for (uint32_t other = start; other < rod; other++) {
            int32_t order = rods[other].z != z ? rods[other].z - z : rods[other].y - y;
            if (order > 0 || (order == 0 && rods[other].from >= rods[rod].to)) {
                break;
            }
            if (order < 0 || rods[other].to <= rods[rod].from) {
                start = other + 1;
                continue;
            }
            sets_unite(SETS_OF(members, parent), rod, other);
        }
    }
}

static int larger_first(const void *first, const void *second) {
    const piece_size *a = first, *b = second;
    if (a->voxels != b->voxels) {
        return a->voxels > b->voxels ? -1 : 1;
    }
    return COMPARE(a->first, b->first);
}

static karst_result find_pieces(splitting *work) {
    TRY(karst_rods_read(work->prefab, &work->heap, &work->rods));
    const uint32_t count = (uint32_t)work->rods.count;
    TRY(ARRAY_RESERVE(&work->heap, &work->members, count));
    TRY(ARRAY_RESERVE(&work->heap, &work->pieces, count));
    member *members = work->members.items;
    for (uint32_t rod = 0; rod < count; rod++) {
        members[rod] = (member){.parent = rod};
    }
    join_rows(work, (karst_int3){0, 1, 0});
    join_rows(work, (karst_int3){0, 0, 1});
    for (uint32_t rod = count; rod-- > 0;) {
        uint32_t first = sets_find(SETS_OF(members, parent), rod);
        members[first].voxels += (uint32_t)(work->rods.items[rod].to - work->rods.items[rod].from);
        if (first == rod) {
            work->pieces.items[work->pieces.count++] = (piece_size){rod, members[rod].voxels};
        } else {
            members[rod].next = members[first].next;
            members[first].next = rod;
        }
    }
    qsort(work->pieces.items, work->pieces.count, sizeof(piece_size), larger_first);
    return KARST_OK;
}

static karst_result draw_piece(const splitting *work, uint32_t rod, karst_canvas *canvas) {
    const karst_int3 corner = karst_prefab_solid_bounds(work->prefab).min;
    do {
        karst_rod row = work->rods.items[rod];
        for (int32_t x = row.from; x < row.to; x++) {
            karst_int3 at = int3_add(corner, (karst_int3){x, row.y, row.z});
            TRY(karst_canvas_put(canvas, at, karst_prefab_get(work->prefab, at)));
        }
        rod = work->members.items[rod].next;
    } while (rod != 0);
    return KARST_OK;
}

// Makes one prefab of the pieces from `first` up to `end`.
static karst_result print_pieces(splitting *work, size_t first, size_t end, karst_prefab **prefab) {
    if (end - first == work->pieces.count) {
        *prefab = karst_prefab_retain(work->prefab);
        return KARST_OK;
    }
    karst_canvas canvas;
    karst_canvas_init(&canvas, &work->heap, SIZE_MAX);
    karst_result result = KARST_OK;
    for (size_t i = first; i < end && result == KARST_OK; i++) {
        result = draw_piece(work, work->pieces.items[i].first, &canvas);
    }
    result = result == KARST_OK ? karst_canvas_copy(&canvas, work->prefab, prefab) : result;
    karst_canvas_release(&canvas);
    return result;
}

karst_result karst_prefab_split(const karst_prefab *prefab, karst_prefab **pieces, size_t capacity,
                                size_t *count) {
    REQUIRE(count);
    *count = 0;
    REQUIRE(prefab);
    REQUIRE(pieces);
    if (capacity == 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "there must be room for at least one piece");
    }
    splitting work = {.prefab = prefab};
    karst_heap_init(&work.heap, &prefab->heap.allocator);
    karst_result result = find_pieces(&work);
    while (result == KARST_OK && *count < MIN(capacity, work.pieces.count)) {
        size_t end = *count + 1 < capacity ? *count + 1 : work.pieces.count;
        result = print_pieces(&work, *count, end, &pieces[*count]);
        *count += result == KARST_OK;
    }
    while (result != KARST_OK && *count > 0) {
        karst_prefab_release(pieces[--*count]);
    }
    ARRAY_RELEASE(&work.heap, &work.rods);
    ARRAY_RELEASE(&work.heap, &work.members);
    ARRAY_RELEASE(&work.heap, &work.pieces);
    return result;
}
