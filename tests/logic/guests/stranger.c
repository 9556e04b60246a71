// Modules that are no guests. The option that is defined says why.
#include <stdint.h>

#ifdef WANTS_FILES
__attribute__((import_module("wasi_snapshot_preview1"), import_name("fd_close"))) int fd_close(int);
#define VERSION fd_close(1)
#endif

#ifdef CALLS_EARLY
__attribute__((import_module("karst"), import_name("log"))) void host_log(int, int, int);
#define VERSION (host_log(0, 0, 0), 1)
#endif

#ifdef IS_NEWER
#define VERSION 99
#endif

#ifdef HAS_NO_START
#define VERSION 1
#endif

__attribute__((export_name("karst_interface"))) uint32_t version(void) {
    return VERSION;
}
