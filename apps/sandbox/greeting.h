// The host's message to one who joins: where to start.
#ifndef KARST_SANDBOX_GREETING_H
#define KARST_SANDBOX_GREETING_H

#include <karst/base.h>

typedef struct greeting {
    char tag[16];
    char scene[32];
    karst_point eye;
    int32_t yaw;
    uint32_t flies;
} greeting;

greeting greeting_for(const char *scene);

// False unless the bytes are a greeting. Any server may send anything.
bool greeting_read(const void *bytes, size_t size, greeting *heard);

#endif
