target_sources(karst_world PRIVATE world.c)
