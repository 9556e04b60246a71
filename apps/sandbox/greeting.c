// The host's message to one who joins.
#include "sandbox/greeting.h"

#include <stdio.h>
#include <string.h>

#define TAG "karst-sandbox 1"

greeting greeting_for(const char *scene) {
    greeting made = {.tag = TAG};
    (void)snprintf(made.scene, sizeof made.scene, "%s", scene);
    return made;
}

bool greeting_read(const void *bytes, size_t size, greeting *heard) {
    if (size != sizeof *heard) {
        return false;
    }
    memcpy(heard, bytes, size);
    return memcmp(heard->tag, TAG, sizeof heard->tag) == 0 &&
           memchr(heard->scene, '\0', sizeof heard->scene);
}
