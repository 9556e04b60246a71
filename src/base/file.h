// Whole files, by UTF-8 path. Every failure's message names the file and the cause.
#ifndef KARST_BASE_FILE_H
#define KARST_BASE_FILE_H

#include "base/bytes.h"

#include <stdio.h>

enum { PATH_SIZE = 4096 }; // With the final NUL.

// What messages call a path, which may be NULL for the standard input.
static inline const char *input_name(const char *path) {
    return path ? path : "standard input";
}

// Reads all of a file, or of the standard input if `path` is NULL, into an empty array. It stops as
// soon as there are more than `limit` bytes. Release the array whether or not this works.
karst_result karst_file_read(karst_heap *heap, const char *path, size_t limit, karst_bytes *bytes);

// A file that appears whole or not at all: it is written beside its place, and renamed when done.
// A device or a pipe is written directly, and a link stays a link.
typedef struct karst_output {
    FILE *stream;
    const char *path; // The caller's, which must outlast the output.
    char target[PATH_SIZE];
    char temporary[PATH_SIZE]; // Empty when writing directly.
    int error;                 // The errno of the first write that failed.
} karst_output;

// After success, end with karst_output_commit() or karst_output_abandon().
karst_result karst_output_open(karst_output *output, const char *path);

// A failure is remembered, and reported by karst_output_commit().
void karst_output_write(karst_output *output, const void *bytes, size_t size);

// Puts the file in place, durably. After a failure, what was there before still is.
karst_result karst_output_commit(karst_output *output);

void karst_output_abandon(karst_output *output);

// Opens a file to write and read back, on the disk that `path` is on. Where the system allows, it
// has no name, so that nothing is left if the program is killed. End with karst_output_abandon().
karst_result karst_output_open_scratch(karst_output *output, const char *path);

// Fails as karst_output_open() would, and leaves nothing behind.
karst_result karst_output_check(const char *path);

#endif
