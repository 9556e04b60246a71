// How the programs start, complain and end. Messages and notes go to stderr.
#ifndef KARST_APPS_PROGRAM_H
#define KARST_APPS_PROGRAM_H

#include <karst/base.h>

#if defined(__MINGW32__) && !defined(__clang__) // Whose plain `printf` is Microsoft's.
#define FORMATTED(index) __attribute__((format(gnu_printf, index, (index) + 1)))
#elif defined(__GNUC__)
#define FORMATTED(index) __attribute__((format(printf, index, (index) + 1)))
#else
#define FORMATTED(index)
#endif

#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

// How a step ended. Whoever gives anything but STATUS_OK has already told the user why.
typedef enum status {
    STATUS_OK,
    STATUS_FAILED,   // Bad input or a failure.
    STATUS_USAGE,    // A command line that makes no sense.
    STATUS_ANSWERED, // --help or --version: nothing is left to do, and all is well.
} status;

// Returns from the calling function unless `call` gives STATUS_OK.
#define STEP(call)                                                                                 \
    do {                                                                                           \
        status stepped = (call);                                                                   \
        if (stepped != STATUS_OK) {                                                                \
            return stepped;                                                                        \
        }                                                                                          \
    } while (0)

// The same for a function that hands on the library's results.
#define ATTEMPT(call)                                                                              \
    do {                                                                                           \
        karst_result attempted = (call);                                                           \
        if (attempted != KARST_OK) {                                                               \
            return attempted;                                                                      \
        }                                                                                          \
    } while (0)

// Print a message, and give the status.
#define FAILED(...) (note(__VA_ARGS__), STATUS_FAILED)
#define WRONG_USAGE(...) (note(__VA_ARGS__), STATUS_USAGE)

// Comes first in main(). `name` starts every message.
void program_start(const char *name);

// Gives the exit status, which is a failure if stdout could not be written.
int program_finish(status outcome);

// Prints a line on stderr.
void note(const char *format, ...) FORMATTED(1);

// The newest note, without the program's name. A long one loses its end.
const char *last_note(void);

// Turns a result of the library into a status, and prints its message if it is a failure.
static inline status check(karst_result result) {
    return result == KARST_OK ? STATUS_OK : FAILED("%s", karst_last_error());
}

// The same for a load that can do without damaged chunks, which then get only a note.
static inline status check_past_damage(karst_result result) {
    status outcome = check(result);
    return result == KARST_ERROR_FORMAT ? STATUS_OK : outcome;
}

// Sends on what was printed, and fails if stdout is closed or full.
status flush_output(void);

// Zeroed memory, for free(). Without it the program ends.
void *allocate(size_t count, size_t size);

// Gives an array from allocate(), or NULL, room for `total` items. The new ones are zeroed.
void *make_room(void *items, size_t *capacity, size_t total, size_t size);

// A bar that shows on a terminal once the work has taken a moment. It goes away when the work is
// done, and before any note. `label` must outlast the work.
karst_progress progress_bar(const char *label);

// Takes the bar off the screen until it is next drawn, to make way for output.
void erase_bar(void);

// Seconds since some fixed moment.
double seconds_now(void);

#endif
