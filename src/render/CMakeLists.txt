find_program(KARST_GLSLANG NAMES glslang glslangValidator HINTS $ENV{VULKAN_SDK}/bin REQUIRED)

# Each shader becomes a header that holds its SPIR-V as the array karst_<name>_words.
set(embedded ${PROJECT_BINARY_DIR}/generated/shaders)
file(MAKE_DIRECTORY ${embedded})
set(included shared.h ../voxel/layout.h
    shaders/blend.glsl shaders/frame.glsl shaders/march.glsl shaders/mirror.glsl shaders/texel.glsl)
set(headers)
foreach(shader beam brush depth hit overlay scale shade sky)
    add_custom_command(OUTPUT ${embedded}/${shader}_comp.h
        DEPENDS shaders/${shader}.comp ${included} VERBATIM
        COMMAND ${KARST_GLSLANG} --quiet --target-env vulkan1.2 -I${PROJECT_SOURCE_DIR}/src
            --vn karst_${shader}_words -o ${embedded}/${shader}_comp.h
            ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader}.comp)
    list(APPEND headers ${embedded}/${shader}_comp.h)
endforeach()
add_custom_target(karst_shaders DEPENDS ${headers})
add_dependencies(karst_render karst_shaders)
add_dependencies(karst_generated karst_shaders)

target_sources(karst_render PRIVATE
    backlog.c bins.c brush.c compose.c deliver.c font.c frame.c mirror.c nodes.c overlay.c
    passes.c pool.c readback.c renderer.c upload.c window.c)
target_include_directories(karst_render SYSTEM PRIVATE ${embedded})
if(UNIX)
    target_link_libraries(karst_render PRIVATE m)
endif()
