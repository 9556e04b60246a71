target_sources(karst_world PRIVATE
    body.c cleave.c collider_shapes.c colliders.c controller.c crowd.c debris.c footing.c gap.c
    hulls.c imprint.c lift.c path.c path_flying.c path_walking.c rods.c shards.c
    shatter.c skin.c solids.c
    sounding.c
    step.c sweep.c walls.c wrap.c)
karst_add_simd_sources(karst_world AVX2 gap_avx2.c walls_avx2.c)

# gcc packs pairs of coordinates into vectors by way of memory, and the loads stall on the stores.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set_property(SOURCE footing.c gap_avx2.c step.c walls.c walls_avx2.c
        TARGET_DIRECTORY karst_world APPEND PROPERTY COMPILE_OPTIONS -fno-tree-slp-vectorize)
endif()
