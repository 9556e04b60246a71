// Cuts polygons into triangles by clipping their ears, so that a concave one keeps its shape. Only
// corners that are not convex can lie in an ear, so a convex polygon takes linear time.
#include "format/mesh/reader.h"
#include "mesh/indexed.h"

#include <math.h>

// The steps that a file's polygons may take: this many, and so many more for each corner.
enum { FREE_STEPS = 1 << 26, CORNER_STEPS = 64 };

typedef struct ring_corner {
    double u, v; // In the plane, with the polygon counter-clockwise.
    uint32_t previous, next;
    bool is_clipped;
} ring_corner;

typedef struct cutter {
    const mesh_reader *in;
    karst_mesh_file *file;
    const read_face *face;
    const uint32_t *vertices; // Of its corners.
    ARRAY(ring_corner) ring;
    ARRAY(uint32_t) dents; // The corners that were not convex at first.
    int64_t steps_left;
} cutter;

static void emit(cutter *cut, uint32_t a, uint32_t b, uint32_t c) {
    static const uint8_t white[4] = {255, 255, 255, 255};
    karst_mesh_file *file = cut->file;
    const uint32_t corners[3] = {a, b, c};
    for (int k = 0; k < 3; k++) {
        uint32_t vertex = cut->vertices[corners[k]];
        if (cut->in->has_colours) {
            const read_colour *own = &cut->in->vertices.items[vertex].colour;
            const read_colour *colour = own->is_set ? own : &cut->face->colour;
            memcpy(file->colours.items + 4 * file->indices.count,
                   colour->is_set ? colour->rgba : white, 4);
        }
        file->indices.items[file->indices.count++] = vertex;
    }
}

static const float *position_of(const cutter *cut, uint32_t corner) {
    return cut->file->positions.items + (size_t)3 * cut->vertices[corner];
}

// Positive where a, b and c turn left.
static double turn(const ring_corner *a, const ring_corner *b, const ring_corner *c) {
    return (b->u - a->u) * (c->v - a->v) - (b->v - a->v) * (c->u - a->u);
}

static bool is_convex(const ring_corner *ring, uint32_t corner) {
    return turn(ring + ring[corner].previous, ring + corner, ring + ring[corner].next) > 0;
}

static void flatten(cutter *cut, uint32_t count) {
    double normal[3] = {0};
    for (uint32_t i = 2; i < count; i++) {
        double cross[3];
        triangle_cross(position_of(cut, 0), position_of(cut, i - 1), position_of(cut, i), cross);
        for (int axis = 0; axis < 3; axis++) {
            normal[axis] += cross[axis];
        }
    }
    int axis = fabs(normal[1]) > fabs(normal[0]);
    axis = fabs(normal[2]) > fabs(normal[axis]) ? 2 : axis;
    int u = (axis + (normal[axis] < 0 ? 2 : 1)) % 3;
    for (uint32_t i = 0; i < count; i++) {
        const float *position = position_of(cut, i);
        cut->ring.items[i] = (ring_corner){position[u], position[3 - axis - u],
                                           (i + count - 1) % count, (i + 1) % count, false};
    }
    cut->dents.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!is_convex(cut->ring.items, i)) {
            cut->dents.items[cut->dents.count++] = i;
        }
    }
}

static bool same_place(const ring_corner *a, const ring_corner *b) {
    return a->u == b->u && a->v == b->v;
}

static bool is_ear(cutter *cut, uint32_t corner) {
    const ring_corner *ring = cut->ring.items;
    const ring_corner *b = ring + corner;
    const ring_corner *a = ring + b->previous;
    const ring_corner *c = ring + b->next;
    bool is_clear = is_convex(ring, corner);
    for (size_t i = 0; i < cut->dents.count && is_clear; i++) {
        const ring_corner *dent = ring + cut->dents.items[i];
        is_clear = dent->is_clipped || turn(c, a, dent) < 0 || turn(a, b, dent) < 0 ||
                   turn(b, c, dent) < 0 || same_place(dent, a) || same_place(dent, b) ||
                   same_place(dent, c);
        cut->steps_left--;
    }
    cut->steps_left--;
    return is_clear;
}

// A polygon that crosses itself, or has no area, may have no ear. Any corner will then do.
static karst_result clip_ears(cutter *cut, uint32_t count) {
    TRY(ARRAY_RESERVE(cut->in->heap, &cut->ring, count));
    TRY(ARRAY_RESERVE(cut->in->heap, &cut->dents, count));
    flatten(cut, count);
    ring_corner *ring = cut->ring.items;
    uint32_t corner = 1;
    for (uint32_t left = count, tries = 0; left >= 3; corner = ring[corner].next) {
        if (left == 3 || is_ear(cut, corner) || ++tries > left) {
            emit(cut, ring[corner].previous, corner, ring[corner].next);
            ring[ring[corner].previous].next = ring[corner].next;
            ring[ring[corner].next].previous = ring[corner].previous;
            ring[corner].is_clipped = true;
            left--;
            tries = 0;
        }
        if (cut->steps_left < 0) {
            return FAIL(KARST_ERROR_LIMIT,
                        "a concave polygon of %u corners is too intricate; export triangles",
                        count);
        }
    }
    return KARST_OK;
}

karst_result karst_reader_cut_faces(const mesh_reader *in, karst_mesh_file *file) {
    TRY(ARRAY_RESERVE(in->heap, &file->indices, 3 * in->triangle_count));
    if (in->has_colours) {
        TRY(ARRAY_RESERVE(in->heap, &file->colours, 12 * in->triangle_count));
    }
    cutter cut = {in, file, .vertices = in->corners.items,
                  .steps_left = FREE_STEPS + CORNER_STEPS * (int64_t)in->corners.count};
    karst_result result = KARST_OK;
    for (size_t i = 0; i < in->faces.count && result == KARST_OK; i++) {
        cut.face = &in->faces.items[i];
        if (cut.face->corner_count == 3) {
            emit(&cut, 0, 1, 2);
        } else {
            result = clip_ears(&cut, cut.face->corner_count);
        }
        cut.vertices += cut.face->corner_count;
    }
    ARRAY_RELEASE(in->heap, &cut.ring);
    ARRAY_RELEASE(in->heap, &cut.dents);
    return result;
}
