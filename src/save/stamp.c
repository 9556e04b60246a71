// The table that ties a write-ahead log to its file.
#include "save/stamp.h"

#include <stdlib.h>

#define DEFINITION "CREATE TABLE stamp(commits INTEGER NOT NULL, settled INTEGER NOT NULL)"

karst_result karst_stamp_create(karst_connection *connection) {
    return karst_connection_run(connection, DEFINITION "; INSERT INTO stamp VALUES(0, 0)", NULL, 0);
}

static karst_result read_row(karst_connection *connection, karst_stamp *stamp) {
    char answer[2 * sizeof DEFINITION];
    TRY(karst_connection_run(connection,
                             "SELECT group_concat(sql) FROM sqlite_master WHERE tbl_name = 'stamp'",
                             answer, sizeof answer));
    if (strcmp(answer, DEFINITION) != 0) {
        return KARST_OK;
    }
    TRY(karst_connection_run(connection,
                             "SELECT commits || ' ' || settled FROM stamp "
                             "WHERE typeof(commits + settled) = 'integer' "
                             "AND settled BETWEEN 0 AND commits",
                             answer, sizeof answer));
    char *rest;
    stamp->commits = strtoull(answer, &rest, 10);
    stamp->settled = strtoull(rest, NULL, 10);
    stamp->is_present = answer[0] != '\0';
    return KARST_OK;
}

karst_result karst_stamp_read(karst_connection *connection, karst_stamp *stamp) {
    *stamp = (karst_stamp){0};
    karst_result result = read_row(connection, stamp);
    return result == KARST_ERROR_FORMAT ? KARST_OK : result;
}

karst_result karst_stamp_advance(karst_connection *connection, bool is_settled) {
    return karst_connection_run(connection,
                                is_settled
                                    ? "UPDATE stamp SET commits = commits + 1, settled = commits"
                                    : "UPDATE stamp SET commits = commits + 1",
                                NULL, 0);
}
