# Each shader becomes a header that holds its SPIR-V as the array karst_<name>_words.
set(embedded ${PROJECT_BINARY_DIR}/generated/shaders)
file(MAKE_DIRECTORY ${embedded})
file(GLOB included CONFIGURE_DEPENDS shaders/*.glsl *shared.h ../voxel/layout.h)
file(GLOB programs CONFIGURE_DEPENDS shaders/*.comp shaders/*.vert shaders/*.frag shaders/*.mesh)
set(headers)
foreach(program ${programs})
    cmake_path(GET program STEM shader)
    cmake_path(GET program FILENAME name)
    string(REPLACE "." "_" name ${name})
    set(header ${embedded}/${name}.h)
    add_custom_command(OUTPUT ${header} DEPENDS ${program} ${included} VERBATIM
        COMMAND ${KARST_GLSLANG} --quiet --target-env vulkan1.2 -I${PROJECT_SOURCE_DIR}/src
            --vn karst_${shader}_words -o ${header} ${program})
    list(APPEND headers ${header})
endforeach()
add_custom_target(karst_shaders DEPENDS ${headers})
add_dependencies(karst_render karst_shaders)
add_dependencies(karst_generated karst_shaders)

# The mirror.
target_sources(karst_render PRIVATE backlog.c mirror.c nodes.c pool.c upload.c window.c)
# Primary visibility.
target_sources(karst_render PRIVATE atlas.c contour_jobs.c contours.c visibility.c)
# Meshing on the GPU.
target_sources(karst_render PRIVATE field_program.c gpu_mesh.c gpu_mesh_draw.c gpu_mesh_read.c)
# Rasterising.
target_sources(karst_render PRIVATE
    raster/cascades.c
    raster/fragments.c raster/ground.c raster/instances.c raster/lists.c raster/mesh_pool.c
    raster/raster.c raster/shadows.c raster/slots.c)
# Lighting.
target_sources(karst_render PRIVATE emitters.c lighting.c lights.c news.c probes.c stir.c)
# The frame, and its way from radiance to the screen.
target_sources(karst_render PRIVATE
    bins.c bloom.c brush.c compose.c deliver.c font.c frame.c ghost.c lens.c options.c overlay.c
    passes.c quality.c readback.c renderer.c still.c view.c)
target_include_directories(karst_render SYSTEM PRIVATE ${embedded})
