karst_add_test(together THREADS
    SOURCES acts.c audit.c gauges.c soak.c watcher.c ../net/rig.c ../surface/screen.c
    LIBRARIES karst::net karst_test_files)
if(KARST_SANITIZE)
    target_compile_definitions(soak_together_test PRIVATE SOAK_IS_SANITISED)
endif()
