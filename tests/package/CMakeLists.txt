# Each public header compiles by itself, as C and as C++.
enable_language(CXX)
file(GLOB headers RELATIVE ${PROJECT_SOURCE_DIR}/include CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/include/karst/*.h)
add_library(package_headers OBJECT)
foreach(header IN LISTS headers)
    foreach(suffix c cpp)
        set(source ${CMAKE_CURRENT_BINARY_DIR}/${header}.${suffix})
        file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n")
        target_sources(package_headers PRIVATE ${source})
    endforeach()
endforeach()
karst_configure_target(package_headers)
set_target_properties(package_headers PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)
target_link_libraries(package_headers PRIVATE karst::core)

# These build programs of their own, for this machine, so a sanitizer would add nothing to them.
if(KARST_SANITIZE OR CMAKE_CROSSCOMPILING OR NOT TARGET karst-sandbox)
    return()
endif()

# karst_add_package_test(name program...) adds a test that CTest lists as disabled without those.
function(karst_add_package_test name)
    karst_add_python_test(${name})
    foreach(program IN LISTS ARGN)
        find_program(KARST_PROGRAM_${program} ${program})
        if(NOT KARST_PROGRAM_${program})
            set_tests_properties(package/${name} PROPERTIES DISABLED ON)
        endif()
    endforeach()
endfunction()

karst_add_package_test(subproject git)
set_tests_properties(package/subproject PROPERTIES COST 100) # Long tests start first.

if(KARST_INSTALL AND TARGET karst_shared AND CMAKE_BUILD_TYPE STREQUAL "Release")
    karst_add_package_test(abi abidiff gcc clang)
    karst_add_package_test(installed dpkg-shlibdeps file)
    karst_add_package_test(manuals mandoc zsh fish)
endif()
