target_sources(karst_core PRIVATE
    band.c
    brick.c
    cast.c
    chunk.c
    codec.c
    content_hash.c
    feed.c
    levels.c
    liquid.c
    materials.c
    mip.c
    pieces.c
    region.c
    rounding.c
    store.c
    writer.c)
karst_add_simd_sources(karst_core AVX2 levels_avx2.c)
