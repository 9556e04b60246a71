# The shared libraries, karst::<name>_shared. They are linked from the objects of the static ones, so
# nothing is compiled twice and both run the same instructions. Exports.cmake says what they export.

# Sets `obstacle` to the reason why this build cannot have them, if there is one.
function(karst_find_shared_obstacle)
    string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
    set(obstacle "" PARENT_SCOPE)
    if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
        set(obstacle "they need the symbol versions of an ELF system" PARENT_SCOPE)
    elseif(NOT CMAKE_LINKER OR NOT CMAKE_OBJCOPY OR NOT CMAKE_OBJDUMP)
        set(obstacle "they need ld, objcopy and objdump" PARENT_SCOPE)
    elseif(KARST_SANITIZE OR KARST_FUZZ)
        set(obstacle "sanitizers are for the static ones" PARENT_SCOPE)
    elseif(CMAKE_INTERPROCEDURAL_OPTIMIZATION OR CMAKE_INTERPROCEDURAL_OPTIMIZATION_${type}
        OR "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${type}}" MATCHES "-flto")
        set(obstacle "they need objects that are built without link-time optimisation" PARENT_SCOPE)
    endif()
endfunction()

function(karst_add_shared_library name)
    set(target karst_${name}_shared)
    set(folder ${PROJECT_BINARY_DIR}/exports/$<CONFIG>)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Exports.cmake)
    set(record ${PROJECT_SOURCE_DIR}/abi/symbols.txt)
    set(users ${KARST_LIBRARIES})
    list(REMOVE_ITEM users ${name})
    list(TRANSFORM users REPLACE ".+" "$<TARGET_FILE:karst_\\0>")
    add_custom_command(OUTPUT ${folder}/${name}.o ${folder}/${name}.map VERBATIM
        COMMAND ${CMAKE_COMMAND} -DARCHIVE=$<TARGET_FILE:karst_${name}> "-DUSERS=${users}"
            -DOUTPUT=${folder}/${name} -DVERSION=${PROJECT_VERSION} -DRECORD=${record}
            -DLINKER=${CMAKE_LINKER} -DOBJCOPY=${CMAKE_OBJCOPY} -DOBJDUMP=${CMAKE_OBJDUMP}
            -P ${script}
        DEPENDS karst_${name} ${users} ${script} ${record})

    add_library(${target} SHARED ${folder}/${name}.o)
    add_library(karst::${name}_shared ALIAS ${target})
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME karst_${name} EXPORT_NAME ${name}_shared LINKER_LANGUAGE C
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
        INSTALL_RPATH $ORIGIN) # A program's own run path does not serve its libraries' needs.
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

    # Calls within a library are direct, and the rest are bound as it loads, not on an audio thread.
    target_link_options(${target} PRIVATE LINKER:--version-script=${folder}/${name}.map
        LINKER:-Bsymbolic-functions,--as-needed,-z,defs,-z,now,-z,relro)
    get_target_property(over karst_${name} KARST_OVER)
    get_target_property(links karst_${name} KARST_LINKS)
    get_target_property(system karst_core KARST_LINKS)
    if(over)
        target_link_libraries(${target} PUBLIC karst_${over}_shared)
    else()
        target_link_libraries(${target} INTERFACE m) # As the static one does, so that both link alike.
    endif()
    target_link_libraries(${target} PRIVATE ${links} ${system})
endfunction()

# With AUTO, Karst's own build has them wherever it can, and a subproject does not.
function(karst_add_shared_libraries)
    karst_find_shared_obstacle()
    if(NOT KARST_BUILD_SHARED
        OR (KARST_BUILD_SHARED STREQUAL "AUTO" AND (obstacle OR NOT PROJECT_IS_TOP_LEVEL)))
        return()
    elseif(obstacle)
        message(FATAL_ERROR "This build of Karst can have no shared libraries: ${obstacle}.")
    endif()
    add_custom_target(karst_shared)
    foreach(name IN LISTS KARST_LIBRARIES)
        karst_add_shared_library(${name})
        add_dependencies(karst_shared karst_${name}_shared)
    endforeach()
endfunction()
