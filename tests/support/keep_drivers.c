// Linked into programs that render under AddressSanitizer. Mesa keeps a few blocks in its globals,
// which look like leaks once the Vulkan loader has unloaded it. So nothing is unloaded.
#include <dlfcn.h>

__attribute__((visibility("default"))) int dlclose(void *handle) {
    (void)handle;
    return 0;
}
