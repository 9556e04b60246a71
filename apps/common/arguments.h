// Command lines. A command lists its arguments in one table, which both parses them and gives
// --help:
//
//     const argument arguments[] = {
//         operand("SOURCE", &source.name, "The world"),
//         flag_option("--dry-run", &dry_run, "Changes nothing"),
//     };
//     STEP(parse_arguments(&usage, arguments, LENGTH_OF(arguments), argc, argv));
#ifndef KARST_APPS_ARGUMENTS_H
#define KARST_APPS_ARGUMENTS_H

#include "common/program.h"

#include <karst/field.h>

typedef struct argument argument;

// An option if its name starts with '-', and otherwise the next operand.
struct argument {
    const char *name;
    const char *value_name; // What help calls an option's value. NULL for a flag and an operand.
    const char *help;
    // Stores a value in `target`. A malformed one is wrong usage; one out of range is bad input.
    status (*parse)(const argument *self, const char *text);
    void *target;
    const char *alias;
    bool required;
    void *second_target;        // Optional. The option then takes a second value, for this.
    bool *given;                // Optional. Set if the argument appears.
    uint32_t least, most;       // Of a count.
    const char *const *choices; // Of a choice, ending in NULL.
};

typedef struct usage {
    const char *name; // As it is typed, such as "karst info".
    const char *summary;
    const char *details; // Optional.
    const char *example;
} usage;

// Parses argv from [1]. It answers --help and --version itself.
status parse_arguments(const usage *about, const argument *arguments, size_t count, int argc,
                       char **argv);

status print_version(void);

// Whether two words are the same apart from letter case.
bool same_word(const char *a, const char *b);

// Reads decimal digits and nothing else. A number too large for 64 bits reads as UINT64_MAX.
bool parse_digits(const char *text, size_t length, uint64_t *value);

typedef struct image_size {
    uint32_t width, height;
} image_size;

// A target keeps its value if the argument is absent.
argument operand(const char *name, const char **target, const char *help);
argument flag_option(const char *name, bool *target, const char *help);
argument text_option(const char *name, const char *value_name, const char **target,
                     const char *help);
argument number_option(const char *name, const char *value_name, float *target, const char *help);
argument point_option(const char *name, karst_point *target, const char *help);
argument two_points_option(const char *name, karst_point targets[2], const char *help);
argument region_option(const char *name, karst_box *target, const char *help);
argument real_region_option(const char *name, karst_field_region *target, const char *help);
argument length_option(const char *name, double *target, const char *help);
argument size_option(const char *name, image_size *target, const char *help);

// With a name that does not start with '-', this is an operand that may be left out.
argument count_option(const char *name, uint32_t *target, uint32_t least, uint32_t most,
                      const char *help);

// Stores the index of one of `choices`.
argument choice_option(const char *name, const char *const *choices, uint32_t *target,
                       const char *help);

// --json, and --threads, which every command takes. `threads` stays 0 unless it is given.
argument json_option(bool *target);
argument threads_option(uint32_t *threads);

static inline argument required(argument option) {
    option.required = true;
    return option;
}

static inline argument optional(argument option) {
    option.required = false;
    return option;
}

static inline argument noticing(bool *given, argument option) {
    option.given = given;
    return option;
}

static inline argument also_named(const char *alias, argument option) {
    option.alias = alias;
    return option;
}

#endif
