// Convex decomposition: the part whose hull holds the most air is cleaved, again and again.
#include "physics/hulls.h"

#include "base/floats.h"
#include "base/options.h"
#include "physics/cleave.h"
#include "physics/wrap.h"

enum { ROUGH_VERTICES = 48 }; // Enough to tell how much air a hull holds.

struct karst_hulls {
    karst_heap heap;
    ARRAY(karst_hull) hulls;
};

typedef struct part {
    karst_rods rods;
    double volume, air;
} part;

typedef struct decomposition {
    const karst_prefab *prefab;
    karst_hulls_desc desc;
    karst_hulls *made;
    karst_result result;
    part parts[KARST_MAX_HULLS];
    size_t part_count;
    karst_cleaver cleaver;
    karst_wrap wrap;
} decomposition;

void karst_hulls_init(karst_hulls_desc *desc, size_t size) {
    const karst_hulls_desc defaults = {.max_hulls = 16, .max_vertices = 128, .tolerance = 0.02F};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

karst_result karst_hulls_read_desc(const karst_hulls_desc *theirs, karst_hulls_desc *desc) {
    *desc = karst_hulls_defaults();
    TRY(options_read_if_given(desc, sizeof *desc, theirs, "karst_hulls_desc"));
    if (desc->max_hulls < 1 || desc->max_hulls > KARST_MAX_HULLS) {
        return FAIL(KARST_ERROR_LIMIT, "max_hulls is %u, and must be from 1 to %d", desc->max_hulls,
                    KARST_MAX_HULLS);
    }
    if (desc->max_vertices < 8 || desc->max_vertices > KARST_MAX_HULL_VERTICES) {
        return FAIL(KARST_ERROR_LIMIT, "max_vertices is %u, and must be from 8 to %d",
                    desc->max_vertices, KARST_MAX_HULL_VERTICES);
    }
    if (!(desc->tolerance >= 0)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the tolerance is %g, and must be 0 or more",
                    (double)desc->tolerance);
    }
    return KARST_OK;
}

static karst_result measure(decomposition *work, part *piece) {
    int64_t voxels = 0;
    for (size_t i = 0; i < piece->rods.count; i++) {
        voxels += piece->rods.items[i].to - piece->rods.items[i].from;
    }
    piece->volume = (double)voxels;
    piece->air = 0;
    if (work->part_count < work->desc.max_hulls && voxels > 1) {
        TRY(karst_wrap_rods(&work->wrap, &piece->rods, ROUGH_VERTICES));
        piece->air = karst_wrap_volume(&work->wrap) - piece->volume;
    }
    return KARST_OK;
}

static karst_result split(decomposition *work, part *piece) {
    karst_heap *heap = &work->made->heap;
    part *other = &work->parts[work->part_count++];
    karst_rods whole = piece->rods;
    piece->rods = (karst_rods){0};
    karst_result result = karst_cleave(&work->cleaver, heap, &whole, &piece->rods, &other->rods);
    ARRAY_RELEASE(heap, &whole);
    TRY(result);
    TRY(measure(work, piece));
    return measure(work, other);
}

static karst_result find_parts(decomposition *work) {
    TRY(karst_rods_read(work->prefab, &work->made->heap, &work->parts[0].rods));
    work->part_count = work->parts[0].rods.count > 0;
    TRY(measure(work, &work->parts[0]));
    // Less than half a voxel is only rounding.
    const double enough = MAX(work->parts[0].volume * (double)work->desc.tolerance, 0.5);
    while (work->part_count < work->desc.max_hulls) {
        part *worst = work->parts;
        for (part *piece = worst; piece < work->parts + work->part_count; piece++) {
            worst = piece->air > worst->air ? piece : worst;
        }
        if (!(worst->air > enough)) {
            break;
        }
        TRY(split(work, worst));
    }
    return KARST_OK;
}

