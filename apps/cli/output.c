// The report of an op, as JSON and in words.
#include "cli/output.h"

#include "common/edits.h"
#include "common/places.h"

#include <stdio.h>

// A report's counts by material.
static const struct {
    const char *key, *words;
    uint64_t (*count)(const karst_report *report, karst_material material);
} tallies[] = {
    {"removed", "removed", karst_report_removed},
    {"added", "added", karst_report_added},
    {"too_hard", "too hard:", karst_report_too_hard},
};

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
