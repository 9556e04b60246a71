target_sources(karst_world PRIVATE
    atlas.c
    export.c
    export_block.c
    glb_document.c
    glb_read.c
    glb_write.c
    obj_read.c
    obj_write.c
    piece.c
    ply_header.c
    ply_read.c
    ply_write.c
    polygons.c
    printer.c
    reader.c
    simplify.c
    spool.c
    stl_read.c
    stl_write.c
    writer.c)

find_path(MESHOPTIMIZER_INCLUDE_DIR meshoptimizer.h REQUIRED)
find_library(MESHOPTIMIZER_LIBRARY meshoptimizer REQUIRED)
target_include_directories(karst_world SYSTEM PRIVATE ${MESHOPTIMIZER_INCLUDE_DIR})
target_link_libraries(karst_world PRIVATE ${MESHOPTIMIZER_LIBRARY})
