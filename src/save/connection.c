// One connection to SQLite. Statements are made from constants, and all data is bound.
#include "save/connection.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define APPLICATION_ID 0x4B525354 // "KRST"
#define TABLE_DEFINITION "CREATE TABLE %s(key BLOB PRIMARY KEY NOT NULL, value BLOB NOT NULL)"

enum { BUSY_MILLISECONDS = 2000, SQL_MAX_BYTES = 256 };

// Places in an SQLite file's header.
enum {
    HEADER_JOURNAL_KINDS = 18, // Two bytes, which are both 2 in write-ahead mode, and else 1.
    HEADER_USER_VERSION = 60,
    HEADER_APPLICATION_ID = 68,
    HEADER_BYTES = 100,
};

static karst_result fail_with(const karst_connection *connection, int code) {
    const char *label = connection->label;
    int system = connection->database ? sqlite3_system_errno(connection->database) : 0;
    switch (code & 0xFF) {
    case SQLITE_NOMEM:
        return FAIL_MEMORY();
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        return FAIL(KARST_ERROR_BUSY, "%s is in use by another program", label);
    case SQLITE_FULL:
        return FAIL(KARST_ERROR_IO, "cannot write %s: the disk is full", label);
    case SQLITE_READONLY:
    case SQLITE_PERM:
        return FAIL(KARST_ERROR_IO, "cannot write %s: it or its folder is read-only", label);
    case SQLITE_CANTOPEN:
        return FAIL(KARST_ERROR_IO, "cannot open %s: %s", label, strerror(system ? system : EIO));
    case SQLITE_IOERR:
    case SQLITE_PROTOCOL:
    case SQLITE_NOLFS:
        return FAIL(KARST_ERROR_IO, "cannot read or write %s: %s", label,
                    strerror(system ? system : EIO));
    default:
        return FAIL(KARST_ERROR_FORMAT, "%s is damaged: %s", label,
                    sqlite3_errmsg(connection->database));
    }
}

static karst_result check(const karst_connection *connection, int code) {
    return code == SQLITE_OK || code == SQLITE_DONE ? KARST_OK : fail_with(connection, code);
}

karst_result karst_connection_open(karst_connection *connection, const char *path, int flags,
                                   const char *label) {
    *connection = (karst_connection){.label = label};
    karst_mutex_init(&connection->lock);
    flags |= SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE;
    TRY(check(connection, sqlite3_open_v2(path, &connection->database, flags, NULL)));
    sqlite3 *database = connection->database;
    // Nothing that a file's schema says may run.
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, VALUE_MAX_BYTES + 2 * KEY_MAX_BYTES);
    sqlite3_limit(database, SQLITE_LIMIT_SQL_LENGTH, 1 << 16);
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_busy_timeout(database, BUSY_MILLISECONDS);
    return KARST_OK;
}

void karst_connection_close(karst_connection *connection) {
    if (!connection->label) {
        return;
    }
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        for (size_t query = 0; query < QUERY_COUNT; query++) {
            sqlite3_finalize(connection->queries[table][query]);
        }
    }
    sqlite3_close(connection->database);
    karst_mutex_destroy(&connection->lock);
    *connection = (karst_connection){0};
}

typedef struct answer_room {
    char *text;
    size_t capacity;
} answer_room;

static int keep_answer(void *context, int columns, char **values, char **names) {
    (void)names;
    answer_room *room = context;
    if (room->text && columns != 0 && values[0]) {
        (void)snprintf(room->text, room->capacity, "%s", values[0]);
        room->text = NULL;
    }
    return 0;
}

karst_result karst_connection_run(karst_connection *connection, const char *sql, char *answer,
                                  size_t capacity) {
    answer_room room = {answer, capacity};
    if (answer) {
        answer[0] = '\0';
    }
    karst_mutex_lock(&connection->lock);
    karst_result result =
        check(connection, sqlite3_exec(connection->database, sql, keep_answer, &room, NULL));
    karst_mutex_unlock(&connection->lock);
    return result;
}

// The schema --------------------------------------------------------------------------------------

