// Storage in an SQLite file.
//
// While it is being written the file is in write-ahead mode, so that readers, this program's own
// among them, never wait for a commit, and can read what a crash left without changing it. At rest
// it is a plain database: one file, which opens on read-only media. The switch rewrites only the
// header, so it needs no journal on disk. A lock on a file beside it keeps second writers out.
//
// A log beside a file at rest is a stray: a crash left it, and a backup has been put in the place
// of its file. SQLite would play it into the backup, so readers pass it over and writers remove it.
// If the backup is not at rest either, only lineage.h can tell, and then the user must choose.
#include "base/file_system.h"
#include "save/lineage.h"

#include <errno.h>

// Whatever has a draft's name is removed, so it is one that nobody would give to a world.
#define DRAFT_SUFFIX "-karst-draft"

enum { SUFFIX_MAX_BYTES = 16, CHECKPOINT_PAGES = 1000 };

typedef struct sqlite_storage {
    karst_storage calls;
    karst_heap *heap;
    karst_connection reader, writer; // A temporary file has only a writer.
    intptr_t lock;
    bool is_locked;
    bool is_draft;  // The file is new, and lies under another name until its first commit.
    bool is_logged; // The writer is in write-ahead mode.
    karst_lineage lineage;
    int log_pages;
    int changes; // The writer's count of changed rows, when its transaction began.
    char label[PATH_SIZE];
    char path[PATH_SIZE]; // Absolute and past links, so SQLite takes it for nothing else.
} sqlite_storage;

typedef struct side_path {
    char text[PATH_SIZE + SUFFIX_MAX_BYTES];
} side_path;

static side_path beside(const sqlite_storage *storage, const char *suffix) {
    side_path path;
    (void)snprintf(path.text, sizeof path.text, "%s%s", storage->path, suffix);
    return path;
}

// An empty file does not count.
static bool exists_beside(const sqlite_storage *storage, const char *suffix) {
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    side_path path = beside(storage, suffix);
    int exists = 0;
    return system->xAccess(system, path.text, SQLITE_ACCESS_EXISTS, &exists) != SQLITE_OK || exists;
}

static karst_result remove_beside(const sqlite_storage *storage, const char *suffix) {
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    side_path path = beside(storage, suffix);
    int code = system->xDelete(system, path.text, 0);
    if (code != SQLITE_OK && code != SQLITE_IOERR_DELETE_NOENT) {
        return FAIL(KARST_ERROR_IO, "cannot remove %s%s", storage->label, suffix);
    }
    return KARST_OK;
}

static karst_result remove_logs(const sqlite_storage *storage) {
    TRY(remove_beside(storage, "-wal"));
    TRY(remove_beside(storage, "-shm"));
    return remove_beside(storage, "-journal");
}

static karst_result fail_to_write(const sqlite_storage *storage) {
    return FAIL(KARST_ERROR_IO, "cannot write %s: %s", storage->label, strerror(errno));
}

static karst_result run(karst_connection *connection, const char *sql) {
    return karst_connection_run(connection, sql, NULL, 0);
}

// Opening -----------------------------------------------------------------------------------------

// Goes no further than the header.
static karst_result open_reader(sqlite_storage *storage, bool *has_stray_log) {
    bool has_log = exists_beside(storage, "-wal");
    bool is_at_rest;
    TRY(karst_connection_open(&storage->reader, storage->path, SQLITE_OPEN_READONLY,
                              storage->label));
    TRY(karst_connection_check_header(&storage->reader, &is_at_rest));
    *has_stray_log = has_log && is_at_rest;
    return KARST_OK;
}

// Opens the file alone, in a way that neither looks for a log nor makes one.
static karst_result open_bare(const sqlite_storage *storage, karst_connection *connection) {
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendall(text, "file:");
    for (const char *next = storage->path; *next != '\0'; next++) {
        sqlite3_str_appendf(text, "%%%02X", (uint8_t)*next);
    }
    sqlite3_str_appendall(text, "?immutable=1");
    char *uri = sqlite3_str_finish(text);
    int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI;
    karst_result result =
        uri ? karst_connection_open(connection, uri, flags, storage->label) : FAIL_MEMORY();
    sqlite3_free(uri);
    return result;
}

