# A project of its own: copy this folder anywhere, and build it against an installed Karst.
cmake_minimum_required(VERSION 3.21)
project(prospector LANGUAGES C)

if(NOT TARGET karst::net)
    find_package(karst 1.0 REQUIRED COMPONENTS net udp audio)
endif()

add_executable(prospector ears.c main.c miner.c session.c)
target_link_libraries(prospector PRIVATE karst::net karst::udp karst::audio m)
