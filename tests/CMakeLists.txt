find_package(cmocka CONFIG REQUIRED)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_library(karst_test_support STATIC support/allocator.c)
karst_configure_target(karst_test_support)
target_include_directories(karst_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src ${CMOCKA_INCLUDE_DIR})
target_link_libraries(karst_test_support PUBLIC karst::core ${CMOCKA_LIBRARIES})

if(TARGET karst::render AND KARST_SANITIZE MATCHES address)
    target_sources(karst_render INTERFACE support/keep_drivers.c)
endif()

# karst_add_test(name [SIMD] [THREADS] [SOURCES ...] [LIBRARIES ...]) builds <name>_test.c.
# SIMD runs it once for each instruction set; THREADS puts it among those run under ThreadSanitizer.
function(karst_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "SIMD;THREADS" "" "SOURCES;LIBRARIES")
    get_filename_component(module ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    set(target ${module}_${name}_test)
    add_executable(${target} ${name}_test.c ${arg_SOURCES})
    karst_configure_target(${target})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_link_libraries(${target} PRIVATE ${arg_LIBRARIES} karst_test_support)
    add_test(NAME ${module}/${name} COMMAND ${target})
    if(arg_THREADS)
        set_tests_properties(${module}/${name} PROPERTIES LABELS threads)
        add_dependencies(karst_thread_tests ${target})
    endif()
    if(arg_SIMD)
        foreach(set none avx2)
            add_test(NAME ${module}/${name}/${set} COMMAND ${target})
            set_tests_properties(${module}/${name}/${set} PROPERTIES ENVIRONMENT KARST_SIMD=${set})
        endforeach()
    endif()
endfunction()

# karst_add_python_test(name) runs <name>_test.py, with the folder of the programs in KARST_BIN.
function(karst_add_python_test name)
    get_filename_component(module ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    add_test(NAME ${module}/${name}
        COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
    set_tests_properties(${module}/${name} PROPERTIES
        ENVIRONMENT KARST_BIN=${PROJECT_BINARY_DIR}/bin)
endfunction()

add_custom_target(karst_thread_tests)

add_subdirectory(tools)
add_subdirectory(bench)
add_subdirectory(base)
add_subdirectory(format)
add_subdirectory(field)
add_subdirectory(generate)
add_subdirectory(voxel)
add_subdirectory(edit)
add_subdirectory(save)
add_subdirectory(stream)
add_subdirectory(world)

if(TARGET karst)
    add_subdirectory(cli)
    add_subdirectory(package)
endif()