// Fails if there is a log that belongs to another state of the file.
static karst_result check_lineage(sqlite_storage *storage) {
    karst_lineage bare = {0};
    TRY(karst_lineage_read(&storage->reader, &storage->lineage));
    if (!exists_beside(storage, "-wal")) {
        return KARST_OK;
    }
    karst_connection file = {0};
    karst_result result = open_bare(storage, &file);
    if (result == KARST_OK) {
        result = karst_lineage_read(&file, &bare);
    }
    karst_connection_close(&file);
    TRY(result);
    return lineages_conflict(storage->lineage, bare)
               ? FAIL(KARST_ERROR_CONFLICT,
                      "%s does not match the -wal file beside it: if it is a backup that has been "
                      "put back, close all that has it open, and move its -wal and -shm files away",
                      storage->label)
               : KARST_OK;
}

static karst_result open_immutable(sqlite_storage *storage) {
    karst_connection_close(&storage->reader);
    TRY(open_bare(storage, &storage->reader));
    karst_connection_hold(&storage->reader);
    return karst_connection_check_schema(&storage->reader);
}

static karst_result open_read_only(sqlite_storage *storage) {
    bool has_stray_log;
    TRY(open_reader(storage, &has_stray_log));
    karst_result result =
        has_stray_log ? open_immutable(storage) : karst_connection_check_schema(&storage->reader);
    // The file may have been left in write-ahead mode, without its log, where none can be made.
    int code = result == KARST_ERROR_IO ? sqlite3_errcode(storage->reader.database) : SQLITE_OK;
    if ((code == SQLITE_READONLY || code == SQLITE_CANTOPEN) && !exists_beside(storage, "-wal")) {
        result = open_immutable(storage);
    }
    TRY(result);
    // One transaction for life: all that is read belongs together, whatever a writer goes on to do.
    TRY(run(&storage->reader, "BEGIN; SELECT count(*) FROM sqlite_master"));
    return check_lineage(storage);
}

static karst_result open_for_writing(sqlite_storage *storage) {
    bool has_stray_log;
    TRY(open_reader(storage, &has_stray_log));
    if (has_stray_log) {
        TRY(remove_logs(storage));
    }
    TRY(karst_connection_check_schema(&storage->reader));
    TRY(check_lineage(storage));
    TRY(karst_connection_open(&storage->writer, storage->path, SQLITE_OPEN_READWRITE,
                              storage->label));
    if (sqlite3_db_readonly(storage->writer.database, "main")) {
        return FAIL(KARST_ERROR_IO, "cannot write %s: it is read-only", storage->label);
    }
    return KARST_OK;
}

static karst_result open_draft(sqlite_storage *storage) {
    side_path draft = beside(storage, DRAFT_SUFFIX);
    TRY(remove_beside(storage, DRAFT_SUFFIX));
    storage->is_draft = true;
    TRY(karst_connection_open(&storage->writer, draft.text,
                              SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, storage->label));
    return run(&storage->writer, "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = FULL; "
                                 "PRAGMA fullfsync = ON; PRAGMA page_size = 4096; "
                                 "PRAGMA auto_vacuum = FULL");
}

static karst_result publish_draft(sqlite_storage *storage) {
    karst_connection_close(&storage->writer);
    side_path draft = beside(storage, DRAFT_SUFFIX);
    if (!karst_system_replace(draft.text, storage->path)) {
        return fail_to_write(storage);
    }
    storage->is_draft = false;
    TRY(remove_logs(storage)); // Until now they were part of the file that has been replaced.
    return open_for_writing(storage);
}

static karst_result resolve_path(sqlite_storage *storage, const char *path) {
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    if (!system) {
        return FAIL_MEMORY();
    }
    if (path[0] == '\0') {
        return FAIL(KARST_ERROR_ARGUMENT, "the path of the world file is empty");
    }
    if (strlen(path) >= PATH_SIZE ||
        (system->xFullPathname(system, path, PATH_SIZE, storage->path) & 0xFF) != SQLITE_OK ||
        strlen(storage->path) + SUFFIX_MAX_BYTES > (size_t)system->mxPathname) {
        return FAIL(KARST_ERROR_IO, "cannot open %.200s: the path is too long or leads nowhere",
                    path);
    }
    memcpy(storage->label, path, strlen(path) + 1);
    return KARST_OK;
}

