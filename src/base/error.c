// The calling thread's last error.
#include "base/error.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static THREAD_LOCAL char last_message[ERROR_MESSAGE_SIZE];

const char *karst_last_error(void) {
    return last_message;
}

karst_result karst_plug_in_error(karst_result result, const char *message) {
    return FAIL(result, "%s", message ? message : "no reason was given");
}

// A message may quote a file or its name, and may have been cut inside a character.
void karst_set_error(const char *format, ...) {
    char message[ERROR_MESSAGE_SIZE] = {0}; // An argument may point into last_message.
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    karst_make_printable(message, strlen(message));
    memcpy(last_message, message, sizeof message);
}

void karst_failure_keep(karst_failure *failure, karst_result result) {
    failure->result = result;
    memcpy(failure->message, last_message, sizeof last_message);
}

karst_result karst_failure_raise(const karst_failure *failure) {
    if (failure->result != KARST_OK) {
        memcpy(last_message, failure->message, sizeof last_message);
    }
    return failure->result;
}
