// Prefabs out of a world and into it.
#include "world/world.h"

#include "edit/prefab_sources.h"
#include "edit/stage.h"

karst_result karst_world_copy(karst_world *world, karst_box box, karst_int3 origin,
                              karst_prefab **prefab) {
    REQUIRE(prefab);
    *prefab = NULL;
    REQUIRE(world);
    karst_region region;
    TRY(karst_world_take_region(world, box, &region));
    karst_result result = karst_prefab_from_region(&region, &world->store, origin, prefab);
    karst_region_release(&region);
    return result;
}

static karst_result find_materials(karst_world *world, const karst_prefab *prefab,
                                   karst_material *ids) {
    karst_store *store = &world->store;
    size_t total = store->materials.count;
    for (size_t i = 0; i < prefab->entries.count; i++) {
        total += !karst_materials_find(&store->materials, prefab->materials.items[i].name, &ids[i]);
    }
    if (total > KARST_MAX_MATERIALS) {
        return FAIL(KARST_ERROR_LIMIT,
                    "with the prefab's, the world would have more than %d materials",
                    KARST_MAX_MATERIALS);
    }
    for (size_t i = 0; i < prefab->entries.count; i++) {
        const karst_material_desc *desc = &prefab->materials.items[i];
        if (!karst_materials_find(&store->materials, desc->name, &ids[i])) {
            TRY(karst_archive_set_material(world->archive, store, desc, &ids[i]));
        }
    }
    return karst_report_reserve(world->editor->report, store->materials.count);
}

karst_result karst_world_stage_stamp(karst_world *world, const karst_op *op) {
    karst_stamp stamp;
    TRY(karst_stamp_init(&stamp, op->prefab, op->placement, NULL));
    TRY(karst_stamp_check_site(&world->store, &stamp));
    size_t bytes = op->prefab->entries.count * sizeof(karst_material);
    karst_material *ids = karst_allocate(&world->heap, bytes);
    stamp.ids = ids;
    karst_result result = ids ? find_materials(world, op->prefab, ids) : FAIL_MEMORY();
    result = result == KARST_OK ? karst_stage_stamp(world->editor, &stamp) : result;
    karst_release(&world->heap, ids, bytes);
    return result;
}
