// KarstWorld's conversions and queries.
#include "land.h"

#include <stdlib.h>

karst_int3 kg_world_world_to_voxel(kg_world *self, gd_vector3 position) {
    kg_space space = kg_space_now(self);
    return kg_to_voxel(&space, position);
}

gd_vector3 kg_world_voxel_to_world(kg_world *self, karst_int3 voxel) {
    kg_space space = kg_space_now(self);
    return kg_from_point(&space, karst_voxel_centre(voxel.x, voxel.y, voxel.z));
}

gd_transform kg_world_get_voxel_transform(kg_world *self) {
    return kg_space_now(self).to_global;
}

int64_t kg_world_find_material(kg_world *self, gd_string name) {
    kg_land *land = kg_land_of(self);
    char *text = gd_text_of(name);
    karst_material material;
    bool is_found = land && karst_world_find_material(land->world, text, &material) == KARST_OK;
    free(text);
    return is_found ? material : -1;
}

gd_packed kg_world_get_material_names(kg_world *self) {
    kg_land *land = kg_land_of(self);
    gd_packed names = {0};
    for (uint32_t id = 0; land && id < karst_world_material_count(land->world); id++) {
        karst_material_desc desc = karst_material_defaults();
        (void)karst_world_get_material(land->world, (karst_material)id, &desc);
        gd_packed_string_array_append(&names, desc.name);
    }
    return names;
}

static karst_result read_voxels(kg_land *land, karst_int3 first, karst_int3 size, gd_packed *ids) {
    karst_box box = {0};
    size_t volume = 0;
    KG_TRY(kg_box_of(first, size, &box, &volume));
    KG_TRY(kg_holds_add(&land->holds, box));
    karst_material *voxels = gd_allocate(volume, sizeof *voxels);
    karst_result result = karst_world_read(land->world, box, voxels);
    int32_t *written = gd_resize_ints(ids, result == KARST_OK ? volume : 0);
    for (size_t i = 0; written && i < volume; i++) {
        written[i] = voxels[i];
    }
    free(voxels);
    return result;
}

gd_packed kg_world_get_voxels(kg_world *self, karst_int3 first, karst_int3 size) {
    kg_land *land = kg_land_of(self);
    gd_packed ids = {0};
    (void)(land && KG_CHECK(read_voxels(land, first, size, &ids)));
    return ids;
}

static karst_result read_voxel(kg_land *land, karst_int3 voxel, karst_material *material) {
    karst_result result = karst_world_get(land->world, voxel, material);
    if (result != KARST_ERROR_NOT_LOADED) {
        return result;
    }
    KG_TRY(kg_holds_add(&land->holds, kg_box_around(voxel, 0)));
    return karst_world_get(land->world, voxel, material);
}

int64_t kg_world_get_voxel(kg_world *self, karst_int3 voxel) {
    kg_land *land = kg_land_of(self);
    karst_material material = KARST_AIR;
    return land && KG_CHECK(read_voxel(land, voxel, &material)) ? material : -1;
}

gd_dictionary kg_world_raycast(kg_world *self, gd_vector3 origin, gd_vector3 direction,
                               double reach, bool hits_liquids) {
    kg_land *land = kg_land_of(self);
    gd_dictionary found = gd_new_dictionary();
    if (!land) {
        return found;
    }
    const kg_space *space = &land->stage.space;
    karst_ray ray = {kg_to_point(space, origin), kg_to_direction(space, direction),
                     MIN(kg_to_length(space, reach), KARST_VOXELS(KARST_MAX_REACH))};
    karst_hit hit;
    karst_result result =
        (hits_liquids ? karst_world_cast : karst_world_aim)(land->world, &ray, &hit);
    if (!KG_CHECK(result) || hit.outcome != KARST_RAY_HIT) {
        return found;
    }
    karst_int3 v = hit.voxel, n = karst_face_normal(hit.face),
               before = {v.x + n.x, v.y + n.y, v.z + n.z};
    double distance = kg_from_length(space, hit.distance);
    gd_put(&found, "voxel", GD_VECTOR3I(v));
    gd_put(&found, "before", GD_VECTOR3I(before));
    gd_put(&found, "material", GD_INT(hit.material));
    gd_put(&found, "position",
           GD_VECTOR3(kg_along(origin, direction, distance / kg_length(direction))));
    gd_put(&found, "normal", GD_VECTOR3(kg_from_direction(space, n)));
    gd_put(&found, "distance", GD_FLOAT(distance));
    return found;
}

int64_t kg_world_get_hash(kg_world *self) {
    kg_land *land = kg_land_of(self);
    return land ? (int64_t)karst_world_hash(land->world) : 0;
}

int64_t kg_world_get_region_hash(kg_world *self, karst_int3 first, karst_int3 size) {
    kg_land *land = kg_land_of(self);
    karst_box box = {0};
    size_t volume;
    uint64_t hash = 0;
    (void)(land && KG_CHECK(kg_box_of(first, size, &box, &volume)) &&
           KG_CHECK(kg_holds_add(&land->holds, box)) &&
           KG_CHECK(karst_world_hash_region(land->world, box, &hash)));
    return (int64_t)hash;
}
