target_sources(karst_core PRIVATE
    block.c
    output.c)

target_sources(karst_core PRIVATE
    border.c
    cell.c
    cubes.c
    dual.c
    morph.c
    polyhedron.c
    smooth.c
    smooth_kernels.c
    sweep.c
    transition.c)
karst_add_simd_sources(karst_core AVX2 smooth_kernels_avx2.c)
if(NOT MSVC)
    # Lets a loop with a choice in it become vector instructions. It changes no result.
    set_property(SOURCE smooth_kernels.c smooth_kernels_avx2.c TARGET_DIRECTORY karst_core
        APPEND PROPERTY COMPILE_OPTIONS -fno-trapping-math)
endif()

target_sources(karst_core PRIVATE
    quad_triangles.c
    quads.c
    tile.c
    tile_kernels.c)
karst_add_simd_sources(karst_core AVX2 tile_kernels_avx2.c)
