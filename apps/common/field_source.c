// A field file as the SOURCE of a command.
#include "common/field_source.h"

#include <math.h>

// In the field's units.
#define TOO_SMALL 4.5         // Such a field cannot be meant to have voxels as its units.
#define TOO_SMALL_TO_SHOW 128 // Where nothing is measured in voxels, more are enlarged.
#define MERE_POINT 1e-7
#define CHECKED_REACH 256

status field_file_read(field_file *file, const char *path) {
    STEP(check(karst_field_load(path, NULL, &file->field)));
    STEP(check(karst_field_extent(file->field, &file->extent)));
    file->longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        file->longest = fmax(file->longest, file->extent.max[axis] - file->extent.min[axis]);
    }
    file->longest = file->longest < MERE_POINT ? 0 : file->longest;
    return STATUS_OK;
}

void field_file_check(const field_file *file, const char *path, karst_field_region region) {
    for (int axis = 0; axis < 3; axis++) {
        if (!isfinite(region.max[axis] - region.min[axis])) {
            region.min[axis] = -CHECKED_REACH;
            region.max[axis] = CHECKED_REACH;
        }
    }
    if (karst_field_check(file->field, &region) != KARST_OK) {
        note("%s: %s", path, karst_last_error());
    }
}

double cell_for(double length) {
    int exponent;
    double fraction = frexp(length, &exponent);
    return ldexp(1, exponent - 8 - (fraction == 0.5));
}

// Replaces a field with one whose unit is the cell.
static status measure_in_cells(karst_field **field, double cell) {
    karst_field_builder *builder;
    STEP(check(karst_field_builder_create(NULL, &builder)));
    karst_term whole = karst_field_include(builder, *field);
    karst_field_release(*field);
    whole = karst_field_call(builder, "scale", &whole, 1, (const double[]){1 / cell}, 1);
    status outcome = check(karst_field_compile(builder, whole, field));
    karst_field_builder_destroy(builder);
    return outcome;
}

status describe_field(source *opened, const source_options *options) {
    field_file file = {0};
    status outcome = field_file_read(&file, options->name);
    opened->field = file.field;
    STEP(outcome);
    field_file_check(&file, options->name, file.extent);
    if (file.longest == 0) {
        note("%s has no surface: it is nowhere below 0, so all is air", options->name);
    }
    opened->field_has_end = isfinite(file.longest);
    opened->cell = options->cell > 0 ? options->cell : 1;
    double least = options->is_only_shown ? TOO_SMALL_TO_SHOW : TOO_SMALL;
    if (options->cell == 0 && file.longest > 0 && file.longest < least) {
        opened->cell = cell_for(file.longest);
        note("%s is only about %.3g across, so a voxel is %.10g of its units; --cell changes that",
             options->name, file.longest, opened->cell);
    }
    if (opened->cell != 1) {
        STEP(measure_in_cells(&opened->field, opened->cell));
    }
    opened->desc.generator = &karst_field_generator;
    opened->desc.parameters = karst_field_bytes(opened->field, &opened->desc.parameter_bytes);
    return STATUS_OK;
}
