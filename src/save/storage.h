// Where a world is kept: a few tables that map ordered keys to values, changed in transactions. It
// is all that saving asks of SQLite, so a database server can stand in. Checksums and compression
// are laid over it by rows.h.
#ifndef KARST_SAVE_STORAGE_H
#define KARST_SAVE_STORAGE_H

#include "base/bytes.h"

#include <karst/save.h>

typedef enum karst_table {
    TABLE_HEAD,
    TABLE_SPARE_HEAD,
    TABLE_CHUNKS,
    TABLE_SUMMARIES,
    TABLE_BASE,
    TABLE_LOG,
    TABLE_UNDO,
    TABLE_BLOBS,
    TABLE_COUNT,
} karst_table;

static inline const char *table_name(karst_table table) {
    static const char *const names[TABLE_COUNT] = {"head", "spare_head", "chunks", "summaries",
                                                   "base", "log",        "undo",   "blobs"};
    return names[table];
}

enum { KEY_MAX_BYTES = 64, VALUE_MAX_BYTES = (1 << 28) + (1 << 21) };

// Keys are ordered as strings of bytes.
typedef struct karst_key {
    uint8_t size;
    uint8_t bytes[KEY_MAX_BYTES];
} karst_key;

// The rows of a table from `first` to `last`, both included.
typedef struct karst_range {
    karst_table table;
    karst_key first, last;
} karst_range;

// `value` is empty unless values were asked for. It must not call the storage.
typedef karst_result (*karst_row_visitor)(void *context, const karst_key *key, karst_reader value);

typedef struct karst_storage karst_storage;

// Any thread may scan, also during a transaction. The other calls are for one thread at a time.
// KARST_ERROR_FORMAT means damage.
struct karst_storage {
    // Visits up to `limit` rows in order. It may or may not see a transaction that is under way.
    karst_result (*scan)(karst_storage *storage, const karst_range *range, bool with_values,
                         size_t limit, karst_row_visitor visit, void *context);
    karst_result (*begin)(karst_storage *storage);
    karst_result (*put)(karst_storage *storage, karst_table table, const karst_key *key,
                        karst_reader value);
    karst_result (*erase)(karst_storage *storage, const karst_range *range);
    // Ends a transaction. If `result` is KARST_OK it makes all of it durable, or fails; otherwise
    // it drops it, and returns `result` with its message.
    karst_result (*end)(karst_storage *storage, karst_result result);
    // Looks for damage in the storage's own structures.
    karst_result (*verify)(karst_storage *storage);
    void (*close)(karst_storage *storage);
};

// Opens a world file. If it is new, it is empty and appears at `path` with the first transaction,
// which must come before any scan. A file that exists does not change until a transaction begins.
karst_result karst_sqlite_open(karst_heap *heap, const char *path, karst_open_mode mode,
                               karst_storage **storage, bool *is_new);

// Opens an empty temporary file that goes with the storage, or with the program.
karst_result karst_sqlite_open_temporary(karst_heap *heap, karst_storage **storage);

#endif
