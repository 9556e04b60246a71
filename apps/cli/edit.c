// karst edit: applies a script, and reports each op.
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/series.h"
#include "common/edits.h"
#include "common/source.h"

#include <stdio.h>
#include <string.h>

typedef struct edit_run {
    source_options options;
    const char *path;
    bool json, dry_run;
    source opened;
    edits list;
} edit_run;

static status apply_op(void *context, size_t index, karst_report *report) {
    edit_run *run = context;
    return edits_apply(&run->list, index, run->opened.world, report);
}

static void print_op(void *context, size_t index, const karst_report *report) {
    const edit_run *run = context;
    uint32_t line = karst_script_line(run->list.script, index);
    uint32_t ticks = karst_script_ticks(run->list.script, index);
    if (run->json) {
        cJSON *object = cJSON_CreateObject();
        json_add_report(object, run->opened.world, report);
        json_add_count(object, "line", line);
        if (ticks != 0) {
            json_add_count(object, "ticks", ticks);
        }
        json_print(object);
    } else if (ticks != 0) {
        printf("line %u: %u tick%s ", line, ticks, ticks == 1 ? "" : "s");
        print_report(run->opened.world, report);
    } else if (karst_report_sequence(report) == 0) {
        printf("line %u: the tool met nothing within its reach\n", line);
    } else {
        printf("line %u: ", line);
        print_report(run->opened.world, report);
    }
}

static status apply_and_print(edit_run *run) {
    STEP(edits_load(&run->list, run->path));
    STEP(source_open(&run->opened, &run->options));
    STEP(edits_check(&run->list, run->opened.world));
    size_t count = karst_script_count(run->list.script);
    if (count == 0) {
        note("%s has no ops", run->list.name);
    }
    if (is_world_file(run->options.name) && !run->dry_run) {
        if (run->options.edits) {
            note("with --edits all happens in memory, and %s stays as it is", run->options.name);
        } else {
            STEP(source_reopen_to_write(&run->opened, &run->options));
        }
    }
    const series ops = {"editing", count, apply_op, print_op, run};
    return series_run(&ops, run->opened.world);
}

static status run_edit(const usage *about, int argc, char **argv) {
    edit_run run = {0};
    const argument arguments[] = {
        source_operand(&run.options),
        operand("SCRIPT", &run.path, "The ops, one a line; - reads stdin"),
        flag_option("--dry-run", &run.dry_run, "Give the same report, and change no file"),
        edits_option(&run.options),
        materials_option(&run.options),
        cell_option(&run.options),
        smooth_option(&run.options),
        json_option(&run.json),
        threads_option(&run.options.threads),
    };
    STEP(parse_arguments(about, arguments, LENGTH_OF(arguments), argc, argv));
    if (run.options.edits && strcmp(run.options.edits, "-") == 0 && strcmp(run.path, "-") == 0) {
        return WRONG_USAGE("SCRIPT and --edits cannot both read the standard input");
    }

    status outcome = apply_and_print(&run);
    edits_release(&run.list);
    source_close(&run.opened);
    return outcome;
}

const command edit_command = {
    {
        .name = "karst edit",
        .summary = "Apply an edit script, and report what each op removed and added",
        .details = SOURCE_DETAILS
        "\n"
        "A world file is changed in place, and an op is printed once it would survive a crash.\n\n"
        "A line is MODE SHAPE NUMBERS... [MATERIAL] [power N], and # starts a comment.\n"
        "The modes are carve, fill, paint and replace; all but carve take a material.\n"
        "  sphere   X Y Z  RADIUS\n"
        "  box      X0 Y0 Z0  X1 Y1 Z1\n"
        "  capsule  X0 Y0 Z0  X1 Y1 Z1  RADIUS\n"
        "  tool     X Y Z  DX DY DZ  REACH RADIUS DEPTH\n"
        "A line `explode X Y Z ENERGY` sets off a charge; 500 clears a radius of 10 in rock.\n"
        "A line `tick N` lets what the edits have left without support fall for N ticks.",
        .example = "echo 'carve sphere 0.5 0.5 0.5 10' | karst edit solid -",
    },
    run_edit,
};
