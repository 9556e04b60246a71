target_sources(karst_world PRIVATE
    aperture.c
    clearance.c
    pockets.c
    rooms.c
    tracker.c
    way.c)
