set(KARST_BENCH_PROGRAM karst-bench)
karst_add_bench_program(karst-bench)
target_link_libraries(karst-bench PRIVATE karst::world)

# Topics, in the order in which they run.
karst_add_bench(core carve)
if(TARGET karst::render)
    karst_add_bench(core primary_rays LIBRARIES karst::render)
    karst_add_bench(stream flight SOURCES stream/cave_view.c LIBRARIES karst::render)
    karst_add_bench(stream memory)
    karst_add_bench(stream visibility)
endif()
karst_add_bench(walk characters)

if(KARST_BENCH_PEERS)
    enable_language(CXX)
    # Peers, each only where its library is found.
    karst_add_bench_peer(carve_dense)
    find_library(KARST_OPENVDB openvdb)
    find_library(KARST_TBB tbb)
    if(KARST_OPENVDB AND KARST_TBB)
        karst_add_bench_peer(carve_openvdb LIBRARIES ${KARST_OPENVDB} ${KARST_TBB})
    endif()
    find_path(KARST_NANOVDB nanovdb/util/GridBuilder.h)
    if(KARST_NANOVDB)
        karst_add_bench_cuda_peer(primary_rays
            -I${PROJECT_SOURCE_DIR}/tests -Xcompiler -idirafter,${KARST_NANOVDB})
    endif()
endif()
