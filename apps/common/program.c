// How the programs start, complain and end.
#include "common/program.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif

enum { BAR_WIDTH = 30, NOTE_SIZE = 16384 };

static const char *program_name = "karst";
static char newest_note[512];

static struct {
    const char *label; // NULL unless stderr is a terminal.
    double next_draw;
    int columns; // That it takes up on the screen now.
} bar;

// A closed standard stream would lend its number to the next file that is opened, and the output
// would land in that file. Hold the number with something that still fails.
static void hold_closed_streams(void) {
#ifndef _WIN32
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            (void)open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
#endif
}

void program_start(const char *name) {
    program_name = name;
    hold_closed_streams();
#ifndef _WIN32
    // A broken pipe or a file size limit then fails the write, and the program ends in good order.
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
#endif
}

status flush_output(void) {
    if (fflush(stdout) == 0 && !ferror(stdout)) {
        return STATUS_OK;
    }
    note("cannot write the standard output: %s", strerror(errno));
    clearerr(stdout);
    return STATUS_FAILED;
}

int program_finish(status outcome) {
    status flushed = flush_output();
    return (int)(outcome == STATUS_OK || outcome == STATUS_ANSWERED ? flushed : outcome);
}

void erase_bar(void) {
    if (bar.columns > 0) {
        (void)fprintf(stderr, "\r%*s\r", bar.columns, "");
        bar.columns = 0;
    }
}

// A note may quote an argument or a file, which must not steer the terminal.
static void hide_controls(unsigned char *text) {
    for (; *text != '\0'; text++) {
        if (text[0] == 0xC2 && text[1] >= 0x80 && text[1] < 0xA0) { // U+0080 to U+009F.
            text[0] = text[1] = '?';
        } else if ((*text < ' ' && *text != '\n') || *text == 0x7F) {
            *text = '?';
        }
    }
}

void note(const char *format, ...) {
    erase_bar();
    char text[NOTE_SIZE] = ""; // An argument may be the last note.
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hide_controls((unsigned char *)text);
    (void)fprintf(stderr, "%s: %s\n", program_name, text);
    (void)snprintf(newest_note, sizeof newest_note, "%.*s", (int)sizeof newest_note - 1, text);
}

const char *last_note(void) {
    return newest_note;
}

void *allocate(size_t count, size_t size) {
    void *block = calloc(count > 0 ? count : 1, size);
    if (!block) {
        note("out of memory");
        _Exit(STATUS_FAILED);
    }
    return block;
}

void *make_room(void *items, size_t *capacity, size_t total, size_t size) {
    if (items && total <= *capacity) {
        return items;
    }
    void *larger = allocate(2 * total, size);
    if (items) {
        memcpy(larger, items, *capacity * size);
    }
    free(items);
    *capacity = 2 * total;
    return larger;
}

double seconds_now(void) {
#ifdef _WIN32
    return (double)clock() / CLOCKS_PER_SEC; // There it counts the time that has passed.
#else
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
#endif
}

static void draw_bar(void *user, uint64_t done, uint64_t total) {
    (void)user;
    if (done >= total) {
        erase_bar();
    } else if (bar.label && seconds_now() >= bar.next_draw) {
        double share = (double)done / (double)total;
        char filled[BAR_WIDTH + 1] = {0};
        memset(filled, '#', (size_t)(share * BAR_WIDTH));
        bar.columns =
            fprintf(stderr, "\r%s [%-*s] %2d%%", bar.label, BAR_WIDTH, filled, (int)(share * 100));
        bar.next_draw = seconds_now() + 0.1;
    }
}

karst_progress progress_bar(const char *label) {
    erase_bar();
    bar.label = isatty(fileno(stderr)) ? label : NULL;
    bar.next_draw = seconds_now() + 0.25;
    return (karst_progress){draw_bar, NULL};
}
