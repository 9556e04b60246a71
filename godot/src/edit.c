// KarstEdit as an op, and KarstWorld's edits.
#include "land.h"

#include <stdlib.h>

enum { MAX_BULK_VOXELS = 1 << 26 };

karst_result kg_material_of(const kg_land *land, int64_t id, karst_material *material) {
    uint32_t count = karst_world_material_count(land->world);
    if (id < 0 || id >= count) {
        return kg_fail(KARST_ERROR_ARGUMENT, "%lld is no material's id: this world has 0 to %u",
                       (long long)id, count - 1);
    }
    *material = (karst_material)id;
    return KARST_OK;
}

static karst_result read_field(const kg_space *space, const kg_edit *edit, karst_op *op) {
    karst_field *field;
    KG_TRY(kg_parse_field(edit->field, "the edit's field", &field));
    karst_result result =
        karst_op_set_field(op, field, op->a, kg_to_length(space, edit->field_scale));
    op->field = field;
    return result;
}

static karst_result read_shape(const kg_space *space, const kg_edit *edit, karst_op *op) {
    gd_vector3 from = edit->position,
               line = {edit->end.x - from.x, edit->end.y - from.y, edit->end.z - from.z};
    karst_point a = kg_to_point(space, from);
    karst_fixed radius = kg_to_length(space, edit->radius);
    switch (edit->shape) {
    case KG_SHAPE_SPHERE:
        *op = karst_carve_sphere(a, radius);
        return KARST_OK;
    case KG_SHAPE_BOX: {
        karst_point corners[2];
        kg_to_corners(space, from, edit->size, corners);
        *op = karst_carve_box(corners[0], corners[1]);
        return KARST_OK;
    }
    case KG_SHAPE_CAPSULE:
        *op = karst_carve_capsule(a, kg_to_point(space, edit->end), radius);
        return KARST_OK;
    case KG_SHAPE_TOOL: {
        karst_ray ray = {a, kg_to_direction(space, line), kg_to_length(space, kg_length(line))};
        *op = karst_carve_along(ray, radius, kg_to_length(space, edit->depth));
        return KARST_OK;
    }
    case KG_SHAPE_FIELD:
        op->a = a;
        return read_field(space, edit, op);
    case KG_SHAPE_BLAST:
        *op = karst_explode(a, kg_to_fixed(edit->energy));
        return KARST_OK;
    default:
        return kg_fail(KARST_ERROR_ARGUMENT, "%lld is no KarstEdit.Shape", (long long)edit->shape);
    }
}

karst_result kg_op_of(const kg_land *land, const kg_edit *edit, karst_op *op) {
    const kg_space *space = &land->stage.space;
    *op = karst_op_defaults();
    if (!edit) {
        return kg_fail(KARST_ERROR_ARGUMENT, "the edit is null");
    }
    if (edit->mode < KG_MODE_CARVE || edit->mode > KG_MODE_FLATTEN) {
        return kg_fail(KARST_ERROR_ARGUMENT, "%lld is no KarstEdit.Mode", (long long)edit->mode);
    }
    KG_TRY(read_shape(space, edit, op));
    op->mode = (karst_mode)edit->mode; // They are in the same order.
    op->load_first = edit->load_first;
    op->power = edit->power < 0 ? KARST_FULL_POWER : (uint32_t)MIN(edit->power, KARST_FULL_POWER);
    op->blend = kg_to_length(space, edit->blend);
    if (op->mode >= KARST_SMOOTHEN) {
        op->strength = kg_to_fixed(edit->strength);
    }
    if (op->mode == KARST_FLATTEN) {
        op->plane_point = kg_to_point(space, edit->plane_point);
        op->plane_normal = kg_to_direction(space, edit->plane_normal);
    }
    return kg_material_of(land, edit->material, &op->material);
}

