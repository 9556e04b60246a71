// The calling thread's last error.
#ifndef KARST_BASE_ERROR_H
#define KARST_BASE_ERROR_H

#include "base/compiler.h"

#include <karst/base.h>

enum { ERROR_MESSAGE_SIZE = 512 };

// Sets the message. An argument may be karst_last_error(), to add context to it.
void karst_set_error(const char *format, ...) PRINTF_LIKE(1);

// Sets the message and gives `result`. Messages are lower case, name the cause, and end bare.
#define FAIL(result, ...) (karst_set_error(__VA_ARGS__), (result))

#define FAIL_MEMORY() FAIL(KARST_ERROR_MEMORY, "out of memory")

// Returns from the calling function if `call` fails.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        karst_result tried = (call);                                                               \
        if (tried != KARST_OK) {                                                                   \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

// Refuses a null pointer that came through the public API.
#define REQUIRE(pointer)                                                                           \
    do {                                                                                           \
        if (!(pointer)) {                                                                          \
            return FAIL(KARST_ERROR_ARGUMENT, "%s: `%s` is NULL", __func__, #pointer);             \
        }                                                                                          \
    } while (0)

// A failure on its way from one thread to another.
typedef struct karst_failure {
    karst_result result;
    char message[ERROR_MESSAGE_SIZE];
} karst_failure;

// Keeps `result`, with the calling thread's message.
void karst_failure_keep(karst_failure *failure, karst_result result);

// Returns the kept result, and makes its message the calling thread's if it is a failure.
karst_result karst_failure_raise(const karst_failure *failure);

#endif
