target_sources(karst_core PRIVATE
    band.c
    brick.c
    cast.c
    chunk.c
    codec.c
    content_hash.c
    feed.c
    liquid.c
    materials.c
    mip.c
    pieces.c
    region.c
    rounding.c
    store.c
    writer.c)
