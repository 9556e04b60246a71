// Making and destroying a world.
#include "world/world.h"

#include "base/error.h"
#include "base/options.h"

void karst_world_init(karst_world_desc *desc, size_t size) {
    const karst_world_desc defaults = {
        .generator = &karst_empty_generator,
        .voxel_size = 0.1F,
        .material_stride = sizeof(karst_material_desc),
        .workers = MIN(karst_core_count() - 1, KARST_MAX_WORKERS),
    };
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static karst_result check_desc(const karst_world_desc *desc) {
    REQUIRE(desc->generator);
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
        TRY(karst_material_read(
            (const void *)((const char *)desc->materials + i * desc->material_stride), &material));
        if (karst_materials_find(materials, material.name, &id)) {
            return FAIL(KARST_ERROR_ARGUMENT, "two materials are named \"%s\"", material.name);
        }
        TRY(karst_materials_set(materials, &material, &id));
    }
    return KARST_OK;
}

static karst_result start(karst_world *world, const karst_world_desc *desc) {
    world->voxel_size = desc->voxel_size;
    TRY(karst_store_init(&world->store, &world->heap, box_everywhere()));
    TRY(add_own_materials(&world->store.materials, desc));
    TRY(karst_source_open(&world->source, &world->heap, desc->generator, desc->seed,
                          desc->parameters, desc->parameter_bytes, &world->store.materials));
    world->store.bounds = world->source.bounds;
    TRY(karst_editor_create(&world->store, &world->editor));
    TRY(karst_jobs_create(&world->heap, desc->workers, desc->tasks, &world->jobs));
    karst_residency_init(&world->residency, &world->store, &world->source, world->jobs);
    return KARST_OK;
}

karst_result karst_world_create(const karst_world_desc *desc, karst_world **world) {
    REQUIRE(world);
    *world = NULL;
    karst_world_desc whole = karst_world_defaults();
    TRY(karst_options_read(&whole, sizeof whole, desc, "karst_world_desc"));
    TRY(check_desc(&whole));
    void *made;
    TRY(karst_heap_create_owner(whole.allocator, sizeof **world, &made));
    karst_result result = start(made, &whole);
    if (result != KARST_OK) {
        karst_world_destroy(made);
        return result;
    }
    *world = made;
    return KARST_OK;
}

void karst_world_destroy(karst_world *world) {
    if (!world) {
        return;
    }
    karst_jobs_destroy(world->jobs);
    if (world->residency.store) {
        karst_residency_release(&world->residency);
    }
    karst_editor_destroy(world->editor);
    if (world->source.heap) {
        karst_source_close(&world->source);
    }
    karst_store_release(&world->store);
    karst_heap_destroy_owner(world, sizeof *world);
}

bool karst_world_bounds(const karst_world *world, karst_box *bounds) {
    *bounds = world->store.bounds;
    return !box_covers(*bounds, box_everywhere());
}

float karst_world_voxel_size(const karst_world *world) {
    return world->voxel_size;
}

size_t karst_world_bytes(const karst_world *world) {
    return (size_t)counter_get(&world->heap.bytes);
}