// A hull's positions and indices share one block.
static size_t block_size(const karst_hull *hull) {
    return 3 * sizeof(float) * hull->vertex_count + hull->index_count;
}

static karst_result keep_hull(decomposition *work, const part *piece, const double *offset) {
    float positions[3 * KARST_MAX_HULL_VERTICES];
    uint8_t indices[3 * MAX_FACETS];
    karst_hulls *made = work->made;
    TRY(karst_wrap_rods(&work->wrap, &piece->rods, work->desc.max_vertices));
    karst_hull hull = karst_wrap_finish(&work->wrap, offset, positions, indices);
    TRY(ARRAY_RESERVE(&made->heap, &made->hulls, work->part_count));
    uint8_t *block = karst_allocate(&made->heap, block_size(&hull));
    if (!block) {
        return FAIL_MEMORY();
    }
    size_t position_bytes = block_size(&hull) - hull.index_count;
    hull.positions = memcpy(block, positions, position_bytes);
    hull.indices = memcpy(block + position_bytes, indices, hull.index_count);
    made->hulls.items[made->hulls.count++] = hull;
    return KARST_OK;
}

static void decompose(void *context) {
    decomposition *work = context;
    karst_int3 corner = karst_prefab_solid_bounds(work->prefab).min;
    karst_point origin = work->desc.origin;
    const double offset[3] = {corner.x - (double)origin.x / KARST_FIXED_ONE,
                              corner.y - (double)origin.y / KARST_FIXED_ONE,
                              corner.z - (double)origin.z / KARST_FIXED_ONE};
    work->result = find_parts(work);
    for (size_t i = 0; i < work->part_count && work->result == KARST_OK; i++) {
        work->result = keep_hull(work, &work->parts[i], offset);
    }
}

static karst_result fill(karst_hulls *made, const karst_prefab *prefab,
                         const karst_hulls_desc *desc) {
    karst_heap *heap = &made->heap;
    decomposition *work = karst_allocate_zeroed(heap, sizeof *work);
    if (!work) {
        return FAIL_MEMORY();
    }
    work->prefab = prefab;
    work->desc = *desc;
    work->made = made;
    work->wrap.heap = heap;
    karst_with_standard_floats(decompose, work);
    karst_result result = work->result;
    for (size_t i = 0; i < COUNT_OF(work->parts); i++) {
        ARRAY_RELEASE(heap, &work->parts[i].rods);
    }
    ARRAY_RELEASE(heap, &work->wrap.corners);
    karst_release(heap, work, sizeof *work);
    return result;
}

karst_result karst_hulls_create(const karst_prefab *prefab, const karst_hulls_desc *desc,
                                karst_hulls **hulls) {
    REQUIRE(hulls);
    *hulls = NULL;
    REQUIRE(prefab);
    karst_hulls_desc whole;
    TRY(karst_hulls_read_desc(desc, &whole));
    void *made;
    TRY(karst_heap_create_owner(&prefab->heap.allocator, sizeof **hulls, &made));
    karst_result result = fill(made, prefab, &whole);
    *hulls = result == KARST_OK ? made : NULL;
    karst_hulls_destroy(result == KARST_OK ? NULL : made);
    return result;
}

void karst_hulls_destroy(karst_hulls *hulls) {
    if (hulls) {
        for (size_t i = 0; i < hulls->hulls.count; i++) {
            const karst_hull *hull = &hulls->hulls.items[i];
            karst_release(&hulls->heap, (void *)hull->positions, block_size(hull));
        }
        ARRAY_RELEASE(&hulls->heap, &hulls->hulls);
        karst_heap_destroy_owner(hulls, sizeof *hulls);
    }
}

size_t karst_hulls_count(const karst_hulls *hulls) {
    return hulls->hulls.count;
}

const karst_hull *karst_hulls_at(const karst_hulls *hulls, size_t index) {
    return index < hulls->hulls.count ? &hulls->hulls.items[index] : NULL;
}
