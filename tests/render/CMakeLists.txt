foreach(name brush hits input levels light mirror overlay pool scale)
    karst_add_test(${name} LIBRARIES karst::render)
endforeach()

# The lighting.
foreach(name denoise emitters indirect lights)
    karst_add_test(${name} LIBRARIES karst::render)
endforeach()

find_package(PNG REQUIRED)
karst_add_test(golden LIBRARIES karst::render PNG::PNG)
set_tests_properties(render/golden PROPERTIES WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/golden)

find_package(X11 REQUIRED)
karst_add_test(present DISPLAY SOURCES screen.c LIBRARIES karst::render X11::X11)
karst_add_test(host LIBRARIES karst::render)
foreach(name atlas contours liquids looks see_through)
    karst_add_test(${name} LIBRARIES karst::render)
endforeach()
foreach(name instances raster raster_levels raster_liquids)
    karst_add_test(${name} LIBRARIES karst::render)
endforeach()
karst_add_test(views LIBRARIES karst::render)
karst_add_test(composite LIBRARIES karst::render)
karst_add_test(compiling LIBRARIES karst::render)
# These reach into the device's table of functions, to watch calls and to make them fail.
foreach(target render_compiling_test render_present_test render_host_test render_views_test)
    target_include_directories(${target} SYSTEM PRIVATE
        ${PROJECT_BINARY_DIR}/generated/volk ${KARST_VOLK_DIR} ${KARST_VULKAN_INCLUDE_DIR})
endforeach()

if(TARGET example-embed)
    karst_add_python_test(embed)
endif()

# Debian 12's lavapipe has no mesh shaders, so it shows their refusal. That of sid has them.
karst_add_test(gpu_mesh LIBRARIES karst::render)
karst_add_test(gpu_mesh_draw LIBRARIES karst::render)
set(sid ${PROJECT_SOURCE_DIR}/build-tools/godot)
file(GLOB driver ${sid}/usr/share/vulkan/icd.d/lvp_icd*.json)
if(NOT KARST_SANITIZE) # The sanitizers' libraries are the system's, and sid has its own loader.
    add_test(NAME render/gpu_mesh_draw/mesh_shaders
        COMMAND ${sid}/run $<TARGET_FILE:render_gpu_mesh_draw_test> --mesh-shaders)
    set_tests_properties(render/gpu_mesh_draw/mesh_shaders PROPERTIES
        ENVIRONMENT VK_DRIVER_FILES=${driver} DISABLED $<NOT:$<BOOL:${driver}>>)
endif()
