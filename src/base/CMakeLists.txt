target_sources(karst_core PRIVATE
    clock.c
    cpu.c
    error.c
    file.c
    floats.c
    heap.c
    jobs.c
    library.c
    map.c
    options.c
    slabs.c
    text.c
    version.c
    wide.c)

if(WIN32)
    target_sources(karst_core PRIVATE file_windows.c thread_windows.c)
else()
    target_sources(karst_core PRIVATE file_posix.c thread_posix.c)
endif()
