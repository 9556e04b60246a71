// What the commands print: JSON for scripts, and the report of an op in both forms.
#include "cli/output.h"

#include "common/edits.h"
#include "common/places.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// A report's counts by material.
static const struct {
    const char *key, *words;
    uint64_t (*count)(const karst_report *report, karst_material material);
} tallies[] = {
    {"removed", "removed", karst_report_removed},
    {"added", "added", karst_report_added},
    {"too_hard", "too hard:", karst_report_too_hard},
};

static void *allocate_bytes(size_t size) {
    return allocate(size, 1);
}

void json_start(void) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate_bytes, free});
}

void json_add_count(cJSON *object, const char *key, uint64_t count) {
    char digits[21];
    (void)snprintf(digits, sizeof digits, "%" PRIu64, count);
    cJSON_AddRawToObject(object, key, digits);
}

void json_add_hash(cJSON *object, const char *key, uint64_t hash) {
    char digits[17];
    (void)snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    cJSON_AddStringToObject(object, key, digits);
}

void json_add_box(cJSON *object, const char *key, karst_box box) {
    const int corners[2][3] = {{box.min.x, box.min.y, box.min.z},
                               {box.max.x, box.max.y, box.max.z}};
    cJSON *array = cJSON_AddArrayToObject(object, key);
    cJSON_AddItemToArray(array, cJSON_CreateIntArray(corners[0], 3));
    cJSON_AddItemToArray(array, cJSON_CreateIntArray(corners[1], 3));
}

void json_print(cJSON *object) {
    char *text = cJSON_PrintUnformatted(object);
    printf("%s\n", text);
    cJSON_free(text);
    cJSON_Delete(object);
}

void json_add_report(cJSON *object, karst_world *world, const karst_report *report) {
    size_t count;
    const karst_material *materials = karst_report_materials(report, &count);
    json_add_count(object, "seq", karst_report_sequence(report));
    for (size_t t = 0; t < LENGTH_OF(tallies); t++) {
        cJSON *tally = cJSON_AddObjectToObject(object, tallies[t].key);
        for (size_t i = 0; i < count; i++) {
            uint64_t voxels = tallies[t].count(report, materials[i]);
            if (voxels != 0) {
                json_add_count(tally, describe_material(world, materials[i]).name, voxels);
            }
        }
    }
    json_add_box(object, "bounds", karst_report_bounds(report));
}

void print_report(karst_world *world, const karst_report *report) {
    size_t count;
    const karst_material *materials = karst_report_materials(report, &count);
    karst_box bounds = karst_report_bounds(report);
    if (has_voxels(bounds)) {
        printf("changed " REGION_FORMAT, REGION_ARGUMENTS(bounds));
    } else {
        printf("changed nothing");
    }
    for (size_t t = 0; t < LENGTH_OF(tallies); t++) {
        bool first = true;
        for (size_t i = 0; i < count; i++) {
            uint64_t voxels = tallies[t].count(report, materials[i]);
            if (voxels != 0) {
                printf("%s%s %s %s", first ? "; " : ",", first ? tallies[t].words : "",
                       grouped(voxels).text, describe_material(world, materials[i]).name);
                first = false;
            }
        }
    }
    printf("\n");
}

grouped_count grouped(uint64_t count) {
    char digits[21];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    grouped_count result = {{0}};
    char *next = result.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) {
            *next++ = ',';
        }
        *next++ = digits[i];
    }
    return result;
}
