// The version of the linked library.
#include <karst/base.h>

const char *karst_version(void) {
    return KARST_VERSION;
}