kg_edit *kg_edit_of(const kg_land *land, const karst_op *op) {
    static const int64_t shapes[] = {[KARST_SHAPE_BOX] = KG_SHAPE_BOX,
                                     [KARST_SHAPE_CAPSULE] = KG_SHAPE_CAPSULE,
                                     [KARST_SHAPE_TOOL] = KG_SHAPE_TOOL,
                                     [KARST_SHAPE_BLAST] = KG_SHAPE_BLAST};
    const kg_space *space = &land->stage.space;
    const karst_point a = op->a, b = op->b;
    kg_edit *edit = gd_new(&kg_edit_class);
    edit->mode = op->mode;
    edit->shape = op->shape < COUNT_OF(shapes) ? shapes[op->shape] : KG_SHAPE_SPHERE;
    edit->material = op->material;
    edit->power = op->power == KARST_FULL_POWER ? -1 : (int64_t)op->power;
    edit->position = kg_from_point(space, a);
    edit->end = kg_from_point(space, b);
    if (op->shape == KARST_SHAPE_BOX) {
        edit->position =
            kg_from_point(space, (karst_point){(a.x + b.x) / 2, (a.y + b.y) / 2, (a.z + b.z) / 2});
        edit->size = (gd_vector3){(float)kg_from_length(space, llabs(b.x - a.x)),
                                  (float)kg_from_length(space, llabs(b.y - a.y)),
                                  (float)kg_from_length(space, llabs(b.z - a.z))};
    } else if (op->shape == KARST_SHAPE_TOOL) {
        gd_vector3 way = kg_from_direction(space, op->ray.direction);
        edit->position = kg_from_point(space, op->ray.origin);
        edit->end =
            kg_along(edit->position, way, kg_from_length(space, op->ray.reach) / kg_length(way));
    }
    edit->radius = kg_from_length(space, op->radius);
    edit->depth = kg_from_length(space, op->depth);
    edit->energy = (double)op->energy / KARST_FIXED_ONE;
    edit->blend = kg_from_length(space, op->blend);
    edit->strength = (double)op->strength / KARST_FIXED_ONE;
    edit->plane_point = kg_from_point(space, op->plane_point);
    gd_vector3 normal = kg_from_direction(space, op->plane_normal);
    edit->plane_normal = kg_along((gd_vector3){0}, normal, 1 / MAX(kg_length(normal), 1));
    return edit;
}

// `result` is that of making the op.
static kg_report *carry_out(kg_land *land, const karst_op *op, karst_result result) {
    if (result == KARST_OK && land->is_borrowed) {
        return kg_guest_request(land, op);
    }
    return kg_conclude(land, result == KARST_OK ? karst_world_apply(land->world, op, land->report)
                                                : result);
}

kg_report *kg_world_apply(kg_world *self, kg_edit *edit) {
    kg_land *land = kg_land_of(self);
    if (!land) {
        return kg_refusal_without_land();
    }
    karst_op op;
    kg_report *report = carry_out(land, &op, kg_op_of(land, edit, &op));
    karst_field_release((karst_field *)op.field);
    return report;
}

kg_report *kg_world_dry_run(kg_world *self, kg_edit *edit) {
    kg_land *land = kg_land_of(self);
    if (!land) {
        return kg_refusal_without_land();
    }
    karst_op op;
    karst_result result = kg_op_of(land, edit, &op);
    if (result == KARST_OK) {
        result = karst_world_dry_run(land->world, &op, land->report);
    }
    karst_field_release((karst_field *)op.field);
    return result == KARST_OK ? kg_report_of(land, land->report) : kg_conclude(land, result);
}

// The short forms ---------------------------------------------------------------------------------

static kg_report *apply_plainly(kg_world *self, kg_edit edit) {
    edit.power = -1;
    edit.load_first = true;
    return kg_world_apply(self, &edit);
}

static kg_edit sphere(int64_t mode, gd_vector3 centre, double radius, int64_t material) {
    return (kg_edit){.mode = mode, .material = material, .position = centre, .radius = radius};
}

static kg_edit cuboid(int64_t mode, gd_aabb box, int64_t material) {
    return (kg_edit){.mode = mode,
                     .shape = KG_SHAPE_BOX,
                     .material = material,
                     .position = kg_centre_of(box),
                     .size = box.size};
}

kg_report *kg_world_carve_sphere(kg_world *self, gd_vector3 centre, double radius) {
    return apply_plainly(self, sphere(KG_MODE_CARVE, centre, radius, 0));
}

kg_report *kg_world_fill_sphere(kg_world *self, gd_vector3 centre, double radius,
                                int64_t material) {
    return apply_plainly(self, sphere(KG_MODE_FILL, centre, radius, material));
}

