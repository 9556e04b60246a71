// KarstWorld's questions about liquids, and its springs.
#include "land.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static gd_vector3 flow_of(const kg_space *space, karst_int3 flow) {
    return kg_along((gd_vector3){0}, kg_from_direction(space, flow),
                    kg_from_length(space, KG_TICK_RATE));
}

// The voxels whose centres are in a box, as for an edit.
static karst_box voxels_in(const kg_space *space, gd_aabb box) {
    const karst_fixed half = KARST_FIXED_ONE / 2 - 1;
    karst_point p[2];
    kg_to_corners(space, kg_centre_of(box), box.size, p);
    return (karst_box){kg_voxel_of((karst_point){p[0].x + half, p[0].y + half, p[0].z + half}),
                       kg_voxel_of((karst_point){p[1].x + half, p[1].y + half, p[1].z + half})};
}

gd_dictionary kg_world_get_liquid(kg_world *self, gd_vector3 position) {
    kg_land *land = kg_land_of(self);
    gd_dictionary found = gd_new_dictionary();
    if (!land) {
        return found;
    }
    const kg_space *space = &land->stage.space;
    karst_point point = kg_to_point(space, position);
    karst_liquid_sample sounding = {.size = sizeof sounding};
    if (KG_CHECK(kg_holds_add(&land->holds, kg_box_around(kg_voxel_of(point), 0))) &&
        KG_CHECK(karst_world_sample_liquid(land->world, point, &sounding)) &&
        sounding.liquid != KARST_AIR) {
        gd_put(&found, "material", GD_INT(sounding.liquid));
        gd_put(&found, "depth", GD_FLOAT(kg_from_length(space, sounding.depth)));
        gd_put(&found, "to_bed", GD_FLOAT(kg_from_length(space, sounding.to_bed)));
        gd_put(&found, "flow", GD_VECTOR3(flow_of(space, sounding.flow)));
    }
    return found;
}

double kg_world_measure_liquid(kg_world *self, gd_aabb box, int64_t material) {
    kg_land *land = kg_land_of(self);
    karst_material liquid = KARST_AIR;
    if (!land || !KG_CHECK(kg_material_of(land, material, &liquid))) {
        return 0;
    }
    karst_box voxels = voxels_in(&land->stage.space, box);
    uint64_t *volumes = gd_allocate((size_t)liquid + 1, sizeof *volumes);
    (void)(KG_CHECK(kg_holds_add(&land->holds, voxels)) &&
           KG_CHECK(karst_world_measure_liquids(land->world, voxels, volumes, (size_t)liquid + 1)));
    double volume = (double)volumes[liquid] / KARST_LIQUID_FULL * pow(land->stage.space.voxel, 3);
    free(volumes);
    return volume;
}

gd_dictionary kg_world_get_buoyancy(kg_world *self, gd_aabb box) {
    kg_land *land = kg_land_of(self);
    gd_dictionary found = gd_new_dictionary();
    if (!land) {
        return found;
    }
    const kg_space *space = &land->stage.space;
    karst_point corners[2];
    kg_to_corners(space, kg_centre_of(box), box.size, corners);
    karst_buoyancy buoyancy = {.size = sizeof buoyancy};
    karst_result result = karst_world_buoyancy(land->world, corners[0], corners[1], &buoyancy);
    if (result == KARST_ERROR_NOT_LOADED &&
        kg_holds_add(&land->holds, kg_box_grown(voxels_in(space, box), 2)) == KARST_OK) {
        result = karst_world_buoyancy(land->world, corners[0], corners[1], &buoyancy);
    }
    if (KG_CHECK(result)) {
        gd_put(&found, "share", GD_FLOAT(buoyancy.share));
        gd_put(&found, "mass", GD_FLOAT(buoyancy.mass));
        gd_put(&found, "centre", GD_VECTOR3(kg_from_point(space, buoyancy.centre)));
        gd_put(&found, "flow", GD_VECTOR3(flow_of(space, buoyancy.flow)));
    }
    return found;
}

// It takes the place of any in the same box, so that a game may add its springs at every start.
static karst_result put_spring(karst_world *world, karst_spring spring) {
    karst_sim_desc desc = karst_sim_defaults();
    KG_TRY(karst_world_get_simulation(world, &desc));
    karst_spring *springs = gd_allocate(desc.spring_count + 1, sizeof *springs);
    size_t place = desc.spring_count;
    for (size_t i = 0; i < desc.spring_count; i++) {
        springs[i] = desc.springs[i];
        place = memcmp(&springs[i].box, &spring.box, sizeof spring.box) == 0 ? i : place;
    }
    springs[place] = spring;
    desc.springs = springs;
    desc.spring_count += place == desc.spring_count;
    karst_result result = karst_world_simulate(world, &desc);
    free(springs);
    return result;
}

static karst_result check_simulated(const kg_land *land) {
    return land->recipe.settings.is_simulated
               ? KARST_OK
               : kg_fail(KARST_ERROR_ARGUMENT,
                         "springs need a world whose config has `simulation` on");
}

static karst_result add_spring(kg_land *land, gd_aabb box, int64_t material, double rate) {
    KG_TRY(check_simulated(land));
    karst_material liquid = KARST_AIR;
    karst_material_desc desc = karst_material_defaults();
    KG_TRY(kg_material_of(land, material, &liquid));
    KG_TRY(karst_world_get_material(land->world, liquid, &desc));
    if (!(desc.flags & KARST_MATERIAL_LIQUID)) {
        return kg_fail(KARST_ERROR_ARGUMENT, "a spring needs a liquid, and \"%s\" is none",
                       desc.name);
    }
    double levels = fmin(ceil(fabs(rate) * KARST_LIQUID_FULL / KG_TICK_RATE), KARST_LIQUID_FULL);
    karst_spring spring = {.box = voxels_in(&land->stage.space, box),
                           .rate = (int32_t)copysign(levels, rate)};
    memcpy(spring.liquid, desc.name, sizeof spring.liquid);
    return put_spring(land->world, spring);
}

bool kg_world_add_spring(kg_world *self, gd_aabb box, int64_t material, double rate) {
    kg_land *land = kg_own_land_of(self);
    return land && KG_CHECK(add_spring(land, box, material, rate));
}

static karst_result clear_springs(kg_land *land) {
    KG_TRY(check_simulated(land));
    karst_sim_desc desc = karst_sim_defaults();
    KG_TRY(karst_world_get_simulation(land->world, &desc));
    desc.spring_count = 0;
    return karst_world_simulate(land->world, &desc);
}

bool kg_world_clear_springs(kg_world *self) {
    kg_land *land = kg_own_land_of(self);
    return land && KG_CHECK(clear_springs(land));
}
