# How benchmark programs are put together from the harness, topics and peers.

# Declares a program that holds the harness and, so far, no topic.
function(karst_add_bench_program target)
    set(harness ${PROJECT_SOURCE_DIR}/bench/harness)
    add_executable(${target} ${harness}/main.c ${harness}/measure.c ${harness}/report.c)
    karst_configure_target(${target})
    target_include_directories(${target} PRIVATE
        ${PROJECT_SOURCE_DIR}/bench ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(${target} PRIVATE karst::core ${CMAKE_DL_LIBS})
    # Peers and libraries are looked for beside the program, so that its folder can be carried.
    set_target_properties(${target} PROPERTIES BUILD_RPATH "$ORIGIN")
    set_property(SOURCE ${harness}/main.c APPEND PROPERTY COMPILE_OPTIONS
        "-DTOPICS=$<JOIN:$<TARGET_PROPERTY:${target},KARST_TOPICS>, >")
endfunction()

# karst_add_bench(group topic [SOURCES ...] [LIBRARIES ...]) adds <group>/<topic>.c, which defines
# BENCH_TOPIC(topic), to the program that KARST_BENCH_PROGRAM names.
function(karst_add_bench group topic)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;LIBRARIES")
    target_sources(${KARST_BENCH_PROGRAM} PRIVATE ${group}/${topic}.c ${arg_SOURCES})
    target_link_libraries(${KARST_BENCH_PROGRAM} PRIVATE ${arg_LIBRARIES})
    set_property(TARGET ${KARST_BENCH_PROGRAM} APPEND PROPERTY KARST_TOPICS
        "TOPIC(${group},${topic})")
endfunction()

# karst_add_bench_peer(name [LIBRARIES ...]) builds peers/<name>.cpp as a module for bench_peer().
# The program runs without it, so its libraries need not be on every machine.
function(karst_add_bench_peer name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES")
    add_library(peer_${name} MODULE peers/${name}.cpp)
    set_target_properties(peer_${name} PROPERTIES
        PREFIX "" SUFFIX .so CXX_STANDARD 17 CXX_EXTENSIONS OFF
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    target_compile_options(peer_${name} PRIVATE -march=native) # A peer runs at its best.
    target_include_directories(peer_${name} PRIVATE
        ${PROJECT_SOURCE_DIR}/bench ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(peer_${name} PRIVATE ${arg_LIBRARIES})
    add_dependencies(${KARST_BENCH_PROGRAM} peer_${name})
endfunction()

# karst_add_bench_cuda_peer(name [OPTION...]) does the same for peers/<name>.cu, if there is nvcc.
function(karst_add_bench_cuda_peer name)
    find_program(KARST_NVCC nvcc)
    if(NOT KARST_NVCC)
        return()
    endif()
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/peers/${name}.cu)
    set(module ${PROJECT_BINARY_DIR}/bin/peer_${name}.so)
    add_custom_command(OUTPUT ${module} DEPENDS ${source} VERBATIM
        COMMAND ${KARST_NVCC} -O3 -std=c++17 -shared -Xcompiler -fPIC
            -gencode arch=compute_90,code=sm_90 -gencode arch=compute_75,code=compute_75
            -I${PROJECT_SOURCE_DIR}/bench ${source} ${ARGN} -o ${module})
    add_custom_target(peer_${name} DEPENDS ${module})
    add_dependencies(${KARST_BENCH_PROGRAM} peer_${name})
endfunction()
