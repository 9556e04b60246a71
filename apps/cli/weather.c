// karst weather: lets much rain fall on a region at once.
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/series.h"
#include "common/source.h"

#include <karst/history.h>
#include <karst/weather.h>

#include <stdio.h>

enum {
    DEFAULT_RATE = 16,
    MAX_TICKS = 1000000,
    DROPS_PER_OP = 1 << 19, // A second or two, so that there is progress and Ctrl-C is heard.
};

typedef struct weather_run {
    source_options options;
    karst_rain rain;
    const char *sediment;
    uint32_t ticks, ticks_per_op;
    bool json, dry_run;
    source opened;
    karst_erosion erosion;
} weather_run;

static status rain_for(weather_run *run, uint32_t ticks, karst_report *report) {
    return check(karst_world_rain(run->opened.world, &run->rain, ticks, &run->erosion, report));
}

static status apply_part(void *context, size_t index, karst_report *report) {
    weather_run *run = context;
    uint32_t left = run->ticks - (uint32_t)index * run->ticks_per_op;
    return rain_for(run, left < run->ticks_per_op ? left : run->ticks_per_op, report);
}

static void print_nothing(void *context, size_t index, const karst_report *report) {
    (void)context;
    (void)index;
    (void)report;
}

static void print_erosion(const weather_run *run) {
    const karst_erosion *erosion = &run->erosion;
    if (erosion->eroded == 0) {
        note("nothing was worn away: the region needs sloping ground that is open to the sky, and "
             "hard ground needs more --ticks");
    }
    if (!run->json) {
        printf("eroded %s voxels: %s deposited, %s carried away\n", grouped(erosion->eroded).text,
               grouped(erosion->deposited).text, grouped(erosion->carried).text);
        return;
    }
    cJSON *object = cJSON_CreateObject();
    json_add_count(object, "ticks", run->ticks);
    json_add_count(object, "eroded", erosion->eroded);
    json_add_count(object, "deposited", erosion->deposited);
    json_add_count(object, "carried", erosion->carried);
    json_add_hash(object, "hash", karst_world_hash(run->opened.world));
    json_print(object);
}

static status weather(weather_run *run) {
    STEP(source_open(&run->opened, &run->options));
    if (run->sediment) {
        karst_material known;
        STEP(check(karst_world_find_material(run->opened.world, run->sediment, &known)));
        (void)snprintf(run->rain.sediment, sizeof run->rain.sediment, "%s", run->sediment);
    }
    STEP(check(karst_rain_check(&run->rain)));
    if (is_world_file(run->options.name) && !run->dry_run && !run->options.edits) {
        STEP(source_reopen_to_write(&run->opened, &run->options));
    } else if (!run->dry_run) {
        note("this only reports, and changes no file");
    }
    const karst_box box = run->rain.box;
    const uint64_t drops = (uint64_t)(box.max.x - box.min.x) * (uint64_t)(box.max.z - box.min.z) *
                           run->rain.rate / 4096;
    run->ticks_per_op = (uint32_t)(DROPS_PER_OP / (drops + 1) + 1);
    const series parts = {"raining", (run->ticks - 1) / run->ticks_per_op + 1, apply_part,
                          print_nothing, run};
    karst_world_begin_stroke(run->opened.world);
    STEP(series_run(&parts, run->opened.world));
    print_erosion(run);
    return STATUS_OK;
}

static status run_weather(const usage *about, int argc, char **argv) {
    weather_run run = {.rain = karst_rain_on((karst_box){{0, 0, 0}, {0, 0, 0}})};
    run.rain.rate = DEFAULT_RATE;
    const argument arguments[] = {
        source_operand(&run.options),
        required(region_option("--region", &run.rain.box, "Where it rains; nothing else changes")),
        required(count_option("--ticks", &run.ticks, 1, MAX_TICKS, "How long; 1000 cuts gullies")),
        count_option("--rate", &run.rain.rate, 1, KARST_MAX_RAIN_RATE,
                     "Drops in a tick on every 64 x 64 columns (default: 16)"),
        count_option("--sky", &run.rain.sky, 0, KARST_MAX_RAIN_SIZE,
                     "How far above the region a roof still shelters (default: 256)"),
        text_option("--sediment", "MATERIAL", &run.sediment,
                    "What is laid down (default: what was worn away)"),
        flag_option("--dry-run", &run.dry_run, "Give the same report, and change no file"),
        edits_option(&run.options),
        materials_option(&run.options),
        smooth_option(&run.options),
        json_option(&run.json),
        threads_option(&run.options.threads),
    };
    STEP(parse_arguments(about, arguments, LENGTH_OF(arguments), argc, argv));
    status outcome = weather(&run);
    source_close(&run.opened);
    return outcome;
}

const command weather_command = {
    {
        .name = "karst weather",
        .summary = "Let rain wear gullies into a region, and lay their sediment down",
        .details =
            SOURCE_DETAILS "\n"
                           "A world file is changed in place, and one undo takes it all back.",
        .example = "karst weather hills.karst --region 0,-64,0:256,256,256 --ticks 1000",
    },
    run_weather,
};
