# How the static libraries are declared. The programs, the tests and a parent project link these.

set(KARST_LIBRARIES "") # The names of those that are built, each after the one that it is over.

# karst_add_library(name ON|OFF|AUTO [OVER name] MODULES folder...) declares karst::<name>, to which
# those folders of src add their sources. It is left out if the library that it is over was.
function(karst_add_library name wanted)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "OVER" "MODULES")
    if(NOT wanted OR (arg_OVER AND NOT arg_OVER IN_LIST KARST_LIBRARIES))
        return()
    endif()
    karst_find_dependencies(${name})
    karst_find_build_tools(${name})
    if(missing)
        list(JOIN missing ", " missing)
        if(wanted STREQUAL "AUTO")
            message(STATUS "karst::${name} is left out, as it needs ${missing}")
            return()
        endif()
        string(TOUPPER ${name} upper)
        message(FATAL_ERROR "karst::${name} needs ${missing}. "
            "Install that, or leave the library out with -DKARST_BUILD_${upper}=OFF.")
    endif()

    set(target karst_${name})
    add_library(${target} STATIC)
    add_library(karst::${name} ALIAS ${target})
    add_library(karst::${name}_static ALIAS ${target})
    karst_configure_target(${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name}_static
        KARST_OVER "${arg_OVER}" KARST_LINKS "${links}" KARST_FLAGS "${flags}")
    if(NOT PROJECT_IS_TOP_LEVEL AND NOT KARST_INSTALL)
        set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON) # Built only if it is linked.
    endif()
    target_include_directories(${target}
        PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        PRIVATE ${PROJECT_SOURCE_DIR}/src)
    if(arg_OVER)
        target_link_libraries(${target} PUBLIC karst_${arg_OVER} PRIVATE ${links})
    else()
        target_link_libraries(${target} PUBLIC ${links})
    endif()
    foreach(module IN LISTS arg_MODULES)
        add_subdirectory(src/${module})
    endforeach()
    set(KARST_LIBRARIES ${KARST_LIBRARIES} ${name} PARENT_SCOPE)
endfunction()
