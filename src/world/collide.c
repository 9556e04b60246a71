// Bodies that move through a world.
#include "world/world.h"

#include "base/error.h"
#include "physics/body.h"
#include "physics/controller.h"
#include "physics/path.h"

karst_result karst_world_sweep(karst_world *world, const karst_body *body, karst_point from,
                               karst_point motion, karst_contact *contact) {
    REQUIRE(world);
    REQUIRE(body);
    REQUIRE(contact);
    TRY(karst_body_check(body));
    TRY(karst_motion_check(from, motion));
    karst_read_lock(&world->store.view);
    *contact = karst_store_sweep(&world->store, body, from, motion);
    karst_read_unlock(&world->store.view);
    return KARST_OK;
}

karst_result karst_world_overlap(karst_world *world, const karst_body *body, karst_point position,
                                 karst_contact *contact) {
    REQUIRE(world);
    REQUIRE(body);
    REQUIRE(contact);
    return karst_world_sweep(world, body, position, (karst_point){0, 0, 0}, contact);
}

karst_result karst_controller_create(karst_world *world, const karst_controller_desc *desc,
                                     karst_controller **controller) {
    REQUIRE(controller);
    *controller = NULL;
    REQUIRE(world);
    const karst_controller_desc person = karst_controller_defaults(world->voxel_size);
    return karst_controller_make(&world->store, desc ? desc : &person, controller);
}

karst_result karst_path_find(karst_world *world, const karst_path_desc *desc, karst_path **path) {
    REQUIRE(path);
    *path = NULL;
    REQUIRE(world);
    return karst_path_make(&world->store, desc, path);
}
