// KarstWorld's questions about the air: rooms, apertures and paths.
#include "land.h"

// Gives the land with its air followed, and with the voxels at two positions in memory.
static kg_land *land_with_air(kg_world *self, gd_vector3 from, gd_vector3 to, karst_int3 ends[2]) {
    kg_land *land = kg_land_of(self);
    if (!land || (!land->air && !KG_CHECK(karst_air_create(land->world, NULL, &land->air)))) {
        return NULL;
    }
    land->air_step = land->steps;
    ends[0] = kg_to_voxel(&land->stage.space, from);
    ends[1] = kg_to_voxel(&land->stage.space, to);
    bool is_loaded = KG_CHECK(kg_holds_add(&land->holds, kg_box_around(ends[0], 0))) &&
                     KG_CHECK(kg_holds_add(&land->holds, kg_box_around(ends[1], 0)));
    return is_loaded ? land : NULL;
}

gd_dictionary kg_world_get_room(kg_world *self, gd_vector3 position) {
    karst_int3 ends[2];
    kg_land *land = land_with_air(self, position, position, ends);
    karst_room room = {.size = sizeof room};
    gd_dictionary found = gd_new_dictionary();
    if (land && KG_CHECK(karst_air_room(land->air, ends[0], &room)) &&
        room.enclosure != KARST_ENCLOSURE_NO_AIR) {
        double voxel = land->stage.space.voxel;
        gd_put(&found, "id", GD_INT(room.id));
        gd_put(&found, "volume", GD_FLOAT((double)room.volume * voxel * voxel * voxel));
        gd_put(&found, "is_sealed", GD_BOOL(room.enclosure == KARST_ENCLOSURE_SEALED));
    }
    return found;
}

bool kg_world_is_air_connected(kg_world *self, gd_vector3 from, gd_vector3 to) {
    karst_int3 ends[2];
    kg_land *land = land_with_air(self, from, to, ends);
    bool is_connected = false;
    return land && KG_CHECK(karst_air_are_connected(land->air, ends[0], ends[1], &is_connected)) &&
           is_connected;
}

double kg_world_get_aperture(kg_world *self, gd_vector3 from, gd_vector3 to) {
    karst_int3 ends[2];
    kg_land *land = land_with_air(self, from, to, ends);
    karst_fixed radius = 0;
    if (!land || !KG_CHECK(karst_air_aperture(land->air, ends[0], ends[1], &radius))) {
        return 0;
    }
    return kg_from_length(&land->stage.space, radius);
}

// That there is no way, or none within the effort, is an answer and not an error.
static gd_packed find_path(kg_land *land, karst_path_desc desc, gd_vector3 from, gd_vector3 to) {
    const kg_space *space = &land->stage.space;
    desc.from = kg_to_point(space, from);
    desc.to = kg_to_point(space, to);
    gd_packed found = {0};
    karst_path *path = NULL;
    karst_result result = karst_path_find(land->world, &desc, &path);
    if (result == KARST_OK) {
        size_t count;
        const karst_point *points = karst_path_points(path, &count);
        gd_vector3 *written = gd_resize_vectors(&found, count);
        for (size_t i = 0; i < count; i++) {
            written[i] = kg_from_point(space, points[i]);
        }
    } else if (result != KARST_ERROR_NOT_FOUND && result != KARST_ERROR_NOT_LOADED &&
               result != KARST_ERROR_LIMIT) {
        (void)KG_CHECK(result);
    }
    karst_path_destroy(path);
    return found;
}

gd_packed kg_world_find_flying_path(kg_world *self, gd_vector3 from, gd_vector3 to, double radius) {
    kg_land *land = kg_land_of(self);
    if (!land) {
        return (gd_packed){0};
    }
    karst_path_desc desc = karst_path_defaults();
    desc.radius = kg_to_length(&land->stage.space, radius);
    if (desc.radius > KARST_VOXELS(KARST_MAX_FLYING_RADIUS)) {
        GD_ERROR("a flying ball's radius is at most %d voxels", KARST_MAX_FLYING_RADIUS);
        return (gd_packed){0};
    }
    return find_path(land, desc, from, to);
}

gd_packed kg_world_find_walking_path(kg_world *self, gd_vector3 from, gd_vector3 to, double radius,
                                     double height) {
    kg_land *land = kg_land_of(self);
    gd_packed found = {0};
    if (!land) {
        return found;
    }
    const kg_space *space = &land->stage.space;
    karst_controller_desc walker = karst_controller_defaults((float)space->voxel);
    walker.radius = kg_to_length(space, radius);
    walker.height = kg_to_length(space, height);
    karst_controller *controller;
    if (KG_CHECK(karst_controller_create(land->world, &walker, &controller))) {
        karst_path_desc desc = karst_path_defaults();
        desc.walker = controller;
        desc.drop = MIN(MAX(2 * walker.height, KARST_FIXED_ONE), KARST_VOXELS(1024));
        desc.spacing = walker.radius < KARST_FIXED_ONE ? 1 : desc.spacing;
        found = find_path(land, desc, from, to);
        karst_controller_destroy(controller);
    }
    return found;
}
