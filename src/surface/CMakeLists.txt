target_sources(karst_world PRIVATE
    cells.c)