static karst_result take_lock(sqlite_storage *storage) {
    bool is_device;
    if (!karst_system_find_target(storage->path, &is_device)) {
        return fail_to_write(storage);
    }
    if (is_device) {
        return FAIL(KARST_ERROR_IO, "cannot write %s: it is not a plain file", storage->label);
    }
    side_path path = beside(storage, "-lock");
    storage->is_locked = karst_system_lock(path.text, &storage->lock);
    if (!storage->is_locked && errno == EBUSY) {
        return FAIL(KARST_ERROR_BUSY, "%s is in use: another program has it open for writing",
                    storage->label);
    }
    return storage->is_locked ? KARST_OK : fail_to_write(storage);
}

static karst_result check_present(const sqlite_storage *storage) {
    return karst_system_is_absent(storage->path)
               ? FAIL(KARST_ERROR_NO_FILE, "cannot open %s: %s", storage->label, strerror(ENOENT))
               : KARST_OK;
}

static karst_result open_file(sqlite_storage *storage, const char *path, karst_open_mode mode) {
    TRY(resolve_path(storage, path));
    if (mode == KARST_OPEN_READ_ONLY || mode == KARST_OPEN_EXISTING) {
        TRY(check_present(storage));
    }
    if (mode == KARST_OPEN_READ_ONLY) {
        return open_read_only(storage);
    }
    TRY(take_lock(storage));
    bool exists = exists_beside(storage, "");
    if (exists && mode == KARST_OPEN_NEW) {
        return FAIL(KARST_ERROR_EXISTS, "%s already exists", storage->label);
    }
    bool is_kept = mode == KARST_OPEN_EXISTING || (exists && mode == KARST_OPEN_OR_CREATE);
    return is_kept ? open_for_writing(storage) : open_draft(storage);
}

// The calls ---------------------------------------------------------------------------------------

static karst_connection *reader_for(karst_storage *calls) {
    sqlite_storage *storage = (sqlite_storage *)calls;
    return storage->reader.database ? &storage->reader : &storage->writer;
}

static karst_result scan(karst_storage *calls, const karst_range *range, bool with_values,
                         size_t limit, karst_row_visitor visit, void *context) {
    return karst_connection_scan(reader_for(calls), range, with_values, limit, visit, context);
}

// Moves the log into the file, as far as readers allow. SQLite syncs the file if all has moved.
static void settle(sqlite_storage *storage) {
    int pages, moved;
    if (sqlite3_wal_checkpoint_v2(storage->writer.database, "main", SQLITE_CHECKPOINT_PASSIVE,
                                  &pages, &moved) == SQLITE_OK &&
        moved == pages) {
        storage->lineage.settled = storage->lineage.commits;
    }
}

// It takes the place of SQLite's own hook, which would move a long log without a word.
static int note_log_size(void *storage, sqlite3 *database, const char *name, int pages) {
    (void)database, (void)name;
    ((sqlite_storage *)storage)->log_pages = pages;
    return SQLITE_OK;
}

static karst_result start_logging(sqlite_storage *storage) {
    karst_connection *writer = &storage->writer;
    char mode[16];
    TRY(karst_connection_run(writer,
                             "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; "
                             "PRAGMA cell_size_check = ON; PRAGMA secure_delete = OFF",
                             NULL, 0));
    TRY(karst_connection_run(writer, "PRAGMA journal_mode", mode, sizeof mode));
    if (strcmp(mode, "wal") != 0) {
        TRY(run(writer, "PRAGMA journal_mode = MEMORY"));
        TRY(karst_connection_run(writer, "PRAGMA journal_mode = WAL", mode, sizeof mode));
    }
    if (strcmp(mode, "wal") != 0) {
        return FAIL(KARST_ERROR_IO, "cannot write %s: its file system has no shared memory",
                    storage->label);
    }
    storage->is_logged = true;
    sqlite3_wal_hook(writer->database, note_log_size, storage);
    settle(storage);
    return run(writer, "PRAGMA journal_size_limit = 8388608; PRAGMA cache_size = -2000");
}

static karst_result begin(karst_storage *calls) {
    sqlite_storage *storage = (sqlite_storage *)calls;
    if (storage->reader.database && !storage->is_logged) {
        TRY(start_logging(storage));
    }
    TRY(run(&storage->writer, "BEGIN IMMEDIATE"));
    storage->changes = sqlite3_total_changes(storage->writer.database);
    if (storage->is_draft) {
        TRY(karst_connection_create_schema(&storage->writer));
        TRY(karst_lineage_create(&storage->writer));
    }
    return KARST_OK;
}

static karst_result put(karst_storage *calls, karst_table table, const karst_key *key,
                        karst_reader value) {
    return karst_connection_put(&((sqlite_storage *)calls)->writer, table, key, value);
}

