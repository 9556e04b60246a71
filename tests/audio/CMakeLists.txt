karst_add_test(clicks LIBRARIES karst::audio)
karst_add_test(kernels LIBRARIES karst::audio)
karst_add_test(rooms LIBRARIES karst::audio)
karst_add_test(voices SIMD LIBRARIES karst::audio)

find_package(PkgConfig REQUIRED)
pkg_check_modules(mysofa REQUIRED IMPORTED_TARGET libmysofa)
karst_add_test(head LIBRARIES karst::audio PkgConfig::mysofa)
target_compile_definitions(audio_head_test PRIVATE DEFAULT_HEAD="${KARST_DEFAULT_HEAD}")

karst_add_test(threads THREADS LIBRARIES karst::audio)
foreach(call malloc calloc free pthread_mutex_lock pthread_mutex_trylock pthread_rwlock_rdlock)
    target_link_options(audio_threads_test PRIVATE LINKER:--wrap=${call})
endforeach()
