target_sources(karst_core PRIVATE
    block.c
    output.c)
