// The kinds of value that arguments take.
#include "common/arguments.h"

#include <karst/format.h>
#include <karst/world.h>

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool same_word(const char *a, const char *b) {
    while (*a != '\0' && tolower((unsigned char)*a) == tolower((unsigned char)*b)) {
        a++;
        b++;
    }
    return *a == '\0' && *b == '\0';
}

bool parse_digits(const char *text, size_t length, uint64_t *value) {
    if (length == 0 || strspn(text, "0123456789") != length) {
        return false;
    }
    *value = strtoull(text, NULL, 10);
    return true;
}

static status malformed(const argument *self, const char *text, const char *expected) {
    return WRONG_USAGE("%s needs %s, not '%s'", self->name, expected, text);
}

static status parse_text(const argument *self, const char *text) {
    *(const char **)self->target = text;
    return STATUS_OK;
}

static status parse_flag(const argument *self, const char *text) {
    (void)text;
    *(bool *)self->target = true;
    return STATUS_OK;
}

static status read_number(const argument *self, const char *text, double *value) {
    char *end;
    *value = strtod(text, &end); // The programs keep the C locale.
    if (*end == ',') {
        return malformed(self, text, "a decimal point in place of the decimal comma");
    }
    if (end == text || *end != '\0' || !(fabs(*value) <= FLT_MAX)) {
        return malformed(self, text, "a number");
    }
    return STATUS_OK;
}

static status parse_number(const argument *self, const char *text) {
    double value;
    STEP(read_number(self, text, &value));
    *(float *)self->target = (float)value;
    return STATUS_OK;
}

static status parse_length(const argument *self, const char *text) {
    double *value = self->target;
    STEP(read_number(self, text, value));
    return *value >= 1e-12 && *value <= 1e12
               ? STATUS_OK
               : FAILED("%s must be above 0, from 1e-12 to 1e12, not %s", self->name, text);
}

static status parse_count(const argument *self, const char *text) {
    uint64_t value;
    if (!parse_digits(text, strlen(text), &value) || value < self->least || value > self->most) {
        return WRONG_USAGE("%s needs a whole number from %u to %u, not '%s'", self->name,
                           self->least, self->most, text);
    }
    *(uint32_t *)self->target = (uint32_t)value;
    return STATUS_OK;
}

static status parse_choice(const argument *self, const char *text) {
    char list[256] = "one of";
    for (uint32_t i = 0; self->choices[i]; i++) {
        if (same_word(text, self->choices[i])) {
            *(uint32_t *)self->target = i;
            return STATUS_OK;
        }
        size_t used = strlen(list);
        (void)snprintf(list + used, sizeof list - used, "%s '%s'", i == 0 ? "" : ",",
                       self->choices[i]);
    }
    return malformed(self, text, list);
}

static status parse_size(const argument *self, const char *text) {
    size_t split = strcspn(text, "xX");
    uint64_t width, height;
    if (text[split] == '\0' || !parse_digits(text, split, &width) ||
        !parse_digits(text + split + 1, strlen(text + split + 1), &height)) {
        return malformed(self, text, "a size in pixels such as 1280x720");
    }
    if (width > UINT32_MAX || height > UINT32_MAX) {
        return FAILED("%s %s is far past the limit of an image's size", self->name, text);
    }
    *(image_size *)self->target = (image_size){(uint32_t)width, (uint32_t)height};
    return STATUS_OK;
}

// Reads coordinates, one more than there are `separators` to stand between them.
static status parse_coordinates(const argument *self, const char *text, const char *separators,
                                karst_fixed *values) {
    const karst_fixed limit = (karst_fixed)KARST_COORDINATE_LIMIT * KARST_FIXED_ONE;
    const char *next = text;
    for (size_t i = 0; i <= strlen(separators); i++) {
        next += strspn(next, " ");
        size_t length = strcspn(next, ",: ");
        karst_result result = karst_parse_fixed(next, length, &values[i]);
        next += length + strspn(next + length, " ");
        if (*next == ',' && separators[i] != ',') {
            return WRONG_USAGE("%s %s has too many numbers for %s; if one has a decimal comma, "
                               "write a point",
                               self->name, text, self->value_name);
        }
        if (result == KARST_ERROR_FORMAT || *next++ != separators[i]) {
            return malformed(self, text, self->value_name);
        }
        if (result != KARST_OK || llabs(values[i]) > limit) {
            return FAILED("%s %s is past the coordinate limit of ±%d voxels", self->name, text,
                          KARST_COORDINATE_LIMIT);
        }
    }
    return STATUS_OK;
}

