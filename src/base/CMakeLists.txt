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
    text.c
    version.c
    wide.c)

if(WIN32)
    target_sources(karst_core PRIVATE file_windows.c thread_windows.c)
else()
    target_sources(karst_core PRIVATE file_posix.c thread_posix.c)
endif()

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
target_link_libraries(karst_core PUBLIC Threads::Threads ${CMAKE_DL_LIBS} $<$<BOOL:${UNIX}>:m>)
