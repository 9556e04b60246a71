// A block's voxels as merged boxes, or as welded triangles.
#include "physics/collider_shapes.h"

#include "base/error.h"
#include "voxel/pieces.h"
#include "voxel/region.h"

#include <karst/mesh_check.h>

#include <string.h>

enum { SIZE = KARST_COLLIDER_SIZE, MARGIN = KARST_BRICK_SIZE };

void karst_collider_maker_release(karst_collider_maker *maker) {
    karst_skin_release(&maker->skin);
    ARRAY_RELEASE(maker->store->heap, &maker->boxes);
}

static size_t row_index(int32_t y, int32_t z) {
    return (size_t)z * COLLIDER_ROWS + (size_t)y;
}

static bool is_passable(const void *colliding, karst_material material) {
    return !(((const uint64_t *)colliding)[material / 64] >> material % 64 & 1);
}

static karst_mask colliding_voxels(const karst_collider_maker *maker, karst_brick brick) {
    karst_mask solid = brick_solid(brick),
               passable = brick_select(brick, is_passable, maker->colliding);
    return mask_without(&solid, &passable);
}

// Returns whether the bricks hold both what collides and what does not.
static bool read_rows(karst_collider_maker *maker, const karst_region *region) {
    memset(maker->rows, 0, sizeof maker->rows);
    const karst_box bricks = box_coarsen(region->box, BRICK_SHIFT);
    bool has_solid = false, has_gap = false;
    FOR_EACH_IN_BOX (at, bricks) {
        const karst_mask solid = colliding_voxels(maker, region_brick(region, at));
        const karst_int3 first = int3_scale(int3_subtract(at, bricks.min), KARST_BRICK_SIZE);
        has_gap |= !mask_is_full(&solid);
        has_solid |= !mask_is_empty(&solid);
        mask_add_to_rows(&solid, &maker->rows[row_index(first.y, first.z)], 1, COLLIDER_ROWS,
                         (uint32_t)first.x);
    }
    return has_solid && has_gap;
}

// Boxes -------------------------------------------------------------------------------------------

static uint64_t bits_along(karst_box box) {
    return ((uint64_t)1 << box.max.x) - ((uint64_t)1 << box.min.x);
}

static bool is_filled(const uint64_t *rows, karst_box box) {
    const uint64_t bits = bits_along(box);
    for (int32_t z = box.min.z; z < box.max.z; z++) {
        for (int32_t y = box.min.y; y < box.max.y; y++) {
            if ((rows[row_index(y, z)] & bits) != bits) {
                return false;
            }
        }
    }
    return true;
}

// The layer of voxels that lies against a face.
static karst_box layer_beyond(karst_box box, karst_face face) {
    karst_int3 step = karst_face_normal(face), size = int3_subtract(box.max, box.min);
    karst_int3 across = {step.x * size.x, step.y * size.y, step.z * size.z};
    return box_intersection(box_move(box, step), box_move(box, across));
}

// Takes a box out of the rows. It grows along x, z and then y, so that floors come whole.
static karst_box take_box(uint64_t *left, int32_t y, int32_t z) {
    const int32_t x = (int32_t)lowest_bit(left[row_index(y, z)]);
    karst_box box = {{x, y, z},
                     {x + (int32_t)lowest_bit(~(left[row_index(y, z)] >> x)), y + 1, z + 1}};
    while (is_filled(left, layer_beyond(box, KARST_FACE_POSITIVE_Z))) {
        box.max.z++;
    }
    while (is_filled(left, layer_beyond(box, KARST_FACE_POSITIVE_Y))) {
        box.max.y++;
    }
    const karst_box rows = {box.min, {x + 1, box.max.y, box.max.z}};
    FOR_EACH_IN_BOX (row, rows) {
        left[row_index(row.y, row.z)] &= ~bits_along(box);
    }
    return box;
}

static karst_result add_box(karst_collider_maker *maker, karst_box box) {
    TRY(ARRAY_RESERVE(maker->store->heap, &maker->boxes, maker->boxes.count + 1));
    uint32_t buried = 0;
    for (karst_face face = 0; face < (karst_face)FACE_COUNT; face++) {
        buried |= (uint32_t)is_filled(maker->rows, layer_beyond(box, face)) << face;
    }
    box = box_from(box, int3_splat(MARGIN));
    maker->boxes.items[maker->boxes.count++] =
        (karst_collider_box){{(uint8_t)box.min.x, (uint8_t)box.min.y, (uint8_t)box.min.z},
                             {(uint8_t)box.max.x, (uint8_t)box.max.y, (uint8_t)box.max.z},
                             (uint8_t)buried};
    return KARST_OK;
}

static karst_result merge_boxes(karst_collider_maker *maker, karst_collider *shapes) {
    const karst_box inner = box_cube(int3_splat(MARGIN), SIZE);
    uint64_t left[COLLIDER_ROWS * COLLIDER_ROWS] = {0};
    for (int32_t z = inner.min.z; z < inner.max.z; z++) {
        for (int32_t y = inner.min.y; y < inner.max.y; y++) {
            left[row_index(y, z)] = maker->rows[row_index(y, z)] & bits_along(inner);
        }
    }
    maker->boxes.count = 0;
    for (int32_t y = inner.min.y; y < inner.max.y; y++) {
        for (int32_t z = inner.min.z; z < inner.max.z; z++) {
            while (left[row_index(y, z)] != 0) {
                TRY(add_box(maker, take_box(left, y, z)));
            }
        }
    }
    shapes->boxes = maker->boxes.items;
    shapes->box_count = maker->boxes.count;
    return KARST_OK;
}

