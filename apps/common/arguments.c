// Matching a command line against a table of arguments, and printing that table as help.
#include "common/arguments.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_COLUMN = 26 };

typedef struct parser {
    const usage *about;
    const argument *arguments;
    size_t count;
    bool *seen;
} parser;

static bool is_option(const argument *entry) {
    return entry->name[0] == '-';
}

// "-" names the standard input, and "-5" is a number.
static bool looks_like_option(const char *word) {
    return word[0] == '-' && word[1] != '\0' && !isdigit((unsigned char)word[1]);
}

// Two spaces or more set the help apart. The man pages and the completions are made from it.
static void print_entry(const argument *entry) {
    int width =
        printf("  %s%s%s", entry->alias ? entry->alias : "", entry->alias ? ", " : "", entry->name);
    if (entry->value_name) {
        width += printf(" %s", entry->value_name);
    }
    printf("%*s%s", width + 2 < HELP_COLUMN ? HELP_COLUMN - width : 2, "", entry->help);
    for (size_t i = 0; entry->choices && entry->choices[i]; i++) {
        printf("%s %s", i == 0 ? ":" : ",", entry->choices[i]);
    }
    printf("\n");
}

static status print_help(const parser *state) {
    printf("Usage: %s", state->about->name);
    for (size_t i = 0; i < state->count; i++) {
        const argument *entry = &state->arguments[i];
        if (!is_option(entry)) {
            printf(entry->required ? " %s" : " [%s]", entry->name);
        } else if (entry->required) {
            printf(" %s %s", entry->alias ? entry->alias : entry->name, entry->value_name);
        }
    }
    printf(" [OPTION...]\n\n%s.\n\n", state->about->summary);
    for (size_t i = 0; i < state->count; i++) {
        print_entry(&state->arguments[i]);
    }
    if (state->about->details) {
        printf("\n%s\n", state->about->details);
    }
    printf("\nExample:\n  %s\n", state->about->example);
    return STATUS_ANSWERED;
}

status print_version(void) {
    printf("karst %s\n", karst_version());
    return STATUS_ANSWERED;
}

static status store(parser *state, size_t index, const char *text) {
    const argument *entry = &state->arguments[index];
    if (state->seen[index] && entry->value_name) {
        return WRONG_USAGE("%s is given twice", entry->name);
    }
    state->seen[index] = true;
    if (entry->given) {
        *entry->given = true;
    }
    return entry->parse(entry, text);
}

static status take_operand(parser *state, const char *word) {
    for (size_t i = 0; i < state->count; i++) {
        if (!is_option(&state->arguments[i]) && !state->seen[i]) {
            return store(state, i, word);
        }
    }
    return WRONG_USAGE("'%s' is one argument too many (see %s --help)", word, state->about->name);
}

static bool is_named(const char *name, const char *word, size_t length) {
    return name && name[0] == '-' && strncmp(name, word, length) == 0 && name[length] == '\0';
}

static const char *take_value(int argc, char **argv, int *next) {
    return *next + 1 < argc && strncmp(argv[*next + 1], "--", 2) != 0 ? argv[++*next] : NULL;
}

// Takes `--name`, `--name=value` or `--name value` from argv[*next].
static status take_option(parser *state, int argc, char **argv, int *next) {
    const char *word = argv[*next];
    size_t length = strcspn(word, "=");
    const char *value = word[length] == '=' ? word + length + 1 : NULL;
    for (size_t i = 0; i < state->count; i++) {
        const argument *entry = &state->arguments[i];
        if (!is_named(entry->name, word, length) && !is_named(entry->alias, word, length)) {
            continue;
        }
        if (!entry->value_name) {
            return value ? WRONG_USAGE("%s takes no value", entry->name) : store(state, i, word);
        }
        value = value ? value : take_value(argc, argv, next);
        const char *second = entry->second_target ? take_value(argc, argv, next) : value;
        if (!second) {
            return WRONG_USAGE("%s needs a value: %s", word, entry->value_name);
        }
        STEP(store(state, i, value));
        argument again = *entry;
        again.target = entry->second_target;
        return again.target ? again.parse(&again, second) : STATUS_OK;
    }
    return WRONG_USAGE("unknown option %.*s (see %s --help)", (int)length, word,
                       state->about->name);
}

static status take_all(parser *state, int argc, char **argv) {
    bool only_operands = false;
    for (int next = 1; next < argc; next++) {
        if (!only_operands && strcmp(argv[next], "--") == 0) {
            only_operands = true;
        } else if (!only_operands && looks_like_option(argv[next])) {
            STEP(take_option(state, argc, argv, &next));
        } else {
            STEP(take_operand(state, argv[next]));
        }
    }
    for (size_t i = 0; i < state->count; i++) {
        const argument *entry = &state->arguments[i];
        if (entry->required && !state->seen[i]) {
            return WRONG_USAGE("%s is missing; for example: %s",
                               entry->alias ? entry->alias : entry->name, state->about->example);
        }
    }
    return STATUS_OK;
}

status parse_arguments(const usage *about, const argument *arguments, size_t count, int argc,
                       char **argv) {
    parser state = {about, arguments, count, NULL};
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            return print_help(&state);
        }
        if (strcmp(argv[i], "--version") == 0) {
            return print_version();
        }
    }
    state.seen = allocate(count, sizeof *state.seen);
    status outcome = take_all(&state, argc, argv);
    free(state.seen);
    return outcome;
}
