// Ties a write-ahead log to its file. SQLite plays any log into any file, so an older copy that is
// put in the place of a crashed world would become a mixture of the two.
//
// Every commit counts itself in one row, which also says how many commits the file alone was known
// to hold. A log fits a file whose own count lies between those two.
#ifndef KARST_SAVE_LINEAGE_H
#define KARST_SAVE_LINEAGE_H

#include "save/connection.h"

typedef struct karst_lineage {
    bool is_present;
    uint64_t commits, settled;
} karst_lineage;

karst_result karst_lineage_create(karst_connection *connection);

// A world does not need its lineage, so one that is damaged or altered is merely absent.
karst_result karst_lineage_read(karst_connection *connection, karst_lineage *lineage);

karst_result karst_lineage_write(karst_connection *connection, karst_lineage lineage);

// `logged` is read through the log, and `bare` from the file alone.
static inline bool lineages_conflict(karst_lineage logged, karst_lineage bare) {
    return logged.is_present && bare.is_present &&
           (bare.commits < logged.settled || bare.commits > logged.commits);
}

#endif
