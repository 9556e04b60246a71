// Fitting an op around a field.
#include "base/error.h"
#include "base/options.h"
#include "edit/op.h"

#include <math.h>

// One side of the box. It has a voxel to spare, which keeps it off the field's own surface.
static karst_fixed side_at(double extent, karst_fixed origin, karst_fixed scale, int direction) {
    double voxels = floor(extent * (double)scale / KARST_FIXED_ONE) + (direction > 0 ? 2 : -1);
    return origin + (karst_fixed)voxels * KARST_FIXED_ONE;
}

static karst_point corner_at(const double extent[3], const karst_op *op, int direction) {
    return (karst_point){side_at(extent[0], op->field_origin.x, op->field_scale, direction),
                         side_at(extent[1], op->field_origin.y, op->field_scale, direction),
                         side_at(extent[2], op->field_origin.z, op->field_scale, direction)};
}

karst_result karst_op_fit_field(karst_op *op, const karst_field_region *extent) {
    // The mode may yet lack its material, so the shape is checked as a carve's.
    karst_op shape = karst_op_defaults();
    shape.shape = KARST_SHAPE_FIELD;
    shape.field_origin = op->field_origin;
    shape.field_scale = op->field_scale;
    TRY(karst_op_check_values(&shape));
    for (int axis = 0; axis < 3; axis++) {
        if (extent->min[axis] > extent->max[axis]) {
            return FAIL(KARST_ERROR_ARGUMENT, "the field is solid nowhere");
        }
        if (isinf(extent->min[axis]) || isinf(extent->max[axis])) {
            return FAIL(KARST_ERROR_LIMIT, "the field has no end along %c", "xyz"[axis]);
        }
    }
    shape.a = corner_at(extent->min, op, -1);
    shape.b = corner_at(extent->max, op, 1);
    TRY(karst_op_check_values(&shape));
    op->a = shape.a;
    op->b = shape.b;
    return KARST_OK;
}

karst_result karst_op_set_field(karst_op *op, const karst_field *field, karst_point origin,
                                karst_fixed scale) {
    REQUIRE(field);
    karst_op whole = karst_op_defaults();
    TRY(karst_options_read(&whole, sizeof whole, op, "karst_op"));
    karst_field_region extent;
    TRY(karst_field_extent(field, &extent));
    whole.shape = KARST_SHAPE_FIELD;
    whole.field = field;
    whole.field_origin = origin;
    whole.field_scale = scale;
    karst_result result = karst_op_fit_field(&whole, &extent);
    karst_options_write(op, op->size, &whole, sizeof whole);
    return result;
}