static karst_result erase(karst_storage *calls, const karst_range *range) {
    return karst_connection_erase(&((sqlite_storage *)calls)->writer, range);
}

// Runs statements whose failure changes nothing that matters, and keeps the last error.
static void attempt(karst_connection *connection, const char *sql) {
    karst_failure earlier;
    karst_failure_keep(&earlier, KARST_ERROR_IO);
    run(connection, sql);
    karst_failure_raise(&earlier);
}

// Commits go on working in a file that has lost its name, but nobody would find them.
static karst_result check_in_place(sqlite_storage *storage) {
    int has_moved = 0;
    if (storage->is_logged) {
        sqlite3_file_control(storage->writer.database, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    }
    return has_moved
               ? FAIL(KARST_ERROR_IO, "%s has been moved or deleted while in use", storage->label)
               : KARST_OK;
}

static karst_result commit(sqlite_storage *storage) {
    karst_lineage next = storage->lineage;
    if (next.is_present && sqlite3_total_changes(storage->writer.database) != storage->changes) {
        next.commits++;
        TRY(karst_lineage_write(&storage->writer, next));
    }
    TRY(run(&storage->writer, "COMMIT"));
    storage->lineage = next;
    if (storage->log_pages >= CHECKPOINT_PAGES) {
        settle(storage);
    }
    return KARST_OK;
}

static karst_result end(karst_storage *calls, karst_result result) {
    sqlite_storage *storage = (sqlite_storage *)calls;
    if (result == KARST_OK) {
        result = commit(storage);
    }
    if (result != KARST_OK) {
        attempt(&storage->writer, "ROLLBACK"); // Some failures have rolled back already.
        return result;
    }
    return storage->is_draft ? publish_draft(storage) : check_in_place(storage);
}

static karst_result verify(karst_storage *calls) {
    karst_connection *reader = reader_for(calls);
    char verdict[160];
    TRY(karst_connection_run(reader, "PRAGMA integrity_check(1)", verdict, sizeof verdict));
    if (strcmp(verdict, "ok") != 0) {
        const char *last_line = strrchr(verdict, '\n');
        return FAIL(KARST_ERROR_FORMAT, "%s is damaged: %s", reader->label,
                    last_line ? last_line + 1 : verdict);
    }
    return KARST_OK;
}

static void close_storage(karst_storage *calls) {
    sqlite_storage *storage = (sqlite_storage *)calls;
    karst_connection_close(&storage->reader);
    if (storage->is_logged) {
        // If another program is reading, the log stays beside the file for the next writer.
        sqlite3_busy_timeout(storage->writer.database, 0);
        attempt(&storage->writer, "PRAGMA wal_checkpoint; PRAGMA journal_mode = MEMORY");
    }
    karst_connection_close(&storage->writer);
    if (storage->is_draft) {
        remove_beside(storage, DRAFT_SUFFIX);
    }
    if (storage->is_locked) {
        side_path path = beside(storage, "-lock");
        karst_system_unlock(path.text, storage->lock);
    }
    karst_release(storage->heap, storage, sizeof *storage);
}

static karst_result create(karst_heap *heap, sqlite_storage **storage) {
    *storage = karst_allocate_zeroed(heap, sizeof **storage);
    if (!*storage) {
        return FAIL_MEMORY();
    }
    (*storage)->calls = (karst_storage){scan, begin, put, erase, end, verify, close_storage};
    (*storage)->heap = heap;
    return KARST_OK;
}

static karst_result hand_over(sqlite_storage *made, karst_result result, karst_storage **storage) {
    if (result == KARST_OK) {
        *storage = &made->calls;
    } else {
        close_storage(&made->calls);
    }
    return result;
}

karst_result karst_sqlite_open(karst_heap *heap, const char *path, karst_open_mode mode,
                               karst_storage **storage, bool *is_new) {
    sqlite_storage *made;
    TRY(create(heap, &made));
    karst_result result = open_file(made, path, mode);
    *is_new = made->is_draft;
    return hand_over(made, result, storage);
}

karst_result karst_sqlite_open_temporary(karst_heap *heap, karst_storage **storage) {
    sqlite_storage *made;
    TRY(create(heap, &made));
    karst_result result = karst_connection_open(
        &made->writer, "", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, "the temporary file");
    if (result == KARST_OK) {
        result = karst_connection_create_schema(&made->writer);
    }
    return hand_over(made, result, storage);
}