static karst_result check_version(const karst_connection *connection, int64_t version) {
    if (version > KARST_FORMAT_VERSION) {
        return FAIL(KARST_ERROR_UNSUPPORTED,
                    "%s is in format version %lld, which is newer than this Karst's %d: open it "
                    "with a later release",
                    connection->label, (long long)version, KARST_FORMAT_VERSION);
    }
    if (version < 1) {
        return FAIL(KARST_ERROR_FORMAT, "%s is damaged: it has no format version",
                    connection->label);
    }
    return KARST_OK;
}

static uint32_t big_endian_word(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

// Opening the file a second time would, on closing it, drop this program's POSIX locks on it.
static int find_file(const karst_connection *connection, sqlite3_file **file) {
    return sqlite3_file_control(connection->database, "main", SQLITE_FCNTL_FILE_POINTER,
                                (void *)file);
}

void karst_connection_hold(karst_connection *connection) {
    sqlite3_file *file = NULL;
    if (find_file(connection, &file) == SQLITE_OK) {
        file->pMethods->xLock(file, SQLITE_LOCK_SHARED);
    }
}

karst_result karst_connection_check_header(karst_connection *connection, bool *is_at_rest) {
    sqlite3_file *file = NULL;
    TRY(check(connection, find_file(connection, &file)));
    uint8_t header[HEADER_BYTES] = {0};
    int code = file->pMethods->xRead(file, header, sizeof header, 0);
    if (code != SQLITE_OK && code != SQLITE_IOERR_SHORT_READ) {
        return FAIL(KARST_ERROR_IO, "cannot read %s: %s", connection->label, strerror(errno));
    }
    if (memcmp(header, "SQLite format 3", 16) != 0 ||
        big_endian_word(header + HEADER_APPLICATION_ID) != APPLICATION_ID) {
        return FAIL(KARST_ERROR_FORMAT, "%s is not a Karst world", connection->label);
    }
    *is_at_rest = header[HEADER_JOURNAL_KINDS] == 1 && header[HEADER_JOURNAL_KINDS + 1] == 1;
    return check_version(connection, big_endian_word(header + HEADER_USER_VERSION));
}

karst_result karst_connection_check_table(karst_connection *connection, const char *name,
                                          const char *definition) {
    char sql[SQL_MAX_BYTES], answer[SQL_MAX_BYTES];
    (void)snprintf(sql, sizeof sql,
                   "SELECT group_concat(sql) FROM sqlite_master WHERE tbl_name = '%s'", name);
    TRY(karst_connection_run(connection, sql, answer, sizeof answer));
    if (strcmp(answer, definition) != 0) {
        return FAIL(KARST_ERROR_FORMAT, "%s is damaged: its table '%s' is missing or altered",
                    connection->label, name);
    }
    return KARST_OK;
}

karst_result karst_connection_check_schema(karst_connection *connection) {
    char answer[SQL_MAX_BYTES];
    TRY(karst_connection_run(connection,
                             "PRAGMA cell_size_check = ON; PRAGMA user_version; "
                             "PRAGMA mmap_size = 0; PRAGMA cache_size = -2000",
                             answer, sizeof answer));
    TRY(check_version(connection, strtoll(answer, NULL, 10)));
    for (karst_table table = 0; table < TABLE_COUNT; table++) {
        char definition[SQL_MAX_BYTES];
        (void)snprintf(definition, sizeof definition, TABLE_DEFINITION, table_name(table));
        TRY(karst_connection_check_table(connection, table_name(table), definition));
    }
    return KARST_OK;
}

karst_result karst_connection_create_schema(karst_connection *connection) {
    char sql[SQL_MAX_BYTES];
    (void)snprintf(sql, sizeof sql, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                   APPLICATION_ID, KARST_FORMAT_VERSION);
    TRY(karst_connection_run(connection, sql, NULL, 0));
    for (karst_table table = 0; table < TABLE_COUNT; table++) {
        (void)snprintf(sql, sizeof sql, TABLE_DEFINITION, table_name(table));
        TRY(karst_connection_run(connection, sql, NULL, 0));
    }
    return KARST_OK;
}

// Rows --------------------------------------------------------------------------------------------

// Gives a query whose parameters are a key and then some other bytes.
static karst_result start_query(karst_connection *connection, karst_table table, int kind,
                                const karst_key *key, karst_reader second, sqlite3_stmt **query) {
    static const char *const starts[QUERY_COUNT] = {"SELECT key FROM", "SELECT key, value FROM",
                                                    "INSERT INTO", "DELETE FROM"};
    static const char *const ends[QUERY_COUNT] = {
        "WHERE key BETWEEN ?1 AND ?2 ORDER BY key", "WHERE key BETWEEN ?1 AND ?2 ORDER BY key",
        "VALUES(?1, ?2) ON CONFLICT(key) DO UPDATE SET value = ?2", "WHERE key BETWEEN ?1 AND ?2"};
    sqlite3_stmt **kept = &connection->queries[table][kind];
    if (!*kept) {
        char sql[SQL_MAX_BYTES];
        (void)snprintf(sql, sizeof sql, "%s %s %s", starts[kind], table_name(table), ends[kind]);
        TRY(check(connection, sqlite3_prepare_v3(connection->database, sql, -1,
                                                 SQLITE_PREPARE_PERSISTENT, kept, NULL)));
    }
    *query = *kept;
    TRY(check(connection, sqlite3_bind_blob(*query, 1, key->bytes, key->size, SQLITE_STATIC)));
    const void *bytes = second.next ? (const void *)second.next : ""; // NULL would not be a blob.
    return check(connection, sqlite3_bind_blob64(*query, 2, bytes, second.left, SQLITE_STATIC));
}

static karst_result column_of(const karst_connection *connection, sqlite3_stmt *query, int column,
                              karst_reader *bytes) {
    const void *blob = sqlite3_column_blob(query, column);
    if (!blob && sqlite3_errcode(connection->database) == SQLITE_NOMEM) {
        return FAIL_MEMORY();
    }
    *bytes = reader_of(blob, (size_t)sqlite3_column_bytes(query, column));
    return KARST_OK;
}

static karst_result visit_row(const karst_connection *connection, sqlite3_stmt *query,
                              karst_row_visitor visit, void *context) {
    karst_reader name;
    karst_reader value = {0};
    TRY(column_of(connection, query, 0, &name));
    if (name.left > KEY_MAX_BYTES) {
        return FAIL(KARST_ERROR_FORMAT, "%s is damaged: a key is too long", connection->label);
    }
    if (sqlite3_column_count(query) == 2) {
        TRY(column_of(connection, query, 1, &value));
    }
    karst_key key = {.size = (uint8_t)name.left};
    take_bytes(&name, key.bytes, key.size);
    return visit(context, &key, value);
}

static karst_result run_query(karst_connection *connection, karst_table table, int kind,
                              const karst_key *key, karst_reader second, size_t limit,
                              karst_row_visitor visit, void *context) {
    sqlite3_stmt *query = NULL;
    karst_mutex_lock(&connection->lock);
    karst_result result = start_query(connection, table, kind, key, second, &query);
    for (size_t rows = 0; result == KARST_OK && rows < limit; rows++) {
        int code = sqlite3_step(query);
        if (code != SQLITE_ROW || !visit) {
            result = check(connection, code);
            break;
        }
        result = visit_row(connection, query, visit, context);
    }
    sqlite3_reset(query);
    karst_mutex_unlock(&connection->lock);
    return result;
}

karst_result karst_connection_scan(karst_connection *connection, const karst_range *range,
                                   bool with_values, size_t limit, karst_row_visitor visit,
                                   void *context) {
    return run_query(connection, range->table, with_values ? QUERY_ROWS : QUERY_KEYS, &range->first,
                     reader_of(range->last.bytes, range->last.size), limit, visit, context);
}

karst_result karst_connection_put(karst_connection *connection, karst_table table,
                                  const karst_key *key, karst_reader value) {
    return run_query(connection, table, QUERY_PUT, key, value, 1, NULL, NULL);
}

karst_result karst_connection_erase(karst_connection *connection, const karst_range *range) {
    return run_query(connection, range->table, QUERY_ERASE, &range->first,
                     reader_of(range->last.bytes, range->last.size), 1, NULL, NULL);
}
