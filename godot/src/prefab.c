// KarstPrefab, and stamping and copying.
#include "land.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The resource holds bytes, and decodes them when they are first needed.
struct kg_prefab_state {
    karst_prefab *decoded;
};

void kg_prefab_init(kg_prefab *self) {
    self->state = gd_allocate(1, sizeof *self->state);
}

void kg_prefab_changed(kg_prefab *self) {
    karst_prefab_release(self->state->decoded);
    self->state->decoded = NULL;
}

void kg_prefab_release(kg_prefab *self) {
    kg_prefab_changed(self);
    free(self->state);
}

static karst_result decode(kg_prefab *self) {
    if (!self) {
        return kg_fail(KARST_ERROR_ARGUMENT, "the prefab is null");
    }
    size_t size;
    const uint8_t *bytes = gd_bytes_of(&self->data, &size);
    return self->state->decoded ? KARST_OK
                                : karst_prefab_decode(bytes, size, NULL, &self->state->decoded);
}

// Takes the prefab over.
static kg_prefab *wrap(karst_prefab *prefab) {
    const void *bytes;
    size_t size;
    if (!KG_CHECK(karst_prefab_bytes(prefab, &bytes, &size))) {
        karst_prefab_release(prefab);
        return NULL;
    }
    kg_prefab *made = gd_new(&kg_prefab_class);
    memcpy(gd_resize_bytes(&made->data, size), bytes, size);
    made->state->decoded = prefab;
    return made;
}

kg_prefab *kg_prefab_load_vox(gd_string path, int64_t frame) {
    char *name = gd_text_of(path);
    karst_prefab *prefab = NULL;
    if (gd_file_access_file_exists(name)) {
        gd_packed file = gd_file_access_get_file_as_bytes(name);
        size_t size;
        const uint8_t *bytes = gd_bytes_of(&file, &size);
        karst_vox_desc desc = karst_vox_defaults();
        desc.frame = (uint32_t)MAX(0, MIN(frame, UINT32_MAX));
        (void)KG_CHECK(karst_vox_parse(bytes, size, name, &desc, &prefab, NULL));
        gd_destroy(GD_TYPE(PACKED_BYTE_ARRAY), &file);
    } else {
        GD_ERROR("there is no file %s", name);
    }
    free(name);
    return prefab ? wrap(prefab) : NULL;
}

gd_aabb kg_prefab_get_bounds(kg_prefab *self) {
    return KG_CHECK(decode(self)) ? kg_aabb_of(karst_prefab_bounds(self->state->decoded))
                                  : (gd_aabb){0};
}

// A rotation's matrix, followed by a quarter turn about an axis.
static gd_basis turned(gd_basis basis, karst_axis axis) {
    gd_vector3 *first = &basis.rows[(axis + 1) % 3], *second = &basis.rows[(axis + 2) % 3];
    gd_vector3 was = *first;
    *first = (gd_vector3){-second->x, -second->y, -second->z};
    *second = was;
    return basis;
}

static karst_rotation nearest_rotation(gd_basis wanted) {
    karst_rotation nearest = 0;
    float best = -INFINITY;
    for (int turns = 0; turns < 4 * 4 * 4; turns++) {
        karst_rotation rotation = 0;
        gd_basis basis = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
        for (karst_axis axis = KARST_AXIS_X; axis <= KARST_AXIS_Z; axis++) {
            for (int i = 0; i < (turns >> 2 * axis & 3); i++) {
                rotation = karst_turn(rotation, axis, 1);
                basis = turned(basis, axis);
            }
        }
        float likeness = 0;
        for (int i = 0; i < 3; i++) {
            likeness += kg_dot(basis.rows[i], wanted.rows[i]);
        }
        nearest = likeness > best ? rotation : nearest;
        best = MAX(best, likeness);
    }
    return nearest;
}

kg_report *kg_world_stamp(kg_world *self, kg_prefab *prefab, gd_vector3 position, gd_basis rotation,
                          bool keeps_air) {
    kg_land *land = kg_own_land_of(self);
    if (!land) {
        return kg_refusal_without_land();
    }
    karst_result result = decode(prefab);
    if (result == KARST_OK) {
        karst_placement placement = {kg_to_voxel(&land->stage.space, position),
                                     nearest_rotation(rotation), keeps_air};
        karst_op op = karst_stamp_prefab(prefab->state->decoded, placement);
        op.load_first = true;
        result = karst_world_apply(land->world, &op, land->report);
    }
    return kg_conclude(land, result);
}

kg_prefab *kg_world_copy(kg_world *self, karst_int3 first, karst_int3 size) {
    kg_land *land = kg_land_of(self);
    karst_box box;
    size_t volume;
    karst_prefab *prefab;
    if (land && KG_CHECK(kg_box_of(first, size, &box, &volume)) &&
        KG_CHECK(kg_holds_add(&land->holds, box)) &&
        KG_CHECK(karst_world_copy(land->world, box, first, &prefab))) {
        return wrap(prefab);
    }
    return NULL;
}
