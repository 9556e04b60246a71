# How Karst's own targets are compiled. Every option is private, so none leaks to a parent project.

# Gives a target the project's language level, warnings, float rules and sanitizers.
function(karst_configure_target target)
    set_target_properties(${target} PROPERTIES
        C_STANDARD 17 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
        C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
    if(MSVC)
        target_compile_options(${target} PRIVATE /W3 /fp:precise $<$<BOOL:${KARST_WERROR}>:/WX>)
        target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
        return()
    endif()
    # These follow a parent's flags on the command line, so they undo its fast-math.
    target_compile_options(${target} PRIVATE
        -fno-fast-math -ffp-contract=off -fno-math-errno
        -Wall -Wextra -Wpedantic -Wshadow -Wvla -Wconversion -Wno-sign-conversion
        $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
        $<$<BOOL:${KARST_WERROR}>:-Werror>)
    if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
        target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    endif()
    if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
        # C99's printf, and a stat() that knows files of over 2 GiB.
        target_compile_definitions(${target} PRIVATE __USE_MINGW_ANSI_STDIO=1 _FILE_OFFSET_BITS=64)
        # MinGW's isfinite() and signbit() name the float form for every argument.
        target_compile_options(${target} PRIVATE -Wno-float-conversion)
    endif()
    if(KARST_FUZZ)
        # With forced inlining, Clang takes minutes over each instrumented kernel.
        target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link -Dalways_inline=unused
            -fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/tests/fuzz/unguided.txt)
        target_link_options(${target} PUBLIC -fsanitize=fuzzer-no-link)
    endif()
    if(KARST_SANITIZE)
        target_compile_options(${target} PRIVATE
            -fsanitize=${KARST_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
        target_link_options(${target} PUBLIC -fsanitize=${KARST_SANITIZE})
    endif()
endfunction()

# Adds sources that are compiled for one x86-64 instruction set (AVX2 or AVX512), and left out on
# other processors. Only code that has checked karst_simd_detect() may call into them.
function(karst_add_simd_sources target set)
    if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
        return()
    endif()
    set(flags -mavx2 -mfma -mbmi -mbmi2 -mlzcnt -mpopcnt)
    if(MSVC)
        set(flags /arch:${set})
    elseif(set STREQUAL "AVX512")
        list(APPEND flags -mavx512f -mavx512bw -mavx512dq -mavx512vl)
    endif()
    if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
        # GCC spills wide vectors with aligned moves, but cannot align a Win64 stack for them.
        list(APPEND flags -Wa,-muse-unaligned-vector-move)
    endif()
    target_sources(${target} PRIVATE ${ARGN})
    set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target}
        PROPERTIES COMPILE_OPTIONS "${flags}")
endfunction()
