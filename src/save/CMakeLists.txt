target_sources(karst_world PRIVATE
    archive.c
    assets.c
    batch.c
    blobs.c
    check.c
    chunks.c
    connection.c
    copy.c
    damage.c
    head.c
    journal.c
    keys.c
    pending.c
    rows.c
    saver.c
    sqlite.c)

find_package(SQLite3 3.31 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash>=0.8)
target_link_libraries(karst_world PRIVATE SQLite::SQLite3 PkgConfig::zstd PkgConfig::xxhash)
