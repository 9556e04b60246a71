add_executable(platforms_probe probe.c)
karst_configure_target(platforms_probe)
set_target_properties(platforms_probe PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(platforms_probe PRIVATE karst::core)

karst_add_python_test(pins)
