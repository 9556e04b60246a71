# Installs the libraries, their headers, and their files for CMake and pkg-config.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/karst)

# Has a file of its own for each library and kind, so that a game loads only what it asks for.
function(karst_install_library target name kind)
    add_dependencies(karst_installed ${target})
    install(TARGETS ${target} EXPORT ${name}-${kind} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT ${name}-${kind} NAMESPACE karst:: DESTINATION ${package_folder}/${name}-${kind})
endfunction()

# Installs karst-<name><suffix>.pc. It finds the prefix from its own place, so the tree may be moved.
function(karst_install_pc name suffix libs private_libs)
    get_target_property(over karst_${name} KARST_OVER)
    set(requires "")
    if(over)
        set(requires "karst-${over}${suffix} = ${PROJECT_VERSION}")
    endif()
    file(RELATIVE_PATH up ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
    string(REGEX REPLACE "/$" "" up ${up})
    file(RELATIVE_PATH lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
    file(RELATIVE_PATH include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    set(file ${CMAKE_CURRENT_BINARY_DIR}/karst-${name}${suffix}.pc)
    configure_file(karst.pc.in ${file} @ONLY)
    install(FILES ${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(layers "")
foreach(name IN LISTS KARST_LIBRARIES)
    get_target_property(over karst_${name} KARST_OVER)
    get_target_property(flags karst_${name} KARST_FLAGS)
    list(JOIN flags " " flags)
    string(APPEND layers "    set(under_${name} \"${over}\")\n")
    karst_install_library(karst_${name} ${name} static)
    karst_install_pc(${name} -static "\${libdir}/libkarst_${name}.a ${flags}" "")
    if(TARGET karst_${name}_shared)
        karst_install_library(karst_${name}_shared ${name} shared)
        set(libs "-L\${libdir} -lkarst_${name}")
        if(NOT over)
            string(APPEND libs " -lm")
        endif()
        karst_install_pc(${name} "" "${libs}" "${flags}")
    else()
        karst_install_pc(${name} "" "-L\${libdir} -lkarst_${name} ${flags}" "")
    endif()
endforeach()

configure_package_config_file(karst-config.cmake.in karst-config.cmake
    INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_INCLUDEDIR
    NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(karst-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ../cmake/Dependencies.cmake ../cmake/Guests.cmake
    ${CMAKE_CURRENT_BINARY_DIR}/karst-config.cmake
    ${CMAKE_CURRENT_BINARY_DIR}/karst-config-version.cmake DESTINATION ${package_folder})
install(DIRECTORY ../include/karst TYPE INCLUDE)
