// Patching a smooth panel. A triangle belongs to the highest cell, along each axis, that one of its
// corners reaches into. That holds for all three smooth meshers, as no vertex lies on a sample and
// no triangle in a cell's face, so the old triangles of a box can be told by their positions alone.
#include "base/error.h"
#include "surface/build.h"

#include <string.h>

// Bit `axis` says that a vertex is past the box's start, and bit 3 + `axis` that it is past its
// end.
enum { WITHIN_BOX = 7 };

static void locate_vertices(const karst_geometry *old, karst_box cells, uint8_t *restrict places) {
    const float *positions = (const void *)old->values[STREAM_POSITIONS];
    // A cell starts at the centre of its voxel.
    const float low[3] = {(float)cells.min.x + 0.5F, (float)cells.min.y + 0.5F,
                          (float)cells.min.z + 0.5F};
    const float high[3] = {(float)cells.max.x + 0.5F, (float)cells.max.y + 0.5F,
                           (float)cells.max.z + 0.5F};
    for (size_t i = 0, count = old->size.vertices; i < count; i++) {
        uint32_t place = 0;
        UNROLLED for (size_t axis = 0; axis < 3; axis++) {
            float along = positions[3 * i + axis];
            place |= (along > low[axis] ? 1U << axis : 0) | (along > high[axis] ? 8U << axis : 0);
        }
        places[i] = (uint8_t)place;
    }
}

// Lists the indices of the triangles outside the box, marks their vertices, and returns the count.
static size_t keep_triangles(const karst_geometry *old, const uint8_t *places,
                             uint32_t *restrict kept, uint8_t *restrict is_used) {
    const uint32_t *indices = old->indices;
    size_t count = 0;
    for (size_t i = 0, end = old->size.indices; i < end; i += 3) {
        const uint32_t *corners = indices + i;
        if ((places[corners[0]] | places[corners[1]] | places[corners[2]]) != WITHIN_BOX) {
            is_used[corners[0]] = is_used[corners[1]] = is_used[corners[2]] = 1;
            memcpy(kept + count, corners, 3 * sizeof *corners);
            count += 3;
        }
    }
    return count;
}

static void copy_used_vertices(const karst_geometry *target, const karst_geometry *old,
                               const uint8_t *is_used, const uint32_t *numbers) {
    size_t count = old->size.vertices;
    for (size_t start = next_byte(is_used, 0, count, 1); start < count;) {
        size_t gap = next_byte(is_used, start, count, 0);
        karst_geometry_copy_vertices(target, numbers[start], old, start, gap - start);
        start = next_byte(is_used, gap, count, 1);
    }
}

// What is left of a panel without a box.
typedef struct remnant {
    karst_panel_size size;
    uint8_t *is_used;
    uint32_t *numbers; // For each old vertex that is used, its new index.
    uint32_t *indices; // Of old vertices.
} remnant;

static karst_result cut_out(karst_workshop *workshop, const karst_geometry *old, karst_box cells,
                            remnant *left) {
    size_t count = old->size.vertices;
    TRY(ARRAY_RESERVE(workshop->heap, &workshop->marks, 2 * count));
    TRY(ARRAY_RESERVE(workshop->heap, &workshop->numbers, count + old->size.indices));
    uint8_t *is_used = left->is_used = workshop->marks.items + count;
    uint32_t *numbers = left->numbers = workshop->numbers.items;
    left->indices = numbers + count;
    memset(is_used, 0, count);
    locate_vertices(old, cells, workshop->marks.items);
    left->size.indices = keep_triangles(old, workshop->marks.items, left->indices, is_used);
    uint32_t used = 0;
    for (size_t i = 0; i < count; i++) {
        numbers[i] = used;
        used += is_used[i];
    }
    left->size.vertices = used;
    return KARST_OK;
}

karst_result karst_pass_graft(const karst_pass *pass, uint64_t block, karst_box cells,
                              const karst_geometry *fresh) {
    const karst_panel *base = pass_base(pass, block);
    remnant left = {0};
    if (base) {
        TRY(cut_out(pass->workshop, &base->geometry, cells, &left));
        if (left.size.indices == base->geometry.size.indices && fresh->size.indices == 0) {
            return KARST_OK;
        }
    }
    karst_panel *panel;
    TRY(karst_pass_make_panel(pass, block,
                              (karst_panel_size){0, left.size.vertices + fresh->size.vertices,
                                                 left.size.indices + fresh->size.indices},
                              &panel));
    if (!panel) {
        return KARST_OK;
    }
    const karst_geometry *target = &panel->geometry;
    if (base) {
        copy_used_vertices(target, &base->geometry, left.is_used, left.numbers);
        for (size_t i = 0; i < left.size.indices; i++) {
            target->indices[i] = left.numbers[left.indices[i]];
        }
    }
    karst_geometry_copy_vertices(target, left.size.vertices, fresh, 0, fresh->size.vertices);
    karst_shift_indices(target->indices + left.size.indices, fresh->indices, fresh->size.indices,
                        left.size.vertices);
    return KARST_OK;
}
