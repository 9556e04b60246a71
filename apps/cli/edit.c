// karst edit: applies a script, and reports each op.
#include "cli/commands.h"
#include "cli/output.h"
#include "common/edits.h"
#include "common/source.h"

#include <stdio.h>
#include <string.h>

typedef struct edit_run {
    source_options options;
    const char *path;
    bool json;
    source opened;
    edits list;
    karst_report *report;
} edit_run;

static bool tool_missed(const edit_run *run) {
    return karst_report_sequence(run->report) == 0;
}

static void print_op(const edit_run *run, size_t index) {
    uint32_t line = karst_script_line(run->list.script, index);
    if (run->json) {
        cJSON *object = cJSON_CreateObject();
        json_add_report(object, run->opened.world, run->report);
        json_add_count(object, "line", line);
        json_print(object);
    } else if (tool_missed(run)) {
        printf("line %u: the tool met nothing within its reach\n", line);
    } else {
        printf("line %u: ", line);
        print_report(run->opened.world, run->report);
    }
}

static status apply_and_print(edit_run *run) {
    STEP(edits_load(&run->list, run->path));
    STEP(source_open(&run->opened, &run->options));
    STEP(edits_check(&run->list, run->opened.world));
    STEP(check(karst_report_create(NULL, &run->report)));
    size_t count = karst_script_count(run->list.script);
    if (count == 0) {
        note("%s has no ops", run->list.name);
    }
    for (size_t i = 0; i < count; i++) {
        STEP(edits_apply(&run->list, i, run->opened.world, run->report));
        print_op(run, i);
        STEP(flush_output());
    }
    return STATUS_OK;
}

static status run_edit(const usage *about, int argc, char **argv) {
    edit_run run = {0};
    bool dry_run = false;
    const argument arguments[] = {
        source_operand(&run.options),
        operand("SCRIPT", &run.path, "The ops, one a line; - reads stdin"),
        flag_option("--dry-run", &dry_run, "Give the same report, and change no file"),
        edits_option(&run.options),
        materials_option(&run.options),
        json_option(&run.json),
        threads_option(&run.options.threads),
    };
    STEP(parse_arguments(about, arguments, LENGTH_OF(arguments), argc, argv));
    if (run.options.edits && strcmp(run.options.edits, "-") == 0 && strcmp(run.path, "-") == 0) {
        return WRONG_USAGE("SCRIPT and --edits cannot both read the standard input");
    }
    run.options.writable = !dry_run && !run.options.edits;

    status outcome = apply_and_print(&run);
    karst_report_destroy(run.report);
    edits_release(&run.list);
    source_close(&run.opened);
    return outcome;
}

const command edit_command = {
    {
        .name = "karst edit",
        .summary = "Apply an edit script, and report what each op removed and added",
        .details = SOURCE_DETAILS
        "\n\n"
        "A line is MODE SHAPE NUMBERS... [MATERIAL] [power N], and # starts a comment.\n"
        "The modes are carve, fill, paint and replace; all but carve take a material.\n"
        "  sphere   X Y Z  RADIUS\n"
        "  box      X0 Y0 Z0  X1 Y1 Z1\n"
        "  capsule  X0 Y0 Z0  X1 Y1 Z1  RADIUS\n"
        "  tool     X Y Z  DX DY DZ  REACH RADIUS DEPTH",
        .example = "echo 'carve sphere 0.5 0.5 0.5 10' | karst edit solid -",
    },
    run_edit,
};
