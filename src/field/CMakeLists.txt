target_sources(karst_core PRIVATE
    batch.c
    builder.c
    compile.c
    encoding.c
    estimate.c
    extent.c
    field.c
    functions.c
    graph.c
    grid.c
    noise.c
    octave.c
    prune.c
    tape.c)
karst_add_simd_sources(karst_core AVX2 batch_avx2.c octave_avx2.c)
karst_add_simd_sources(karst_core AVX512 octave_avx512.c)

target_sources(karst_core PRIVATE
    brush_fill.c
    brush_points.c
    brush_survivors.c
    brush_tape.c
    sieve.c
    stroke.c
    stroke_index.c
    stroke_kernels.c)
karst_add_simd_sources(karst_core AVX2 stroke_kernels_avx2.c)
