// A world's material table.
#include "world/world.h"

#include "base/error.h"
#include "base/options.h"

karst_result karst_world_set_material(karst_world *world, const karst_material_desc *desc,
                                      karst_material *material) {
    REQUIRE(world);
    karst_material_desc whole;
    TRY(karst_material_read(desc, &whole));
    karst_store *store = &world->store;
    karst_material id;
    karst_mutex_lock(&store->turn);
    karst_result result =
        karst_archive_set_material(world->archive, store, &whole, material ? material : &id);
    karst_mutex_unlock(&store->turn);
    return catch_up(world, result);
}

karst_result karst_world_get_material(karst_world *world, karst_material material,
                                      karst_material_desc *desc) {
    REQUIRE(world);
    karst_material_desc ignored;
    TRY(karst_options_read(&ignored, sizeof ignored, desc, "karst_material_desc"));
    karst_read_lock(&world->store.view);
    karst_result result = karst_materials_check(&world->store.materials, material);
    if (result == KARST_OK) {
        karst_options_write(desc, desc->size,
                            &material_entry(&world->store.materials, material)->desc, sizeof *desc);
    }
    karst_read_unlock(&world->store.view);
    return result;
}

karst_result karst_world_find_material(karst_world *world, const char *name,
                                       karst_material *material) {
    REQUIRE(world);
    REQUIRE(name);
    REQUIRE(material);
    karst_read_lock(&world->store.view);
    bool found = karst_materials_find(&world->store.materials, name, material);
    karst_read_unlock(&world->store.view);
    return found ? KARST_OK : FAIL(KARST_ERROR_NOT_FOUND, "unknown material \"%s\"", name);
}

uint32_t karst_world_material_count(karst_world *world) {
    karst_read_lock(&world->store.view);
    uint32_t count = world->store.materials.count;
    karst_read_unlock(&world->store.view);
    return count;
}
