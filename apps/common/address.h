// How a command line names a server: its address, and its join key.
#ifndef KARST_APPS_ADDRESS_H
#define KARST_APPS_ADDRESS_H

#include "common/arguments.h"

typedef struct server_address {
    char host[256];
    uint16_t port;
} server_address;

// Reads HOST:PORT, or a HOST with the default port.
status parse_address(const char *text, server_address *address);

argument key_option(const char **key);

// The key that was given, or else the one in KARST_KEY, or else NULL.
const char *key_or_default(const char *given);

#endif
