# What is installed, and the packages that hold it.
include(GNUInstallDirs)

# Depends on all that is installed, which is less than a whole build.
add_custom_target(karst_installed)

include(Libraries.cmake)
include(Programs.cmake)
include(Documents.cmake)
if(PROJECT_IS_TOP_LEVEL)
    include(Packages.cmake)
endif()
