// Tapes of commands.
#include "sandbox/command.h"

#include "common/program.h"

#include <stdlib.h>

command *tape_extend(tape *list, size_t count) {
    list->commands =
        make_room(list->commands, &list->capacity, list->count + count, sizeof(command));
    list->count += count;
    return list->commands + list->count - count;
}

void tape_release(tape *list) {
    free(list->commands);
    *list = (tape){0};
}
