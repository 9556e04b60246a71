// Preloaded into Godot, so that a sanitizer sees the addon. Godot would have the library bind
// malloc() past the sanitizer's, and would unload it before the leaks are counted.
#include <dlfcn.h>
#include <string.h>

__attribute__((visibility("default"))) void *dlopen(const char *file, int mode) {
    void *found = dlsym(RTLD_NEXT, "dlopen");
    void *(*next)(const char *, int);
    memcpy(&next, &found, sizeof next);
    return next(file, (mode & ~RTLD_DEEPBIND) | RTLD_NODELETE);
}
