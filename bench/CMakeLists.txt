set(KARST_BENCH_PROGRAM karst-bench)
karst_add_bench_program(karst-bench)
target_link_libraries(karst-bench PRIVATE karst::world)

# Topics, in the order in which they run.

if(KARST_BENCH_PEERS)
    enable_language(CXX)
    # Peers, each only where its library is found.
endif()
