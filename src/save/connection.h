// One connection to an SQLite database that holds the tables of storage.h, and may be untrusted.
#ifndef KARST_SAVE_CONNECTION_H
#define KARST_SAVE_CONNECTION_H

#include "base/thread.h"
#include "save/storage.h"

#include <sqlite3.h>

enum { QUERY_KEYS, QUERY_ROWS, QUERY_PUT, QUERY_ERASE, QUERY_COUNT };

typedef struct karst_connection {
    sqlite3 *database;
    const char *label; // The file, as messages name it.
    karst_mutex lock;  // Taken by the calls on rows, and by karst_connection_run().
    sqlite3_stmt *queries[TABLE_COUNT][QUERY_COUNT];
} karst_connection;

// Opens the file, but reads nothing yet. Close the connection whether or not that works.
karst_result karst_connection_open(karst_connection *connection, const char *path, int flags,
                                   const char *label);

// A connection that is zeroed or closed may be closed again.
void karst_connection_close(karst_connection *connection);

// Runs statements of Karst's own. `answer`, if not NULL, gets the first value that they give.
karst_result karst_connection_run(karst_connection *connection, const char *sql, char *answer,
                                  size_t capacity);

// Fails unless the file's header is that of a world in a known format. It reads the bare bytes,
// since SQLite may recover, lock or add to a database that it looks into. A file is at rest unless
// it is in write-ahead mode.
karst_result karst_connection_check_header(karst_connection *connection, bool *is_at_rest);

// Keeps writers off an immutable file, which SQLite does not lock, if the file system allows it.
void karst_connection_hold(karst_connection *connection);

// Fails unless one of Karst's own tables has just this definition, with no trigger or further
// index.
karst_result karst_connection_check_table(karst_connection *connection, const char *name,
                                          const char *definition);

// Fails unless the format is known and the tables are just as they were created.
karst_result karst_connection_check_schema(karst_connection *connection);

karst_result karst_connection_create_schema(karst_connection *connection);

karst_result karst_connection_scan(karst_connection *connection, const karst_range *range,
                                   bool with_values, size_t limit, karst_row_visitor visit,
                                   void *context);
karst_result karst_connection_put(karst_connection *connection, karst_table table,
                                  const karst_key *key, karst_reader value);
karst_result karst_connection_erase(karst_connection *connection, const karst_range *range);

#endif
