target_sources(karst_core PRIVATE
    noise.c
    octave.c)
karst_add_simd_sources(karst_core AVX2 octave_avx2.c)
karst_add_simd_sources(karst_core AVX512 octave_avx512.c)
