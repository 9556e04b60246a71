// Prefabs during generation: laid over what a generator has written, or as a world of their own.
#include "base/error.h"
#include "edit/stamp.h"
#include "generate/palette.h"

typedef struct overlay {
    karst_stamp stamp;
    karst_writer *writer;
    bool is_smooth;
    karst_layer layers[STAMP_MAX_LAYERS + BRICK_VOXELS];
} overlay;

static void lay_over_brick(overlay *work, karst_int3 at) {
    karst_layer *layers = work->layers;
    size_t count = karst_stamp_layers(&work->stamp, at, layers);
    if (count == 0 && !(work->is_smooth && work->stamp.prefab->has_distances)) {
        return;
    }
    karst_mask taken = {{0}};
    for (size_t i = 0; i < count; i++) {
        taken = mask_or(&taken, &layers[i].voxels);
    }
    karst_brick old = karst_writer_brick(work->writer, place_index(at));
    for (size_t end = count + brick_layers(old, layers + count); count < end; count++) {
        layers[count].voxels = mask_without(&layers[count].voxels, &taken);
    }
    int8_t distances[BRICK_VOXELS];
    if (work->is_smooth) {
        karst_brick_read_channel(old, KARST_CHANNEL_DISTANCE, distances);
        karst_stamp_blend(&work->stamp, at, layers, count, distances);
    }
    karst_write_smooth_layers(work->writer, place_index(at), layers, count,
                              work->is_smooth ? distances : NULL);
}

// A coarse cell takes the voxel that lies nearest to its middle within the stamp's box.
static void lay_over_coarse_brick(overlay *work, karst_int3 at, int32_t level) {
    const karst_stamp *stamp = &work->stamp;
    karst_brick old = karst_writer_brick(work->writer, place_index(at));
    karst_material cells[BRICK_VOXELS];
    int8_t distances[BRICK_VOXELS];
    karst_brick_read(old, cells);
    karst_brick_read_channel(old, KARST_CHANNEL_DISTANCE, distances);
    karst_box box = box_intersection(box_coarsen(stamp->box, level),
                                     box_cube(int3_scale(at, KARST_BRICK_SIZE), KARST_BRICK_SIZE));
    FOR_EACH_IN_BOX (cell, box) {
        karst_int3 middle = int3_add(int3_scale(cell, 1 << level), int3_splat(1 << level >> 1));
        middle =
            int3_min(int3_max(middle, stamp->box.min), int3_add(stamp->box.max, int3_splat(-1)));
        karst_material material;
        if (karst_stamp_voxel(stamp, middle, &material)) {
            cells[place_index(cell)] = material;
            distances[place_index(cell)] =
                (int8_t)channel_default(KARST_CHANNEL_DISTANCE, material != KARST_AIR);
        }
    }
    karst_write_voxels(work->writer, place_index(at), cells);
    if (work->is_smooth) {
        karst_write_channel(work->writer, place_index(at), KARST_CHANNEL_DISTANCE, distances);
    }
}

static bool touches(const karst_stamp *stamp, const karst_generate_request *request) {
    karst_box cells = box_intersection(box_coarsen(stamp->box, request->level), request->cells);
    return !box_is_empty(cells) &&
           karst_stamp_touches(stamp, box_scale(cells, 1 << request->level));
}

karst_result karst_write_prefab(const karst_generate_request *request, karst_writer *writer,
                                const karst_prefab *prefab, karst_placement placement,
                                const karst_material *materials) {
    REQUIRE(request);
    REQUIRE(writer);
    REQUIRE(materials);
    karst_stamp stamp;
    TRY(karst_stamp_init(&stamp, prefab, placement, materials));
    if (!touches(&stamp, request)) {
        return KARST_OK;
    }
    overlay *work = karst_allocate(karst_writer_heap(writer), sizeof *work);
    if (!work) {
        return FAIL_MEMORY();
    }
    work->stamp = stamp;
    work->writer = writer;
    work->is_smooth = request->channels & DISTANCE_BIT;
    karst_box bricks = box_coarsen(
        box_intersection(box_coarsen(stamp.box, request->level), request->cells), BRICK_SHIFT);
    FOR_EACH_IN_BOX (at, bricks) {
        if (request->level == 0) {
            lay_over_brick(work, at);
        } else {
            lay_over_coarse_brick(work, at, request->level);
        }
    }
    karst_release(karst_writer_heap(writer), work, sizeof *work);
    return KARST_OK;
}

// The world of one prefab -------------------------------------------------------------------------

static karst_result open_prefab(void *user, uint32_t seed, const void *parameters, size_t bytes,
                                const karst_allocator *allocator, void **state) {
    (void)user, (void)seed;
    karst_prefab *prefab;
    TRY(karst_prefab_decode(parameters, bytes, allocator, &prefab));
    *state = prefab;
    return KARST_OK;
}

static void close_prefab(void *state, const karst_allocator *allocator) {
    (void)allocator;
    karst_prefab_release(state);
}

// The prefab's entries come first, so that one named as a built-in material keeps its own look.
static bool describe_material(void *state, uint32_t index, karst_material_desc *desc) {
    const karst_prefab *prefab = state;
    size_t count = prefab ? prefab->entries.count : 0;
    if (index >= count) {
        return karst_describe_cave_material(NULL, index - (uint32_t)count, desc);
    }
    *desc = prefab->materials.items[index];
    return true;
}

static bool find_extent(void *state, karst_box *box) {
    *box = karst_prefab_solid_bounds(state);
    return true;
}

static bool is_uniform(const karst_generate_request *request, karst_material *material) {
    karst_stamp stamp;
    *material = KARST_AIR;
    return karst_stamp_init(&stamp, request->state, (karst_placement){0}, NULL) == KARST_OK &&
           !touches(&stamp, request);
}

static karst_result fill(const karst_generate_request *request, karst_writer *writer) {
    return karst_write_prefab(request, writer, request->state, (karst_placement){0},
                              request->materials + 1);
}

const karst_generator karst_prefab_generator = {
    .size = sizeof(karst_generator),
    .name = "prefab",
    .version = 1,
    .describe_material = describe_material,
    .open = open_prefab,
    .close = close_prefab,
    .is_uniform = is_uniform,
    .fill = fill,
    .find_extent = find_extent,
};
