// What a logic is made of. logic.c runs its ticks, and rules.c joins those to a server's.
#ifndef KARST_LOGIC_LOGIC_H
#define KARST_LOGIC_LOGIC_H

#include "logic/module.h"

struct karst_logic {
    karst_heap heap;
    karst_logic_desc desc; // Its paths and bytes are stale.
    karst_host host;
    karst_module module;
    void *native_state;
    karst_report *report;

    karst_rules rules;
    // Applies the ops in place of karst_world_apply(), for a server to record their causes.
    karst_result (*apply)(void *user, uint64_t cause, const karst_op *op, karst_report *report);
    void *user;

    uint64_t now, fuel_used;
    bool is_started;
    uint32_t traps;
    karst_mailbox roster;  // The joins that the guest has had, of players who are still there.
    karst_bytes outcomes;  // Room to encode those of the host.
    bool outcomes_changed; // Since they were last saved.
    karst_failure failure; // The first of a tick, which goes on after it.
};

#endif