static status parse_point(const argument *self, const char *text) {
    karst_fixed values[3] = {0};
    STEP(parse_coordinates(self, text, ",,", values));
    *(karst_point *)self->target = (karst_point){values[0], values[1], values[2]};
    return STATUS_OK;
}

static status fail_empty(const argument *self, const char *text, int axis) {
    return FAILED("%s %s is empty: its second %c must be greater than its first", self->name, text,
                  'x' + axis);
}

static status parse_real_region(const argument *self, const char *text) {
    karst_fixed rounded[6];
    STEP(parse_coordinates(self, text, ",,:,,", rounded));
    karst_field_region *region = self->target;
    const char *next = text;
    for (int i = 0; i < 6; i++) {
        char *end;
        (i < 3 ? region->min : region->max)[i % 3] = strtod(next, &end);
        next = end + strspn(end, " ,:");
        if (i >= 3 && region->min[i % 3] >= region->max[i % 3]) {
            return fail_empty(self, text, i % 3);
        }
    }
    return STATUS_OK;
}

static status parse_region(const argument *self, const char *text) {
    karst_fixed values[6] = {0};
    STEP(parse_coordinates(self, text, ",,:,,", values));
    int32_t voxels[6];
    for (size_t i = 0; i < 6; i++) {
        if (values[i] % KARST_FIXED_ONE != 0) {
            return malformed(self, text, "whole numbers of voxels");
        }
        voxels[i] = (int32_t)(values[i] / KARST_FIXED_ONE);
    }
    for (int axis = 0; axis < 3; axis++) {
        if (voxels[axis] >= voxels[axis + 3]) {
            return fail_empty(self, text, axis);
        }
    }
    *(karst_box *)self->target =
        (karst_box){{voxels[0], voxels[1], voxels[2]}, {voxels[3], voxels[4], voxels[5]}};
    return STATUS_OK;
}

argument operand(const char *name, const char **target, const char *help) {
    return required(text_option(name, NULL, target, help));
}

argument flag_option(const char *name, bool *target, const char *help) {
    return (argument){name, NULL, help, parse_flag, .target = target};
}

argument text_option(const char *name, const char *value_name, const char **target,
                     const char *help) {
    return (argument){name, value_name, help, parse_text, .target = (void *)target};
}

argument number_option(const char *name, const char *value_name, float *target, const char *help) {
    return (argument){name, value_name, help, parse_number, .target = target};
}

argument point_option(const char *name, karst_point *target, const char *help) {
    return (argument){name, "X,Y,Z", help, parse_point, .target = target};
}

argument two_points_option(const char *name, karst_point targets[2], const char *help) {
    return (argument){name,        "X,Y,Z X,Y,Z", help,
                      parse_point, &targets[0],   .second_target = &targets[1]};
}

argument region_option(const char *name, karst_box *target, const char *help) {
    return (argument){name, "X0,Y0,Z0:X1,Y1,Z1", help, parse_region, .target = target};
}

argument real_region_option(const char *name, karst_field_region *target, const char *help) {
    return (argument){name, "X0,Y0,Z0:X1,Y1,Z1", help, parse_real_region, .target = target};
}

argument length_option(const char *name, double *target, const char *help) {
    return (argument){name, "SIZE", help, parse_length, .target = target};
}

argument size_option(const char *name, image_size *target, const char *help) {
    return (argument){name, "WxH", help, parse_size, .target = target};
}

argument count_option(const char *name, uint32_t *target, uint32_t least, uint32_t most,
                      const char *help) {
    const char *value_name = name[0] == '-' ? "N" : NULL;
    return (argument){name, value_name, help, parse_count, target, .least = least, .most = most};
}

argument choice_option(const char *name, const char *const *choices, uint32_t *target,
                       const char *help) {
    return (argument){name, "NAME", help, parse_choice, target, .choices = choices};
}

argument json_option(bool *target) {
    return flag_option("--json", target, "Print JSON, and nothing else, on stdout");
}

argument threads_option(uint32_t *threads) {
    return count_option("--threads", threads, 1, KARST_MAX_WORKERS + 1,
                        "Threads in all; 1 is the calling thread alone (default: every core)");
}