kg_report *kg_world_paint_sphere(kg_world *self, gd_vector3 centre, double radius,
                                 int64_t material) {
    return apply_plainly(self, sphere(KG_MODE_PAINT, centre, radius, material));
}

kg_report *kg_world_carve_box(kg_world *self, gd_aabb box) {
    return apply_plainly(self, cuboid(KG_MODE_CARVE, box, 0));
}

kg_report *kg_world_fill_box(kg_world *self, gd_aabb box, int64_t material) {
    return apply_plainly(self, cuboid(KG_MODE_FILL, box, material));
}

kg_report *kg_world_carve_capsule(kg_world *self, gd_vector3 from, gd_vector3 to, double radius) {
    return apply_plainly(
        self, (kg_edit){.shape = KG_SHAPE_CAPSULE, .position = from, .end = to, .radius = radius});
}

kg_report *kg_world_explode(kg_world *self, gd_vector3 centre, double energy) {
    return apply_plainly(self,
                         (kg_edit){.shape = KG_SHAPE_BLAST, .position = centre, .energy = energy});
}

// Voxels ------------------------------------------------------------------------------------------

kg_report *kg_world_set_voxel(kg_world *self, karst_int3 voxel, int64_t material) {
    kg_land *land = kg_land_of(self);
    if (!land) {
        return kg_refusal_without_land();
    }
    karst_point low = karst_voxel_corner(voxel.x, voxel.y, voxel.z);
    karst_op op =
        karst_carve_box(low, (karst_point){low.x + KARST_FIXED_ONE, low.y + KARST_FIXED_ONE,
                                           low.z + KARST_FIXED_ONE});
    op.mode = material == KARST_AIR ? KARST_CARVE : KARST_REPLACE;
    op.load_first = true;
    return carry_out(land, &op, kg_material_of(land, material, &op.material));
}

karst_result kg_box_of(karst_int3 first, karst_int3 size, karst_box *box, size_t *volume) {
    if (MIN(size.x, MIN(size.y, size.z)) < 1 ||
        (double)size.x * size.y * size.z > MAX_BULK_VOXELS) {
        return kg_fail(KARST_ERROR_LIMIT, "a box of %d by %d by %d voxels must hold from 1 to %d",
                       size.x, size.y, size.z, MAX_BULK_VOXELS);
    }
    if (MAX(first.x, MAX(first.y, first.z)) > KARST_COORDINATE_LIMIT) {
        return kg_fail(KARST_ERROR_LIMIT, "the box starts past the limit of 2^30 voxels");
    }
    *box = (karst_box){first, {first.x + size.x, first.y + size.y, first.z + size.z}};
    *volume = (size_t)size.x * (size_t)size.y * (size_t)size.z;
    return KARST_OK;
}

static karst_result set_voxels(kg_land *land, karst_int3 first, karst_int3 size, gd_packed *ids) {
    karst_box box = {0};
    size_t volume = 0;
    KG_TRY(kg_box_of(first, size, &box, &volume));
    int64_t count = gd_packed_int32_array_size(ids);
    if ((size_t)count != volume) {
        return kg_fail(KARST_ERROR_ARGUMENT,
                       "a box of %d by %d by %d voxels needs %d materials, not %lld", size.x,
                       size.y, size.z, (int)volume, (long long)count);
    }
    const int32_t *given = gd.packed_int32_array_operator_index_const(ids, 0);
    karst_material *voxels = gd_allocate(volume, sizeof *voxels), unused;
    int32_t lowest = 0, highest = 0;
    for (size_t i = 0; i < volume; i++) {
        voxels[i] = (karst_material)given[i];
        lowest = MIN(lowest, given[i]);
        highest = MAX(highest, given[i]);
    }
    karst_result result = kg_material_of(land, lowest < 0 ? lowest : highest, &unused);
    result = result == KARST_OK ? kg_holds_add(&land->holds, box) : result;
    result =
        result == KARST_OK ? karst_world_write(land->world, box, voxels, land->report) : result;
    free(voxels);
    return result;
}

kg_report *kg_world_set_voxels(kg_world *self, karst_int3 first, karst_int3 size,
                               gd_packed materials) {
    kg_land *land = kg_own_land_of(self);
    return land ? kg_conclude(land, set_voxels(land, first, size, &materials))
                : kg_refusal_without_land();
}
