# volk keeps each Vulkan function in a variable of the function's own name, which would clash with a
# game's Vulkan. So the build wraps it in a header that gives every name Karst's prefix.
file(READ ${KARST_VOLK_DIR}/volk.h declarations)
string(REGEX MATCHALL " (vk[A-Z][A-Za-z0-9]+;|volk[A-Z][A-Za-z]+\\()" names "${declarations}")
list(FILTER names INCLUDE REGEX "[a-z]")
list(REMOVE_DUPLICATES names)
list(TRANSFORM names REPLACE "^ ([A-Za-z0-9]+).*" "#define \\1 karst_\\1")
list(JOIN names "\n" renames)
set(wrapped ${PROJECT_BINARY_DIR}/generated/volk)
file(CONFIGURE OUTPUT ${wrapped}/karst_volk.h CONTENT "${renames}\n#include <volk.h>\n")
file(CONFIGURE OUTPUT ${wrapped}/karst_volk.c
    CONTENT "#include <karst_volk.h>\n#include <volk.c>\n")

target_sources(karst_render PRIVATE
    buffer.c choose.c commands.c device.c host.c image.c instance.c layout.c present.c program.c
    surface.c swapchain.c ${wrapped}/karst_volk.c)
target_sources(karst_render PRIVATE draw.c target.c)
target_include_directories(karst_render SYSTEM PRIVATE
    ${wrapped} ${KARST_VOLK_DIR} ${KARST_VULKAN_INCLUDE_DIR})
