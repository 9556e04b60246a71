target_sources(karst_world PRIVATE
    builtin.c
    palette.c
    source.c)
