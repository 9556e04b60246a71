target_sources(karst_world PRIVATE
    residency.c)
