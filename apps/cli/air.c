// karst air: the rooms of a region, and what passes between two points.
#include "cli/commands.h"
#include "common/places.h"
#include "common/printing.h"
#include "common/source.h"

#include <karst/air.h>

#include <stdio.h>

typedef struct survey {
    source opened;
    karst_box region;
    karst_point between[2];
    bool has_between, json;
    karst_air *air;
    karst_air_census census;
    karst_room rooms[2];
    karst_fixed aperture;
} survey;

static bool are_connected(const survey *run) {
    return run->rooms[0].id != 0 && run->rooms[0].id == run->rooms[1].id;
}

static void print_json(const survey *run) {
    cJSON *object = cJSON_CreateObject();
    json_add_box(object, "region", run->region);
    json_add_count(object, "air", run->census.volume);
    json_add_count(object, "components", run->census.rooms);
    json_add_count(object, "largest", run->census.largest);
    if (run->has_between) {
        cJSON_AddBoolToObject(object, "connected", are_connected(run));
        cJSON_AddNumberToObject(object, "aperture", (double)run->aperture / KARST_FIXED_ONE);
        cJSON *rooms = cJSON_AddArrayToObject(object, "rooms");
        for (size_t i = 0; i < 2; i++) {
            cJSON *room = cJSON_CreateObject();
            json_add_count(room, "volume", run->rooms[i].volume);
            cJSON_AddBoolToObject(room, "sealed",
                                  run->rooms[i].enclosure == KARST_ENCLOSURE_SEALED);
            cJSON_AddItemToArray(rooms, room);
        }
    }
    json_print(object);
}

static void print_text(const survey *run) {
    const karst_air_census *census = &run->census;
    printf("air         %s voxels\n", grouped(census->volume).text);
    printf("components  %s\n", grouped(census->rooms).text);
    printf("largest     %s voxels, %.2f%% of the air\n", grouped(census->largest).text,
           census->volume != 0 ? 100 * (double)census->largest / (double)census->volume : 0);
    if (run->has_between) {
        printf("connected   %s\n", are_connected(run) ? "yes" : "no");
        printf("aperture    %.2f\n", (double)run->aperture / KARST_FIXED_ONE);
    }
}

static status measure_between(survey *run) {
    const karst_int3 voxels[2] = {karst_voxel_of(run->between[0]), karst_voxel_of(run->between[1])};
    for (size_t i = 0; i < 2; i++) {
        run->rooms[i].size = sizeof run->rooms[i];
        STEP(check(karst_air_room(run->air, voxels[i], &run->rooms[i])));
        if (run->rooms[i].enclosure == KARST_ENCLOSURE_NO_AIR) {
            note("the voxel %d,%d,%d %s", voxels[i].x, voxels[i].y, voxels[i].z,
                 holds(run->region, voxels[i]) ? "is not air" : "lies outside the region");
        }
    }
    return check(karst_air_aperture(run->air, voxels[0], voxels[1], &run->aperture));
}

static status take_survey(survey *run, const source_options *options) {
    STEP(source_open(&run->opened, options));
    STEP(source_region(&run->opened, &run->region));
    karst_progress progress = progress_bar("loading");
    STEP(check(karst_world_load(run->opened.world, run->region, &progress)));
    if (has_voxels(run->region)) {
        run->census.size = sizeof run->census;
        STEP(check(karst_air_create(run->opened.world, &run->region, &run->air)));
        STEP(check(karst_air_count(run->air, &run->census)));
        STEP(run->has_between ? measure_between(run) : STATUS_OK);
    }
    (run->json ? print_json : print_text)(run);
    return STATUS_OK;
}

static status run_air(const usage *about, int argc, char **argv) {
    source_options options = {0};
    survey run = {0};
    const argument arguments[] = {
        source_operand(&options),
        region_option("--region", &run.region, "The half-open box (default: all there is)"),
        noticing(&run.has_between,
                 two_points_option("--between", run.between, "Two points to find a way between")),
        edits_option(&options),
        materials_option(&options),
        cell_option(&options),
        json_option(&run.json),
        threads_option(&options.threads),
    };
    STEP(parse_arguments(about, arguments, LENGTH_OF(arguments), argc, argv));
    status outcome = take_survey(&run, &options);
    karst_air_destroy(run.air);
    source_close(&run.opened);
    return outcome;
}

const command air_command = {
    {
        .name = "karst air",
        .summary = "Count a region's connected air, and find what passes between two points",
        .details = SOURCE_DETAILS,
        .example = "karst air level:1 --between 640,256,640 680,256,600",
    },
    run_air,
};
