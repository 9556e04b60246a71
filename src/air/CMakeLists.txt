target_sources(karst_world PRIVATE
    aperture.c
    clearance.c
    pockets.c
    rooms.c
    tours.c
    tracker.c
    way.c)
