// From a MagicaVoxel scene to a prefab.
#include "base/file.h"
#include "base/options.h"
#include "edit/canvas.h"
#include "format/vox/scene.h"

#include <karst/vox.h>

// What a file may unfold to is a floor plus so much for each of its bytes, so that a small one can
// cause neither much work nor a large allocation.
enum {
    VISITS_FLOOR = 1 << 16,
    VISITS_A_BYTE = 4,
    VOXELS_FLOOR = 1 << 24,
    VOXELS_A_BYTE = 1 << 11,
    CANVAS_FLOOR = 16 << 20,
    CANVAS_A_BYTE = 1 << 11,
};

// A voxel's address: its index in a brick, the brick's in a chunk, and the chunk's in the 8³ from
// the model's first. Each has three bits for x, y and z.
enum { PART_BITS = 9, PART_MASK = 511 };

enum { RUN = 128 };

typedef struct loader {
    karst_vox_desc desc;
    karst_vox_info info;
    uint64_t voxels;
    karst_canvas canvas;

    // For the instance that is being drawn.
    karst_int3 first_chunk;
    uint32_t addresses[3][VOX_MAX_SIDE]; // By a voxel's coordinates in the model. They add up.
    const karst_canvas_chunk *sheets[PART_MASK + 1];
} loader;

static const karst_canvas_chunk BLANK_SHEET = {{NULL}};

void karst_vox_init(karst_vox_desc *desc, size_t size) {
    karst_options_write(desc, size, &(karst_vox_desc){0}, sizeof *desc);
}

static bool is_drawn(const loader *work, const vox_instance *instance) {
    return instance->model->count != 0 && (!instance->is_hidden || work->desc.shows_hidden);
}

static karst_result count_instance(void *context, const vox_instance *instance) {
    loader *work = context;
    work->info.instances++;
    work->info.visible_instances += !instance->is_hidden;
    work->voxels += is_drawn(work, instance) ? instance->model->count : 0;
    return KARST_OK;
}

static karst_result lay_out(loader *work, const vox_instance *instance) {
    const karst_orientation z_up_to_y_up = {{0, 2, 1}, {false, false, true}};
    karst_orientation turn = karst_orientation_then(instance->turn, z_up_to_y_up);
    karst_int3 size = instance->model->size;
    karst_int3 sides = int3_min(size, int3_splat(VOX_MAX_SIDE));
    karst_box centred = box_from((karst_box){int3_splat(0), sides}, int3_shift_down(size, 1));
    karst_box box = box_move(karst_orient_box(turn, centred),
                             karst_orient_point(z_up_to_y_up, instance->shift));
    if (!box_covers(box_everywhere(), box)) {
        return FAIL(KARST_ERROR_LIMIT, "a model lies past the coordinate limit of ±2^30");
    }
    work->first_chunk = int3_shift_down(box.min, CHUNK_SHIFT);
    box = box_from(box, int3_scale(work->first_chunk, KARST_CHUNK_SIZE));
    const int32_t low[3] = {box.min.x, box.min.y, box.min.z};
    const int32_t high[3] = {box.max.x, box.max.y, box.max.z};
    for (uint32_t axis = 0; axis < 3; axis++) {
        for (int32_t i = 0; i < high[axis] - low[axis]; i++) {
            uint32_t at = (uint32_t)(turn.flips[axis] ? high[axis] - 1 - i : low[axis] + i);
            uint32_t parts = (at & 7) | (at >> 3 & 7) << PART_BITS | at >> 6 << 2 * PART_BITS;
            work->addresses[turn.from[axis]][i] = parts << 3 * axis;
        }
    }
    karst_box chunks = box_coarsen(box, CHUNK_SHIFT);
    FOR_EACH_IN_BOX (at, chunks) {
        work->sheets[place_index(at)] = &BLANK_SHEET;
    }
    return KARST_OK;
}

static uint32_t address_of(const loader *work, const uint8_t *voxel) {
    return work->addresses[0][voxel[0]] + work->addresses[1][voxel[1]] +
           work->addresses[2][voxel[2]];
}

static karst_result make_brick(loader *work, uint32_t address) {
    uint32_t chunk = address >> 2 * PART_BITS;
    karst_canvas_chunk *sheet = (karst_canvas_chunk *)work->sheets[chunk];
    if (sheet == &BLANK_SHEET) {
        TRY(karst_canvas_sheet(&work->canvas, int3_add(work->first_chunk, place_at(chunk)),
                               &sheet));
        work->sheets[chunk] = sheet;
    }
    return karst_canvas_brick(&work->canvas, sheet, address >> PART_BITS & PART_MASK);
}

static karst_material *brick_of(const loader *work, uint32_t address) {
    return work->sheets[address >> 2 * PART_BITS]->bricks[address >> PART_BITS & PART_MASK];
}

