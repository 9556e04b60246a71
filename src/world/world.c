// Making and destroying a world.
#include "world/world.h"

#include "base/error.h"
#include "base/options.h"
#include "world/origin.h"

void karst_world_init(karst_world_desc *desc, size_t size) {
    const karst_world_desc defaults = {
        .voxel_size = 0.1F,
        .workers = MIN(karst_core_count() - 1, KARST_MAX_WORKERS),
        .history_bytes = 16 << 20,
        .save_delay_ms = 1000,
    };
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static karst_result check_desc(const karst_world_desc *desc) {
    if (!(desc->voxel_size >= 1e-6F && desc->voxel_size <= 1e6F)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the voxel size must be from 1e-6 to 1e6 metres");
    }
    if (desc->workers > KARST_MAX_WORKERS) {
        return FAIL(KARST_ERROR_LIMIT, "%u workers are past the limit of %d", desc->workers,
                    KARST_MAX_WORKERS);
    }
    if (desc->material_count != 0) {
        REQUIRE(desc->materials);
    }
    return KARST_OK;
}

static karst_result add_own_materials(karst_materials *materials, const karst_world_desc *desc) {
    for (size_t i = 0; i < desc->material_count; i++) {
        karst_material_desc material;
        karst_material id;
        TRY(karst_material_read(karst_options_at(desc->materials, i), &material));
        if (karst_materials_find(materials, material.name, &id)) {
            return FAIL(KARST_ERROR_ARGUMENT, "two materials are named \"%s\"", material.name);
        }
        TRY(karst_materials_set(materials, &material, &id));
    }
    return KARST_OK;
}

// Those of the file's materials that the table lacks follow in their order.
static karst_result add_saved_materials(karst_materials *materials,
                                        const karst_material_list *saved) {
    for (size_t i = 1; i < saved->count; i++) {
        karst_material id;
        if (!karst_materials_find(materials, saved->items[i].name, &id)) {
            TRY(karst_materials_set(materials, &saved->items[i], &id));
        }
    }
    return KARST_OK;
}

static karst_result start(karst_world *world, const char *path, karst_open_mode mode,
                          karst_world_desc *desc) {
    karst_materials *materials = &world->store.materials;
    karst_mutex_init(&world->consumers_lock);
    TRY(karst_store_init(&world->store, &world->heap, box_everywhere()));
    TRY(add_own_materials(materials, desc));
    karst_saved_world saved;
    karst_generator stand_in;
    TRY(karst_archive_create(&world->heap, path, mode, &world->archive, &saved));
    if (saved.exists) {
        TRY(karst_origin_adopt(&saved.origin, path, mode == KARST_OPEN_READ_ONLY ? &stand_in : NULL,
                               desc));
        TRY(check_desc(desc));
        TRY(add_saved_materials(materials, saved.materials));
    }
    world->voxel_size = desc->voxel_size;
    world->history_bytes = desc->history_bytes;
    TRY(karst_source_open(&world->source, &world->heap,
                          desc->generator ? desc->generator : &karst_empty_generator, desc->seed,
                          desc->parameters, desc->parameter_bytes, materials));
    world->store.bounds = world->source.bounds;
    world->store.is_smooth = world->source.is_smooth = desc->smooth;
    karst_origin origin = karst_origin_of(&world->source, world->voxel_size);
    if (saved.exists) {
        TRY(karst_origin_check(&saved.origin, &origin, path));
    }
    TRY(karst_editor_create(&world->store, &world->editor));
    TRY(karst_jobs_create(&world->heap, desc->workers, desc->tasks, &world->jobs));
    if (desc->tasks) {
        world->tasks.size = sizeof world->tasks;
        TRY(karst_options_read(&world->tasks, sizeof world->tasks, desc->tasks,
                               "karst_task_system"));
    }
    karst_residency_init(&world->residency, &world->store, &world->source, world->archive,
                         world->jobs);
    TRY(karst_streamer_create(&world->residency, &world->streamer));
    karst_archive_options options = {desc->history_bytes, desc->save_delay_ms, desc->workers != 0};
    return karst_archive_start(world->archive, &world->store, &origin, &options);
}

static karst_result create(const char *path, karst_open_mode mode, const karst_world_desc *desc,
                           karst_world **world) {
    karst_world_desc whole = karst_world_defaults();
    TRY(karst_options_read(&whole, sizeof whole, desc, "karst_world_desc"));
    TRY(check_desc(&whole));
    void *made;
    TRY(karst_heap_create_owner(whole.allocator, sizeof **world, &made));
    karst_result result = start(made, path, mode, &whole);
    if (result != KARST_OK) {
        karst_world_destroy(made);
        return result;
    }
    *world = made;
    return KARST_OK;
}

karst_result karst_world_create(const karst_world_desc *desc, karst_world **world) {
    REQUIRE(world);
    *world = NULL;
    return create(NULL, KARST_OPEN_NEW, desc, world);
}

karst_result karst_world_open(const char *path, karst_open_mode mode, const karst_world_desc *desc,
                              karst_world **world) {
    REQUIRE(world);
    *world = NULL;
    REQUIRE(path);
    if ((uint32_t)mode > KARST_OPEN_REPLACE) {
        return FAIL(KARST_ERROR_ARGUMENT, "the mode to open %s in is unknown", path);
    }
    karst_world_desc defaults = karst_world_defaults();
    return create(path, mode, desc ? desc : &defaults, world);
}

void karst_world_destroy(karst_world *world) {
    if (!world) {
        return;
    }
    karst_simulation_destroy(world);
    ARRAY_RELEASE(&world->heap, &world->around_players);
    karst_jobs_destroy(world->jobs);
    karst_streamer_destroy(world->streamer);
    if (world->residency.store) {
        karst_residency_release(&world->residency);
    }
    karst_archive_destroy(world->archive);
    karst_editor_destroy(world->editor);
    if (world->source.heap) {
        karst_source_close(&world->source);
    }
    karst_store_release(&world->store);
    karst_mutex_destroy(&world->consumers_lock);
    karst_heap_destroy_owner(world, sizeof *world);
}

bool karst_world_bounds(const karst_world *world, karst_box *bounds) {
    if (bounds) {
        *bounds = world->store.bounds;
    }
    return !box_covers(world->store.bounds, box_everywhere());
}

float karst_world_voxel_size(const karst_world *world) {
    return world->voxel_size;
}

bool karst_world_is_smooth(const karst_world *world) {
    return world->store.is_smooth;
}

size_t karst_world_used_bytes(const karst_world *world) {
    return (size_t)counter_get(&world->heap.bytes);
}
