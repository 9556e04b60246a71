# A game outside the checkout, with flags of its own. The tests write get_karst.cmake from
# docs/install.md, to fetch Karst or to find it.
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES C CXX)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-ffast-math -march=native)
add_link_options(-ffast-math) # This also turns denormals off at start-up.
include(get_karst.cmake)

add_executable(core_user core_user.cpp)
target_link_libraries(core_user PRIVATE karst::core)

if(TARGET karst::world)
    find_package(Threads REQUIRED)
    add_executable(game game.cpp)
    add_executable(errors errors.cpp)
    target_link_libraries(game PRIVATE karst::world)
    target_link_libraries(errors PRIVATE karst::world Threads::Threads)
endif()