// All the places are found before any is written. Where the system keeps loads from passing stores
// to unknown addresses, as many virtual machines do, that takes half the time.
static karst_result draw_run(loader *work, const uint8_t *voxels, size_t count) {
    karst_material *places[RUN];
    for (size_t i = 0; i < count; i++) {
        uint32_t address = address_of(work, &voxels[i * VOX_VOXEL_BYTES]);
        if (!brick_of(work, address)) {
            TRY(make_brick(work, address));
        }
        places[i] = &brick_of(work, address)[address & PART_MASK];
    }
    for (size_t i = 0; i < count; i++) {
        uint8_t entry = voxels[i * VOX_VOXEL_BYTES + 3];
        if (entry != KARST_AIR) {
            *places[i] = entry;
        }
    }
    return KARST_OK;
}

static karst_result draw_instance(void *context, const vox_instance *instance) {
    loader *work = context;
    if (!is_drawn(work, instance)) {
        return KARST_OK;
    }
    TRY(lay_out(work, instance));
    const vox_model *model = instance->model;
    for (size_t first = 0; first < model->count; first += RUN) {
        TRY(draw_run(work, &model->voxels[first * VOX_VOXEL_BYTES],
                     MIN(model->count - first, RUN)));
    }
    return KARST_OK;
}

static karst_result describe_entry(void *palette, karst_material entry, karst_material_desc *desc) {
    karst_swatch_material(karst_vox_swatch(palette, (uint8_t)entry), desc);
    return KARST_OK;
}

static karst_result draw_scene(loader *work, vox_scene *scene, uint64_t file_bytes,
                               karst_prefab *prefab) {
    uint64_t most_visits = MIN(VISITS_FLOOR + VISITS_A_BYTE * file_bytes, UINT32_MAX);
    uint64_t most_voxels = MIN(VOXELS_FLOOR + VOXELS_A_BYTE * file_bytes, UINT32_MAX);
    TRY(karst_vox_walk(scene, most_visits, count_instance, work));
    if (work->voxels > most_voxels) {
        return FAIL(KARST_ERROR_LIMIT,
                    "its instances hold %llu voxels; those of a file of its size may hold %llu",
                    (unsigned long long)work->voxels, (unsigned long long)most_voxels);
    }
    TRY(karst_vox_walk(scene, most_visits, draw_instance, work));
    TRY(karst_canvas_print(&work->canvas, prefab));
    work->info.version = scene->version;
    work->info.models = (uint32_t)scene->models.count;
    work->info.frames = scene->frame_count;
    return karst_prefab_finish(prefab, describe_entry, &scene->palette);
}

static karst_result read_desc(const karst_vox_desc *theirs, karst_vox_desc *desc) {
    *desc = karst_vox_defaults();
    return options_read_if_given(desc, sizeof *desc, theirs, "karst_vox_desc");
}

karst_result karst_vox_parse(const void *bytes, size_t size, const char *name,
                             const karst_vox_desc *desc, karst_prefab **prefab,
                             karst_vox_info *info) {
    REQUIRE(prefab);
    *prefab = NULL;
    REQUIRE(bytes || size == 0);
    REQUIRE(name);
    loader work = {0};
    karst_vox_info theirs;
    TRY(read_desc(desc, &work.desc));
    TRY(options_read_if_given(&theirs, sizeof theirs, info, "karst_vox_info"));
    karst_prefab *made;
    TRY(karst_prefab_begin(work.desc.allocator, &made));

    karst_heap scratch;
    vox_scene scene;
    uint64_t canvas_limit = CANVAS_FLOOR + CANVAS_A_BYTE * (uint64_t)size;
    karst_heap_init(&scratch, work.desc.allocator);
    karst_canvas_init(&work.canvas, &scratch, (size_t)MIN(canvas_limit, UINT32_MAX));
    karst_result result = karst_vox_scene_parse(&scene, &scratch, bytes, size, work.desc.frame);
    result = result == KARST_OK ? draw_scene(&work, &scene, size, made) : result;
    karst_vox_scene_release(&scene);
    karst_canvas_release(&work.canvas);
    if (result != KARST_OK) {
        result = FAIL(result, "%s: %s", name, karst_last_error());
    } else if (info) {
        karst_options_write(info, info->size, &work.info, sizeof work.info);
    }
    return karst_prefab_hand_over(result, made, prefab);
}

karst_result karst_vox_load(const char *path, const karst_vox_desc *desc, karst_prefab **prefab,
                            karst_vox_info *info) {
    REQUIRE(prefab);
    *prefab = NULL;
    REQUIRE(path);
    karst_vox_desc whole;
    TRY(read_desc(desc, &whole));
    void *heap;
    TRY(karst_heap_create_owner(whole.allocator, sizeof(karst_heap), &heap));
    karst_bytes bytes = {0};
    karst_result result = karst_file_read(heap, path, KARST_MAX_VOX_BYTES, &bytes);
    if (result == KARST_OK) {
        result = karst_vox_parse(bytes.items, bytes.count, path, desc, prefab, info);
    }
    ARRAY_RELEASE((karst_heap *)heap, &bytes);
    karst_heap_destroy_owner(heap, sizeof(karst_heap));
    return result;
}
