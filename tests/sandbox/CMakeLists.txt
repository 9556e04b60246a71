foreach(name controls game governor panel rigid)
    karst_add_test(${name} LIBRARIES karst_sandbox)
endforeach()

# The sandbox, with a way to plug in a virtual gamepad and to lose the device.
add_executable(karst-sandbox-rigged ${PROJECT_SOURCE_DIR}/apps/sandbox/main.c rig.c)
karst_configure_target(karst-sandbox-rigged)
set_target_properties(karst-sandbox-rigged PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(karst-sandbox-rigged PRIVATE karst_sandbox)
target_link_options(karst-sandbox-rigged PRIVATE LINKER:--wrap=SDL_PollEvent,--wrap=karst_render)

foreach(name offscreen sound together window)
    karst_add_python_test(${name})
    set_property(TEST sandbox/${name} APPEND PROPERTY ENVIRONMENT
        PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli KARST_SANITIZE=${KARST_SANITIZE})
endforeach()
set_tests_properties(sandbox/offscreen PROPERTIES COST 100) # Long tests start first.
