# How games' logic is built as WebAssembly, and where the tests and benchmarks find wasmtime.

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
    set(include ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../include)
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

# Links the wasmtime that ./dev has installed, if any, into the folders of the programs and the
# tests, where they look for it. Sets KARST_HAS_WASMTIME.
function(karst_link_wasmtime)
    file(GLOB found
        ${PROJECT_SOURCE_DIR}/build-tools/wasmtime/lib/*/site-packages/wasmtime/*/_libwasmtime.*)
    set(KARST_HAS_WASMTIME OFF PARENT_SCOPE)
    foreach(library IN LISTS found)
        cmake_path(GET library EXTENSION extension)
        foreach(folder IN ITEMS ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/tests)
            file(MAKE_DIRECTORY ${folder})
            file(CREATE_LINK ${library} ${folder}/libwasmtime${extension} SYMBOLIC COPY_ON_ERROR)
        endforeach()
        set(KARST_HAS_WASMTIME ON PARENT_SCOPE)
    endforeach()
endfunction()

karst_find_guest_tools()
if(PROJECT_IS_TOP_LEVEL)
    karst_link_wasmtime()
endif()
