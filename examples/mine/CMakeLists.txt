add_executable(example-mine main.c mine.c)
karst_configure_target(example-mine)
target_link_libraries(example-mine PRIVATE karst::logic)

if(KARST_CAN_BUILD_GUESTS)
    karst_add_guest(example-mine-module ${PROJECT_BINARY_DIR}/bin/mine.wasm mine.c)
endif()
