// The record of inputs. It lies in the world's blobs, in numbered pages, so it is saved with the
// ops.
#ifndef KARST_NET_LEDGER_H
#define KARST_NET_LEDGER_H

#include "net/wire.h"

typedef struct karst_ledger {
    karst_world *world;
    uint64_t first_page, end_page; // The last is the one that is being written, if there is one.
    uint64_t last_number;          // Of an input.
    karst_bytes page;
    bool is_unsaved;
} karst_ledger;

// Finds the end of a world's record, and drops the pages that its log has been compacted past.
// Close the ledger whether or not this works.
karst_result karst_ledger_open(karst_ledger *ledger, karst_world *world);
void karst_ledger_close(karst_ledger *ledger);

karst_result karst_ledger_add(karst_ledger *ledger, const karst_input *input);

// Hands what has been added to the world.
karst_result karst_ledger_save(karst_ledger *ledger);

#endif
