# Where the tests and benchmarks find wasmtime.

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
