// Rows as they are stored: compressed, and sealed with a checksum that also covers their table and
// key, so that a row in the wrong place is caught too.
#ifndef KARST_SAVE_ROWS_H
#define KARST_SAVE_ROWS_H

#include "save/keys.h"

// Writes rows within a transaction. Set the first two fields, and zero the rest.
typedef struct karst_row_writer {
    karst_heap *heap;
    karst_storage *storage;
    void *compressor;
    karst_bytes sealed;
} karst_row_writer;

karst_result karst_row_put(karst_row_writer *writer, karst_table table, const karst_key *key,
                           karst_reader content);
void karst_row_writer_release(karst_row_writer *writer);

// Checks a stored value, and replaces `content` with what it holds.
karst_result karst_row_unseal(karst_heap *heap, karst_table table, const karst_key *key,
                              karst_reader value, karst_bytes *content);

// Reads the first row of a range into `content`. `key` gets its key, and has a size of 0 if there
// is none. It is set even if the row turns out to be damaged.
karst_result karst_row_first(karst_heap *heap, karst_storage *storage, const karst_range *range,
                             karst_key *key, karst_bytes *content);

// Reads one row into `content`, if it is there.
karst_result karst_row_get(karst_heap *heap, karst_storage *storage, karst_table table,
                           const karst_key *key, karst_bytes *content, bool *found);

#endif
