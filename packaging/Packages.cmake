# Tells CPack how to make the tarball and the .deb.
set(CPACK_PACKAGE_CONTACT "The Karst authors" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_VENDOR "The Karst authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "voxel engine for worlds that can be dug")
set(CPACK_PACKAGE_DESCRIPTION [[
Karst is a set of C libraries for games whose worlds can be dug, built,
flooded and brought down. This package holds the shared and the static
libraries, their headers, the command line, the sandbox and the manual.]])
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
string(TOLOWER "karst-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}"
    CPACK_PACKAGE_FILE_NAME)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_GENERATOR TGZ)
find_program(KARST_SHLIBDEPS dpkg-shlibdeps)
if(KARST_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(TARGET karst_render)
    # Vulkan is loaded at run time, so dpkg-shlibdeps cannot see it.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libvulkan1, mesa-vulkan-drivers | vulkan-icd")
endif()
# These serve karst/vulkan.h, the static libraries, and modules of game logic.
set(suggested libvulkan-dev libpng-dev libcjson-dev libmeshoptimizer-dev libsqlite3-dev libzstd-dev
    libxxhash-dev libenet-dev libsodium-dev libmysofa-dev libsndfile1-dev pkgconf clang lld)
list(JOIN suggested ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)

# What another package that links these libraries must depend on.
set(shlibs "")
foreach(name IN LISTS KARST_LIBRARIES)
    string(APPEND shlibs "libkarst_${name} ${PROJECT_VERSION_MAJOR} "
        "karst (>= ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})\n")
endforeach()
file(CONFIGURE OUTPUT shlibs CONTENT "${shlibs}")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/shlibs)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
