find_package(SQLite3 REQUIRED)

add_library(karst_test_files STATIC files.c)
karst_configure_target(karst_test_files)
target_link_libraries(karst_test_files PUBLIC karst::world karst_test_support SQLite::SQLite3)

karst_add_test(archive LIBRARIES karst_test_files)
karst_add_test(damage SOURCES faulty_disk.c LIBRARIES karst_test_files)
karst_add_test(faults SOURCES faulty_disk.c LIBRARIES karst_test_files)
karst_add_test(file LIBRARIES karst_test_files)
karst_add_test(fixture LIBRARIES karst_test_files)
karst_add_test(history LIBRARIES karst_test_files)
karst_add_test(kill LIBRARIES karst_test_files)
karst_add_test(refusal LIBRARIES karst_test_files)
karst_add_test(restore SOURCES faulty_disk.c LIBRARIES karst_test_files)
karst_add_test(smooth LIBRARIES karst_test_files)
karst_add_test(threads THREADS LIBRARIES karst_test_files)
target_compile_definitions(save_fixture_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

karst_add_test(stored SOURCES facts.c story.c
    LIBRARIES karst::logic karst::net karst_test_files PkgConfig::zstd)
target_compile_definitions(save_stored_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
