// From a caller's brush to a stroke: the checks, the shape as a field, and its extent.
#include "field/stroke.h"

#include "base/error.h"

static karst_result check_lengths(const char *name, const double *values, int count, double least) {
    for (int i = 0; i < count; i++) {
        if (!(values[i] >= least && values[i] <= KARST_COORDINATE_LIMIT)) {
            return FAIL(KARST_ERROR_ARGUMENT,
                        "the brush's `%s` holds %g, and must be from %s to 2^30", name, values[i],
                        least < 0 ? "-2^30" : "0");
        }
    }
    return KARST_OK;
}

static karst_result check_shape(const karst_brush *brush) {
    TRY(check_lengths("position", brush->position, 3, -KARST_COORDINATE_LIMIT));
    switch (brush->shape) {
    case KARST_BRUSH_CAPSULE:
        TRY(check_lengths("end", brush->end, 3, -KARST_COORDINATE_LIMIT));
        return check_lengths("radius", &brush->radius, 1, 0);
    case KARST_BRUSH_SPHERE:
        return check_lengths("radius", &brush->radius, 1, 0);
    case KARST_BRUSH_BOX:
        return check_lengths("half_sizes", brush->half_sizes, 3, 0);
    case KARST_BRUSH_FIELD:
        return brush->field ? KARST_OK : FAIL(KARST_ERROR_ARGUMENT, "the brush's `field` is NULL");
    default:
        return FAIL(KARST_ERROR_ARGUMENT, "there is no brush shape %d", (int)brush->shape);
    }
}

static karst_result check_width(const char *name, float width, bool may_be_zero) {
    if ((width >= 1e-6F && width <= (float)KARST_COORDINATE_LIMIT) || (may_be_zero && width == 0)) {
        return KARST_OK;
    }
    return FAIL(KARST_ERROR_ARGUMENT, "the brush's `%s` is %g, and must be %sfrom 1e-6 to 2^30",
                name, (double)width, may_be_zero ? "0, or " : "");
}

static karst_result check_mode(const karst_brush *brush) {
    if (brush->mode == KARST_BRUSH_SPRAY) {
        return check_width("depth", brush->depth, false);
    }
    if (brush->mode != KARST_BRUSH_ADD && brush->mode != KARST_BRUSH_SUBTRACT) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no brush mode %d", (int)brush->mode);
    }
    return check_width("blend", brush->blend, true);
}

static karst_field_region around_origin(const double half_sizes[3]) {
    const double *half = half_sizes;
    return (karst_field_region){{-half[0], -half[1], -half[2]}, {half[0], half[1], half[2]}};
}

static karst_term build_capsule(karst_field_builder *builder, const karst_brush *brush,
                                karst_field_region *extent) {
    double numbers[7] = {[6] = brush->radius};
    for (int axis = 0; axis < 3; axis++) {
        numbers[3 + axis] = brush->end[axis] - brush->position[axis];
        extent->min[axis] = MIN(numbers[3 + axis], 0) - brush->radius;
        extent->max[axis] = MAX(numbers[3 + axis], 0) + brush->radius;
    }
    return karst_field_call(builder, "capsule", NULL, 0, numbers, COUNT_OF(numbers));
}

// A field may understate its distances by any amount, and would then have no range. So it is cut to
// a roomy box, which raises only such values. Inside, the box is too steep ever to be the greater.
static karst_term build_caged(karst_field_builder *builder, const karst_field *field,
                              karst_field_region *extent) {
    karst_term shape = karst_field_include(builder, field);
    if (region_is_empty(extent)) {
        *extent = (karst_field_region){{0, 0, 0}, {0, 0, 0}};
    }
    int longest = region_longest_axis(extent);
    double width = extent->max[longest] - extent->min[longest];
    if (!(width <= 2.0 * KARST_COORDINATE_LIMIT)) {
        *extent = around_origin((const double[3]){INFINITY, INFINITY, INFINITY});
        return shape;
    }
    *extent = region_grow(*extent, width / 16);
    const double *min = extent->min;
    const double *max = extent->max;
    karst_term cage = karst_field_box(builder, (max[0] - min[0]) / 2, (max[1] - min[1]) / 2,
                                      (max[2] - min[2]) / 2);
    cage = karst_field_move(builder, cage, (max[0] + min[0]) / 2, (max[1] + min[1]) / 2,
                            (max[2] + min[2]) / 2);
    const double steepness = 1e6;
    karst_term steep = karst_field_call(builder, "*", &cage, 1, &steepness, 1);
    return karst_field_intersect(builder, shape, karst_field_union(builder, cage, steep, 0), 0);
}

// Builds the shape at the origin.
static karst_term build_shape(karst_field_builder *builder, const karst_brush *brush,
                              const karst_stamped_field *stamp, karst_field_region *extent) {
    const double *half = brush->half_sizes;
    switch (brush->shape) {
    case KARST_BRUSH_SPHERE:
        *extent = around_origin((const double[3]){brush->radius, brush->radius, brush->radius});
        return karst_field_sphere(builder, brush->radius);
    case KARST_BRUSH_BOX:
        *extent = around_origin(half);
        return karst_field_box(builder, half[0], half[1], half[2]);
    case KARST_BRUSH_CAPSULE:
        return build_capsule(builder, brush, extent);
    default:
        *extent = stamp->extent;
        return build_caged(builder, brush->field, extent);
    }
}

static karst_result measure_stamp(karst_stamped_field *latest, const karst_field *field) {
    if (latest->field != field) {
        karst_field_region extent;
        TRY(karst_field_extent(field, &extent));
        karst_field_release(latest->field);
        *latest = (karst_stamped_field){karst_field_retain(field), extent};
    }
    return KARST_OK;
}

karst_result karst_stroke_make(const karst_brush *brush, const karst_allocator *allocator,
                               karst_stamped_field *latest, karst_stroke *stroke) {
    TRY(check_mode(brush));
    TRY(check_shape(brush));
    if (brush->shape == KARST_BRUSH_FIELD) {
        TRY(measure_stamp(latest, brush->field));
    }
    bool is_spray = brush->mode == KARST_BRUSH_SPRAY;
    *stroke = (karst_stroke){.mode = brush->mode,
                             .blend = is_spray ? 0 : brush->blend,
                             .depth = is_spray ? brush->depth : 0};
    karst_field_builder *builder;
    TRY(karst_field_builder_create(allocator, &builder));
    const double *at = brush->position;
    karst_term shape = build_shape(builder, brush, latest, &stroke->extent);
    karst_result result = karst_field_compile(
        builder, karst_field_move(builder, shape, at[0], at[1], at[2]), &stroke->shape);
    karst_field_builder_destroy(builder);
    for (int axis = 0; axis < 3; axis++) {
        stroke->extent.min[axis] += at[axis];
        stroke->extent.max[axis] += at[axis];
    }
    return result;
}
