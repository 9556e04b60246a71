cmake_minimum_required(VERSION 3.21)
project(karst VERSION 0.1.0 DESCRIPTION "A voxel engine for worlds that can be dug" LANGUAGES C)

option(KARST_BUILD_WORLD "Build karst::world, which needs the file libraries" ON)
option(KARST_BUILD_RENDER "Build karst::render, which needs Vulkan's headers, volk and glslang" ON)
option(KARST_BUILD_APPS "Build the programs and examples" ${PROJECT_IS_TOP_LEVEL})
option(KARST_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KARST_BUILD_BENCH "Build the benchmarks" OFF)
option(KARST_BENCH_PEERS "Build the C++ and CUDA peers of the benchmarks" ON)
option(KARST_WERROR "Treat warnings as errors" OFF)
set(KARST_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
    endif()
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

include(cmake/Bench.cmake)
include(cmake/Targets.cmake)

if(KARST_BUILD_BENCH)
    # Where a loop happens to lie moves its time by several per cent, so pin that for all sides.
    add_compile_options(-falign-loops=64)
endif()

# Depends on every header that the build writes, so that a linter can have them without a build.
add_custom_target(karst_generated)

karst_add_library(core)
add_subdirectory(src/base)
add_subdirectory(src/voxel)
add_subdirectory(src/field)
add_subdirectory(src/edit)
add_subdirectory(src/mesh)

if(KARST_BUILD_WORLD)
    karst_add_library(world)
    target_link_libraries(karst_world PUBLIC karst::core)
    add_subdirectory(src/format)
    add_subdirectory(src/generate)
    add_subdirectory(src/save)
    add_subdirectory(src/stream)
    add_subdirectory(src/world)
endif()

if(KARST_BUILD_WORLD AND KARST_BUILD_RENDER)
    karst_add_library(render)
    target_link_libraries(karst_render PUBLIC karst::world)
    add_subdirectory(src/gpu)
    add_subdirectory(src/render)
endif()

if(KARST_BUILD_APPS AND KARST_BUILD_WORLD)
    add_subdirectory(apps/common)
    add_subdirectory(apps/cli)
    add_subdirectory(examples)
endif()

if(KARST_BUILD_BENCH)
    add_subdirectory(bench)
endif()

if(KARST_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
