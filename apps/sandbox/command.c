// Tapes of commands.
#include "sandbox/command.h"

#include "common/program.h"

#include <stdlib.h>
#include <string.h>

command *tape_extend(tape *list, size_t count) {
    if (!list->commands || list->count + count > list->capacity) {
        list->capacity = 2 * list->capacity + count;
        command *larger = allocate(list->capacity, sizeof *larger);
        if (list->commands) {
            memcpy(larger, list->commands, list->count * sizeof *larger);
        }
        free(list->commands);
        list->commands = larger;
    }
    list->count += count;
    return list->commands + list->count - count;
}

void tape_release(tape *list) {
    free(list->commands);
    *list = (tape){0};
}
