target_sources(karst_world PRIVATE
    builtin.c
    cave.c
    cave_field.c
    cave_samples.c
    corners.c
    field_distances.c
    field_world.c
    gauge.c
    ground.c
    heightmap.c
    land.c
    slopes.c
    palette.c
    prefab.c
    relief.c
    rows.c
    source.c
    terrain.c
    trees.c
    underground.c)
karst_add_simd_sources(karst_world AVX2 cave_field_avx2.c corners_avx2.c gauge_avx2.c)

# The land's clamps only become vector code if floats cannot trap. No result changes.
if(NOT MSVC)
    set_source_files_properties(land.c TARGET_DIRECTORY karst_world
        PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
endif()
