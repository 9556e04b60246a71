add_executable(example-dig dig.c)
karst_configure_target(example-dig)
target_link_libraries(example-dig PRIVATE karst::world)

add_executable(example-mesh-array mesh_array.c)
karst_configure_target(example-mesh-array)
target_link_libraries(example-mesh-array PRIVATE karst::core)

add_executable(example-sculpt sculpt.c)
karst_configure_target(example-sculpt)
target_link_libraries(example-sculpt PRIVATE karst::core)

if(TARGET karst::render)
    add_subdirectory(embed)
endif()
