# How games' logic is built as WebAssembly. The installed package has this file too.

# Sets KARST_CAN_BUILD_GUESTS. Modules need a clang that has the wasm32 target, and lld.
function(karst_find_guest_tools)
    find_program(KARST_GUEST_CLANG clang)
    find_program(KARST_GUEST_LINKER wasm-ld)
    set(targets "")
    if(KARST_GUEST_CLANG AND KARST_GUEST_LINKER)
        execute_process(COMMAND ${KARST_GUEST_CLANG} --print-targets
            OUTPUT_VARIABLE targets ERROR_QUIET)
    endif()
    set(found OFF)
    if(targets MATCHES wasm32)
        set(found ON)
    endif()
    set(KARST_CAN_BUILD_GUESTS ${found} CACHE INTERNAL "")
endfunction()

# karst_add_guest(target output.wasm source... [OPTIONS ...]) builds a module.
function(karst_add_guest target output)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "OPTIONS")
    get_property(include GLOBAL PROPERTY KARST_INCLUDE_DIR)
    set(sources)
    foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
        cmake_path(ABSOLUTE_PATH source)
        list(APPEND sources ${source})
    endforeach()
    add_custom_command(OUTPUT ${output} VERBATIM COMMAND_EXPAND_LISTS
        DEPENDS ${sources} ${include}/karst/guest.h ${include}/karst/edit.h
        COMMAND ${KARST_GUEST_CLANG} --target=wasm32 -O2 -mbulk-memory -nostdlib -Wall -Wextra
            $<$<BOOL:${KARST_WERROR}>:-Werror> -Wl,--no-entry,--stack-first -I${include}
            ${arg_OPTIONS} ${sources} -o ${output})
    add_custom_target(${target} ALL DEPENDS ${output})
endfunction()

karst_find_guest_tools()
