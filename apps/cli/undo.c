// karst undo and karst redo: take the newest strokes of a world file back, or put them back.
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/series.h"
#include "common/source.h"

#include <karst/history.h>

#include <inttypes.h>
#include <stdio.h>

typedef struct undo_run {
    const char *verb;
    karst_result (*step)(karst_world *world, karst_report *report);
    source_options options;
    uint32_t count;
    source opened;
    cJSON *ops; // NULL without --json.
} undo_run;

static status apply_step(void *context, size_t index, karst_report *report) {
    const undo_run *run = context;
    karst_result result = run->step(run->opened.world, report);
    if (result == KARST_ERROR_NOT_FOUND && index != 0) {
        return FAILED("%s: cannot %s %u strokes, only %zu: %s", run->options.name, run->verb,
                      run->count, index, karst_last_error());
    }
    return result == KARST_OK ? STATUS_OK : FAILED("%s: %s", run->options.name, karst_last_error());
}

static void print_step(void *context, size_t index, const karst_report *report) {
    (void)index;
    const undo_run *run = context;
    if (run->ops) {
        cJSON *object = cJSON_CreateObject();
        json_add_report(object, run->opened.world, report);
        json_add_count(object, "conflicts", karst_report_conflicts(report));
        cJSON_AddItemToArray(run->ops, object);
        return;
    }
    printf("op %" PRIu64 ", %s: ", karst_report_sequence(report), run->verb);
    print_report(run->opened.world, report);
    if (karst_report_conflicts(report) != 0) {
        printf("  left alone: %s voxels that have changed since\n",
               grouped(karst_report_conflicts(report)).text);
    }
}

// Goes through all the steps in memory first, so that asking for too many changes nothing.
static status rehearse_and_apply(undo_run *run) {
    STEP(source_open_file(&run->opened, &run->options));
    karst_progress progress = progress_bar("checking");
    for (size_t i = 0; i < run->count; i++) {
        STEP(apply_step(run, i, NULL));
        progress.report(progress.user, i + 1, run->count);
    }
    STEP(source_reopen_to_write(&run->opened, &run->options));
    const series steps = {run->verb, run->count, apply_step, print_step, run};
    return series_run(&steps, run->opened.world);
}

static status run_either(undo_run *run, const usage *about, int argc, char **argv) {
    bool json = false;
    run->count = 1;
    const argument arguments[] = {
        world_operand(&run->options),
        count_option("N", &run->count, 1, UINT32_MAX, "How many strokes (default: 1)"),
        json_option(&json),
        threads_option(&run->options.threads),
    };
    STEP(parse_arguments(about, arguments, LENGTH_OF(arguments), argc, argv));
    cJSON *object = cJSON_CreateObject();
    run->ops = json ? cJSON_AddArrayToObject(object, "ops") : NULL;
    status outcome = rehearse_and_apply(run);
    if (outcome == STATUS_OK && json) {
        json_add_hash(object, "hash", karst_world_hash(run->opened.world));
        json_print(object);
    } else {
        cJSON_Delete(object);
    }
    source_close(&run->opened);
    return outcome;
}

static status run_undo(const usage *about, int argc, char **argv) {
    undo_run run = {.verb = "undo", .step = karst_world_undo};
    return run_either(&run, about, argc, argv);
}

static status run_redo(const usage *about, int argc, char **argv) {
    undo_run run = {.verb = "redo", .step = karst_world_redo};
    return run_either(&run, about, argc, argv);
}

const command undo_command = {
    {
        .name = "karst undo",
        .summary = "Take back the newest edits of a world file",
        .details = "Each line of a script is one stroke. An undo is logged as an op of its own.",
        .example = "karst undo mine.karst 3",
    },
    run_undo,
};

const command redo_command = {
    {
        .name = "karst redo",
        .summary = "Put back what was undone since the last edit",
        .example = "karst redo mine.karst",
    },
    run_redo,
};
