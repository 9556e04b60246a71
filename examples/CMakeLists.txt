add_executable(example-dig dig.c)
karst_configure_target(example-dig)
target_link_libraries(example-dig PRIVATE karst::world)

if(TARGET karst::render)
    add_subdirectory(embed)
endif()