// Triangles ---------------------------------------------------------------------------------------

// Distances in a smooth world, and otherwise 1 for what collides.
static void read_samples(karst_collider_maker *maker, const karst_region *region) {
    enum { SKIPPED = MARGIN - COLLIDER_PADDING };
    const bool is_smooth = maker->skin.is_smooth;
    if (is_smooth) {
        karst_region_read_distances(region, region->box, &maker->samples[0][0][0]);
    }
    for (int32_t row = 0; row < COLLIDER_SPAN * COLLIDER_SPAN; row++) {
        const int32_t y = row % COLLIDER_SPAN, z = row / COLLIDER_SPAN;
        const uint64_t bits = maker->rows[row_index(y + SKIPPED, z + SKIPPED)] >> SKIPPED;
        int8_t *samples = maker->samples[z][y];
        for (int32_t x = 0; x < COLLIDER_SPAN; x++) {
            if (!is_smooth) {
                samples[x] = (int8_t)(bits >> x & 1);
            } else if (samples[x] <= 0 && !(bits >> x & 1)) {
                samples[x] = (int8_t)MAX(-samples[x], 1); // A liquid stores the ground's, negated.
            }
        }
    }
}

static karst_result weld_triangles(karst_collider_maker *maker, const karst_region *region,
                                   karst_collider *shapes) {
    read_samples(maker, region);
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = int3_splat(COLLIDER_SPAN);
    samples.padding = COLLIDER_PADDING;
    if (maker->skin.is_smooth) {
        samples.distances = (karst_sample_array){.data = maker->samples, .type = KARST_SAMPLE_INT8};
    } else {
        samples.materials =
            (karst_sample_array){.data = maker->samples, .type = KARST_SAMPLE_UINT8};
    }
    TRY(karst_skin_make(&maker->skin, &samples));
    karst_mesh *mesh = &maker->skin.mesh;
    if (mesh->index_count > 0) {
        TRY(karst_mesh_weld(mesh, 0, &maker->store->heap->allocator));
        shapes->positions = mesh->positions;
        shapes->indices = mesh->indices;
        shapes->vertex_count = mesh->index_count > 0 ? mesh->vertex_count : 0;
        shapes->index_count = mesh->index_count;
    }
    return KARST_OK;
}

// A collider, and its arrays behind it, are one block of memory -----------------------------------

static size_t array_bytes(const karst_collider *collider) {
    return collider->vertex_count * 3 * sizeof(float) + collider->index_count * sizeof(uint32_t) +
           collider->box_count * sizeof(karst_collider_box);
}

static const void *append(uint8_t **end, const void *items, size_t bytes) {
    if (bytes == 0) {
        return NULL;
    }
    *end += bytes;
    return memcpy(*end - bytes, items, bytes);
}

static karst_result keep(karst_heap *heap, karst_collider shapes, karst_collider **collider) {
    karst_collider *made = karst_allocate(heap, sizeof *made + array_bytes(&shapes));
    if (!made) {
        return FAIL_MEMORY();
    }
    uint8_t *end = (uint8_t *)(made + 1);
    shapes.positions = append(&end, shapes.positions, shapes.vertex_count * 3 * sizeof(float));
    shapes.indices = append(&end, shapes.indices, shapes.index_count * sizeof(uint32_t));
    shapes.boxes = append(&end, shapes.boxes, shapes.box_count * sizeof(karst_collider_box));
    *made = shapes;
    *collider = made;
    return KARST_OK;
}

karst_result karst_collider_make(karst_collider_maker *maker, karst_int3 block,
                                 karst_collider **collider) {
    *collider = NULL;
    karst_collider shapes = {.size = sizeof shapes, .origin = int3_scale(block, SIZE)};
    karst_region region;
    TRY(karst_region_take(&region, maker->store,
                          box_grow(box_cube(shapes.origin, SIZE), COLLIDER_PADDING)));
    bool has_surface = read_rows(maker, &region);
    karst_result result = KARST_OK;
    if (maker->kind == KARST_COLLIDER_BOXES) {
        result = merge_boxes(maker, &shapes);
    } else if (has_surface) {
        result = weld_triangles(maker, &region, &shapes);
    }
    karst_region_release(&region);
    TRY(result);
    return array_bytes(&shapes) > 0 ? keep(maker->store->heap, shapes, collider) : KARST_OK;
}

void karst_collider_destroy(karst_heap *heap, karst_collider *collider) {
    if (collider) {
        karst_release(heap, collider, sizeof *collider + array_bytes(collider));
    }
}

bool karst_collider_equal(const karst_collider *a, const karst_collider *b) {
    if (!a || !b) {
        return a == b;
    }
    return a->vertex_count == b->vertex_count && array_bytes(a) == array_bytes(b) &&
           memcmp((const uint8_t *)(a + 1), (const uint8_t *)(b + 1), array_bytes(a)) == 0;
}
