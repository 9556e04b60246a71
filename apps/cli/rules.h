// A WebAssembly module as a server's rules: inputs go to it, and its ops and messages come back.
#ifndef KARST_CLI_RULES_H
#define KARST_CLI_RULES_H

#include "common/program.h"

#include <karst/logic.h>
#include <karst/net.h>

// Zero it to start. It must stay where it is while it is open.
typedef struct module_rules {
    const char *path;
    karst_logic *logic;
    karst_rules hooks;
    karst_server *server; // During a tick.
    uint32_t traps;
} module_rules;

// Loads the module, and makes it the rules of a server's description, which has its world. With a
// NULL path it does nothing. Close it after the server, whether or not this works.
status rules_open(module_rules *self, const char *path, karst_server_desc *desc);
void rules_close(module_rules *self);

#endif
