// The table that ties a write-ahead log to its file.
#include "save/lineage.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define DEFINITION "CREATE TABLE lineage(commits INTEGER NOT NULL, settled INTEGER NOT NULL)"

karst_result karst_lineage_create(karst_connection *connection) {
    return karst_connection_run(connection, DEFINITION "; INSERT INTO lineage VALUES(0, 0)", NULL,
                                0);
}

static karst_result read_row(karst_connection *connection, karst_lineage *lineage) {
    char answer[2 * sizeof DEFINITION];
    TRY(karst_connection_check_table(connection, "lineage", DEFINITION));
    TRY(karst_connection_run(connection,
                             "SELECT commits || ' ' || settled FROM lineage "
                             "WHERE typeof(commits + settled) = 'integer' "
                             "AND settled BETWEEN 0 AND commits",
                             answer, sizeof answer));
    char *rest;
    lineage->commits = strtoull(answer, &rest, 10);
    lineage->settled = strtoull(rest, NULL, 10);
    lineage->is_present = answer[0] != '\0';
    return KARST_OK;
}

karst_result karst_lineage_read(karst_connection *connection, karst_lineage *lineage) {
    *lineage = (karst_lineage){0};
    karst_result result = read_row(connection, lineage);
    return result == KARST_ERROR_FORMAT ? KARST_OK : result;
}

karst_result karst_lineage_write(karst_connection *connection, karst_lineage lineage) {
    char sql[2 * sizeof DEFINITION];
    (void)snprintf(sql, sizeof sql, "UPDATE lineage SET commits = %" PRIu64 ", settled = %" PRIu64,
                   lineage.commits, lineage.settled);
    return karst_connection_run(connection, sql, NULL, 0);
}
