// Structs that start with their own size, so that they can grow between releases.
#include "base/options.h"

#include "base/error.h"

#include <string.h>

void karst_options_write(void *theirs, size_t size, const void *ours, size_t our_size) {
    uint32_t recorded = (uint32_t)size;
    if (!theirs || size < sizeof recorded) {
        return;
    }
    memcpy(theirs, ours, MIN(size, our_size));
    if (size > our_size) {
        memset((char *)theirs + our_size, 0, size - our_size);
    }
    memcpy(theirs, &recorded, sizeof recorded);
}

karst_result karst_options_read(void *ours, size_t our_size, const void *theirs, const char *type) {
    if (!theirs) {
        return FAIL(KARST_ERROR_ARGUMENT, "the %s is NULL", type);
    }
    uint32_t size;
    memcpy(&size, theirs, sizeof size);
    if (size <= sizeof size) {
        return FAIL(KARST_ERROR_ARGUMENT, "the %s has no `size`: start from its defaults", type);
    }
    if (size > our_size) {
        return FAIL(KARST_ERROR_UNSUPPORTED,
                    "the %s has a `size` of %u, and Karst " KARST_VERSION " knows %u bytes of it",
                    type, size, (unsigned)our_size);
    }
    memcpy((char *)ours + sizeof size, (const char *)theirs + sizeof size, size - sizeof size);
    return KARST_OK;
}

const void *karst_options_at(const void *first, size_t index) {
    uint32_t stride;
    memcpy(&stride, first, sizeof stride);
    return (const char *)first + index * stride;
}

karst_result karst_check_range(double value, double low, double high, const char *name) {
    if (!(value >= low && value <= high)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the %s is %g; it must be from %.7g to %.7g", name, value,
                    low, high);
    }
    return KARST_OK;
}
