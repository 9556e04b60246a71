// Structs that start with their own size, so that they can grow between releases.
#ifndef KARST_BASE_OPTIONS_H
#define KARST_BASE_OPTIONS_H

#include <karst/base.h>

// Copies the library's struct to a caller's of `size` bytes, and records that size in it.
void karst_options_write(void *theirs, size_t size, const void *ours, size_t our_size);

// Lays a caller's struct over the library's, which already holds the defaults. `type` names the
// struct in messages.
karst_result karst_options_read(void *ours, size_t our_size, const void *theirs, const char *type);

// The same where NULL asks for the defaults.
static inline karst_result options_read_if_given(void *ours, size_t our_size, const void *theirs,
                                                 const char *type) {
    return theirs ? karst_options_read(ours, our_size, theirs, type) : KARST_OK;
}

// Fails, naming the value, unless it is from `low` to `high`.
karst_result karst_check_range(double value, double low, double high, const char *name);

// An entry of a caller's array, in which the first one's size is the stride.
const void *karst_options_at(const void *first, size_t index);

#endif
