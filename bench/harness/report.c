// Rows, notes and failures. A table is printed as it grows. JSON is held back until the end, so
// that a run that fails a check reports no figure.
#include "harness/report.h"

#include "base/heap.h"
#include "base/thread.h"
#include "harness/bench.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct row {
    const char *group, *topic;
    char name[128], unit[32];
    double value;
    bench_target target;
} row;

static struct {
    bool json;
    const char *group, *topic;
    karst_heap heap;
    ARRAY(row) rows;
} report;

static void print_note(const char *label, const char *format, va_list arguments) {
    (void)fprintf(stderr, "%s/%s: %s", report.group, report.topic, label);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
}

void bench_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_note("", format, arguments);
    va_end(arguments);
}

void bench_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_note("check failed: ", format, arguments);
    va_end(arguments);
    (void)fflush(stdout);
    _Exit(EXIT_FAILURE); // The topic's threads may still be running.
}

// One of three words: for a target that is met, that is missed, and that cannot be judged.
static const char *verdict(const row *entry, const char *met, const char *missed,
                           const char *open) {
    bench_target target = entry->target;
    if (target.kind == BENCH_NO_TARGET || target.for_other_hardware || !isfinite(entry->value)) {
        return open;
    }
    bool at_least = target.kind == BENCH_AT_LEAST;
    return (at_least ? entry->value >= target.value : entry->value <= target.value) ? met : missed;
}

static const char *bound_name(bench_target target) {
    return target.kind == BENCH_AT_LEAST ? "at least" : "at most";
}

static void print_table_row(const row *entry) {
    printf("  %-56s ", entry->name);
    if (isfinite(entry->value)) {
        printf(fabs(entry->value) < 1000 ? "%10.4g" : "%10.0f", entry->value);
    } else {
        printf("%10s", "-");
    }
    if (entry->target.kind == BENCH_NO_TARGET) {
        printf(" %s\n", entry->unit);
    } else {
        printf(" %-10s %s %g: %s\n", entry->unit, bound_name(entry->target), entry->target.value,
               verdict(entry, "met", "MISSED", "cannot tell here"));
    }
    (void)fflush(stdout);
}

static void print_json_text(const char *key, const char *text) {
    printf("\"%s\": \"", key);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        printf(*c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    }
    printf("\", ");
}

static void print_json_number(const char *key, double value) {
    if (isfinite(value)) {
        printf("\"%s\": %.10g, ", key, value);
    } else {
        printf("\"%s\": null, ", key);
    }
}

static void print_json_row(const row *entry) {
    bool has_target = entry->target.kind != BENCH_NO_TARGET;
    print_json_text("group", entry->group);
    print_json_text("topic", entry->topic);
    print_json_text("name", entry->name);
    print_json_number("value", entry->value);
    print_json_text("unit", entry->unit);
    print_json_number("target", has_target ? entry->target.value : NAN);
    if (has_target) {
        print_json_text("bound", bound_name(entry->target));
    }
    printf("\"met\": %s", verdict(entry, "true", "false", "null"));
}

void bench_row(const char *name, double value, const char *unit, bench_target target) {
    row entry = {report.group, report.topic, .value = value, .target = target};
    (void)snprintf(entry.name, sizeof entry.name, "%s", name);
    (void)snprintf(entry.unit, sizeof entry.unit, "%s", unit);
    if (!report.json) {
        print_table_row(&entry);
        return;
    }
    BENCH_OK(ARRAY_RESERVE(&report.heap, &report.rows, report.rows.count + 1));
    report.rows.items[report.rows.count++] = entry;
}

void bench_absent_peer(const char *name, bench_target target) {
    char whole[128];
    (void)snprintf(whole, sizeof whole, "%s (peer absent)", name);
    bench_row(whole, NAN, "x", target);
}

void bench_report_begin(bool json) {
    report.json = json;
    karst_heap_init(&report.heap, NULL);
}

void bench_report_topic(const char *group, const char *topic) {
    report.group = group;
    report.topic = topic;
    (void)fprintf(report.json ? stderr : stdout, "%s/%s\n", group, topic);
    (void)fflush(stdout);
}

// Only Linux tells its name.
static void print_json_processor(void) {
    char line[256], name[128] = "";
    FILE *file = fopen("/proc/cpuinfo", "r");
    while (file && !name[0] && fgets(line, sizeof line, file)) {
        (void)sscanf(line, "model name : %127[^\n]", name);
    }
    if (file) {
        (void)fclose(file);
    }
    print_json_text("processor", name);
    print_json_number("cores", karst_core_count());
}

void bench_report_end(void) {
    if (report.json) {
        printf("{");
        print_json_text("version", karst_version());
        print_json_processor();
        print_json_text("simd", karst_simd_name());
        printf("\"rows\": [");
        for (size_t i = 0; i < report.rows.count; i++) {
            printf("%s\n  {", i == 0 ? "" : ",");
            print_json_row(&report.rows.items[i]);
            printf("}");
        }
        printf("\n]}\n");
    }
    ARRAY_RELEASE(&report.heap, &report.rows);
}
