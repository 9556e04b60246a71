// A tap on an archive hears of each op as it is committed, whichever thread made it.
#ifndef KARST_SAVE_TAP_H
#define KARST_SAVE_TAP_H

#include "edit/entry.h"
#include "save/archive.h"

typedef struct karst_tap {
    // Runs under the store's turn. The store has the new chunks, and the swaps hold the old ones.
    void (*hear)(void *context, const karst_entry *entry, const karst_swap *swaps, size_t count);
    void *context;
} karst_tap;

// The archive's one tap, which is all zero while it has none. Hold the store's turn.
karst_tap *karst_archive_tap(karst_archive *archive);

// Whether the ops go on to the world's file.
bool karst_archive_writes_file(const karst_archive *archive);

#endif
