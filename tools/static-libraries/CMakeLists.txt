# The libraries under karst::world as archives that can go into a shared library, built from the
# Debian source packages in SOURCES. Each has only the parts that Karst uses.
cmake_minimum_required(VERSION 3.21)
project(karst_libraries LANGUAGES C CXX)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-O2 -DNDEBUG -w -ffunction-sections -fdata-sections)

# add_archive(name FILES pattern... HEADERS file... [FOLDER of the headers] [DEFINITIONS ...])
function(add_archive name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER" "FILES;HEADERS;DEFINITIONS")
    file(GLOB files ${arg_FILES})
    add_library(${name} STATIC ${files})
    target_compile_definitions(${name} PRIVATE ${arg_DEFINITIONS})
    install(TARGETS ${name} DESTINATION lib)
    install(FILES ${arg_HEADERS} DESTINATION include/${arg_FOLDER})
endfunction()

function(add_pkg_config name version)
    set(file ${PROJECT_BINARY_DIR}/lib${name}.pc)
    file(WRITE ${file} "Name: ${name}\nDescription: ${name}\nVersion: ${version}\n"
        "Cflags: -I\${pcfiledir}/../../include\nLibs: -L\${pcfiledir}/.. -l${name}\n")
    install(FILES ${file} DESTINATION lib/pkgconfig)
endfunction()

set(sqlite ${SOURCES}/sqlite3/amalgamation)
add_archive(sqlite3 FILES ${sqlite}/sqlite3.c HEADERS ${sqlite}/sqlite3.h
    DEFINITIONS SQLITE_OMIT_LOAD_EXTENSION SQLITE_OMIT_JSON SQLITE_OMIT_DEPRECATED
        $<$<BOOL:${UNIX}>:HAVE_USLEEP HAVE_FDATASYNC>)

set(zstd ${SOURCES}/libzstd/lib)
add_archive(zstd FILES ${zstd}/common/*.c ${zstd}/compress/*.c ${zstd}/decompress/*.c
    HEADERS ${zstd}/zstd.h ${zstd}/zstd_errors.h DEFINITIONS ZSTD_DISABLE_ASM)
add_pkg_config(zstd 1.5)

add_archive(xxhash FILES ${SOURCES}/xxhash/xxhash.c HEADERS ${SOURCES}/xxhash/xxhash.h)
add_pkg_config(xxhash 0.8)

set(zlib ${SOURCES}/zlib)
add_archive(z FILES ${zlib}/[acditz]*.c HEADERS ${zlib}/zlib.h ${zlib}/zconf.h)

set(png ${SOURCES}/libpng1.6)
configure_file(${png}/scripts/pnglibconf.h.prebuilt pnglibconf.h COPYONLY)
add_archive(png FILES ${png}/png.c ${png}/png[egmprsw]*.c ${png}/pngtrans.c
    HEADERS ${png}/png.h ${png}/pngconf.h ${PROJECT_BINARY_DIR}/pnglibconf.h)
target_include_directories(png PRIVATE ${zlib} ${PROJECT_BINARY_DIR})

add_archive(cjson FILES ${SOURCES}/cjson/cJSON.c HEADERS ${SOURCES}/cjson/cJSON.h FOLDER cjson
    DEFINITIONS CJSON_HIDE_SYMBOLS)

set(meshoptimizer ${SOURCES}/meshoptimizer/src)
add_archive(meshoptimizer FILES ${meshoptimizer}/*.cpp HEADERS ${meshoptimizer}/meshoptimizer.h)

# Windows has no other source for what the tests and karst::render are compiled with.
if(WIN32)
    set(cmocka ${SOURCES}/cmocka)
    add_archive(cmocka FILES ${cmocka}/src/cmocka.c HEADERS ${cmocka}/include/cmocka.h
        DEFINITIONS HAVE_INTTYPES_H HAVE_MALLOC_H HAVE_SIGNAL_H HAVE_STRUCT_TIMESPEC
            HAVE_SNPRINTF HAVE_VSNPRINTF HAVE_GCC_THREAD_LOCAL_STORAGE)
    target_include_directories(cmocka PRIVATE ${cmocka}/include)
    file(WRITE ${PROJECT_BINARY_DIR}/cmocka-config.cmake
        "find_library(CMOCKA_LIBRARIES cmocka)\nfind_path(CMOCKA_INCLUDE_DIR cmocka.h)\n")
    install(FILES ${PROJECT_BINARY_DIR}/cmocka-config.cmake DESTINATION lib/cmake/cmocka)

    install(DIRECTORY /usr/include/vulkan /usr/include/vk_video DESTINATION include OPTIONAL)
    install(FILES /usr/include/volk.h /usr/include/volk.c DESTINATION include OPTIONAL)
endif()
