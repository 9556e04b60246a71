// karst: finds the command on the command line, and runs it.
#include "cli/commands.h"
#include "cli/output.h"
#include "common/source.h"

#include <stdio.h>
#include <string.h>

// In the order of the help.
static const command *const commands[] = {
    &info_command,    &new_command,    &edit_command,    &undo_command,    &redo_command,
    &log_command,     &replay_command, &check_command,   &compact_command, &mesh_command,
    &convert_command, &air_command,    &weather_command,
#ifdef KARST_HAS_AUDIO
    &listen_command,
#endif
#ifdef KARST_HAS_RENDER
    &render_command,
#endif
#ifdef KARST_HAS_UDP
    &serve_command,   &join_command,
#endif
};

static const char *name_of(const command *entry) {
    return entry->about.name + strlen("karst ");
}

static void print_commands(FILE *stream) {
    (void)fputs("Usage: karst COMMAND [ARGUMENT...]\n\n", stream);
    for (size_t i = 0; i < LENGTH_OF(commands); i++) {
        (void)fprintf(stream, "  %-8s %s\n", name_of(commands[i]), commands[i]->about.summary);
    }
    (void)fputs("\n" SOURCE_DETAILS "\n\n"
                "Every command takes --help, --version, --json and --threads N.\n\n"
                "Example:\n  karst render level:1 -o cave.png\n",
                stream);
}

// The place of the command's name, which options may precede. It is `argc` if there is none.
static int find_name(int argc, char **argv) {
    int at = 1;
    while (at < argc && argv[at][0] == '-') {
        at += strcmp(argv[at], "--threads") == 0 && at + 1 < argc ? 2 : 1;
    }
    return at;
}

static status run_without_command(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--version") == 0) {
            return print_version();
        }
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_commands(stdout);
            return STATUS_ANSWERED;
        }
    }
    print_commands(stderr);
    return STATUS_USAGE;
}

static status run(int argc, char **argv) {
    static char help[] = "--help";
    if (argc > 1 && strcmp(argv[1], "help") == 0) {
        argv[1] = help;
    }
    int at = find_name(argc, argv);
    if (at >= argc) {
        return run_without_command(argc, argv);
    }
    for (size_t i = 0; i < LENGTH_OF(commands); i++) {
        if (same_word(argv[at], name_of(commands[i]))) {
            memmove((void *)(argv + at), (void *)(argv + at + 1), (argc - at) * sizeof *argv);
            return commands[i]->run(&commands[i]->about, argc - 1, argv);
        }
    }
    return WRONG_USAGE("this version has no command '%s' (see karst --help)", argv[at]);
}

int main(int argc, char **argv) {
    program_start("karst");
    json_start();
    return program_finish(run(argc, argv));
}
