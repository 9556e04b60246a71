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

# This builds Karst anew with a parent's flags, so a sanitizer would add nothing to it.
if(NOT KARST_SANITIZE)
    karst_add_python_test(subproject)
    set_tests_properties(package/subproject PROPERTIES COST 100) # Long tests start first.
endif()
