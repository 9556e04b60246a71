// karst-bench: runs the topics that its arguments select.
#include "harness/report.h"

#include <stdio.h>
#include <string.h>

// The build writes TOPICS, with one TOPIC(group, name) for each karst_add_bench().
#define TOPIC(group, name) void bench_topic_##name(void);
TOPICS
#undef TOPIC

typedef struct topic {
    const char *group, *name, *path;
    void (*run)(void);
} topic;

#define TOPIC(group, name) {#group, #name, #group "/" #name, bench_topic_##name},
static const topic topics[] = {TOPICS{0}};
#undef TOPIC

enum { TOPIC_COUNT = sizeof topics / sizeof *topics - 1 };

static bool selects(const char *argument, const topic *candidate) {
    return strcmp(argument, candidate->group) == 0 || strcmp(argument, candidate->path) == 0;
}

static void print_usage(FILE *stream) {
    (void)fputs("Usage: karst-bench [GROUP | GROUP/TOPIC]... [--json]\n\n"
                "Measures the topics that are named, or all. A failed check of the output gives\n"
                "status 1; a missed target is only reported.\n\n"
                "Example: karst-bench core --json\n\nTopics:\n",
                stream);
    for (int t = 0; t < TOPIC_COUNT; t++) {
        (void)fprintf(stream, "  %s\n", topics[t].path);
    }
}

int main(int argc, char **argv) {
    bool chosen[TOPIC_COUNT + 1] = {0};
    bool all = true;
    bool json = false;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_usage(stdout);
            return 0;
        }
        if (strcmp(argv[i], "--json") == 0) {
            json = true;
            continue;
        }
        bool known = false;
        for (int t = 0; t < TOPIC_COUNT; t++) {
            known |= selects(argv[i], &topics[t]);
            chosen[t] |= selects(argv[i], &topics[t]);
        }
        if (!known) {
            (void)fprintf(stderr, "karst-bench: this version has no group or topic '%s'\n\n",
                          argv[i]);
            print_usage(stderr);
            return 2;
        }
        all = false;
    }

    bench_report_begin(json);
    for (int t = 0; t < TOPIC_COUNT; t++) {
        if (all || chosen[t]) {
            bench_report_topic(topics[t].group, topics[t].name);
            topics[t].run();
        }
    }
    bench_report_end();
    return fflush(stdout) != 0 || ferror(stdout);
}
