# A game that builds Karst as a subproject, with flags of its own. It is in C++, so that it also
# shows that the headers link from there.
cmake_minimum_required(VERSION 3.21)
project(parent LANGUAGES C CXX)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-O2 -ffast-math -march=native)
add_link_options(-ffast-math) # This also turns denormals off at start-up.
add_subdirectory(../../.. karst)

add_executable(core_user core_user.cpp)
target_link_libraries(core_user PRIVATE karst::core)

if(TARGET karst::world)
    add_executable(game game.cpp)
    target_link_libraries(game PRIVATE karst::world)
endif()
