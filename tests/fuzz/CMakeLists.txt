find_package(ZLIB REQUIRED)

if(TARGET karst::audio)
    set(optional sound)
endif()

# Each is a program for libFuzzer with KARST_FUZZ, and otherwise a quick test of seeded inputs.
foreach(name client mesh op prefab relief server vox ${optional})
    karst_add_test(${name} SOURCES fuzz.c LIBRARIES karst::net ZLIB::ZLIB
        $<TARGET_NAME_IF_EXISTS:karst::audio>)
    if(KARST_FUZZ)
        target_compile_definitions(fuzz_${name}_test PRIVATE KARST_FUZZ)
        target_link_options(fuzz_${name}_test PRIVATE -fsanitize=fuzzer)
        set_tests_properties(fuzz/${name} PROPERTIES DISABLED ON)
    endif()
endforeach()
