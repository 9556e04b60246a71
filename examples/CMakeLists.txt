add_executable(example-dig dig.c)
karst_configure_target(example-dig)
target_link_libraries(example-dig PRIVATE karst::world)

add_executable(example-mesh-array mesh_array.c)
karst_configure_target(example-mesh-array)
target_link_libraries(example-mesh-array PRIVATE karst::core)

add_executable(example-sculpt sculpt.c)
karst_configure_target(example-sculpt)
target_link_libraries(example-sculpt PRIVATE karst::core)

add_executable(example-mesh-world mesh_world.c)
karst_configure_target(example-mesh-world)
target_link_libraries(example-mesh-world PRIVATE karst::world)

add_subdirectory(mine)

if(UNIX AND TARGET karst::udp AND TARGET karst::audio)
    add_subdirectory(game)
    karst_configure_target(prospector)
endif()

if(TARGET karst::render)
    add_subdirectory(embed)
endif()
