target_sources(karst_core PRIVATE
    batch.c
    builder.c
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
