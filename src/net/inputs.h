// The record of inputs. It lies in the world's blobs, in numbered pages, so it is saved with the
// ops.
#ifndef KARST_NET_INPUTS_H
#define KARST_NET_INPUTS_H

#include "net/wire.h"

typedef struct karst_input_book {
    karst_world *world;
    uint64_t first_page, end_page; // The last is the one that is being written, if there is one.
    uint64_t last_number;          // Of an input.
    karst_bytes page;
    bool is_unsaved;
} karst_input_book;

// Finds the end of a world's record, and drops the pages that its log has been compacted past.
// Close the book whether or not this works.
karst_result karst_input_book_open(karst_input_book *book, karst_world *world);
void karst_input_book_close(karst_input_book *book);

karst_result karst_input_book_add(karst_input_book *book, const karst_server_input *input);

// Hands what has been added to the world.
karst_result karst_input_book_save(karst_input_book *book);

#endif
