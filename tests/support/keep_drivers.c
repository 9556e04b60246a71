// Linked into programs that render under AddressSanitizer. Mesa keeps a few blocks in its globals,
// which look like leaks once the Vulkan loader has unloaded it. So nothing is unloaded.
#include <dlfcn.h>

__attribute__((visibility("default"))) int dlclose(void *handle) {
    (void)handle;
    return 0;
}

// The validation layer's synchronisation checks leak a cycle of their own records with each device,
// and lavapipe 22.3 leaks compiled shaders while it draws the debug view.
// NOLINTBEGIN(bugprone-reserved-identifier): LeakSanitizer looks for this name.
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);

const char *__lsan_default_suppressions(void) {
    return "leak:libVkLayer_khronos_validation.so\nleak:libvulkan_lvp.so";
}
// NOLINTEND(bugprone-reserved-identifier)
