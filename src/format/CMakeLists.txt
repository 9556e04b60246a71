target_sources(karst_world PRIVATE
    field_text.c
    field_tokens.c
    image.c
    json.c
    material_json.c
    material_table.c
    number.c
    relief.c
    script.c
    script_fields.c
    script_stamps.c
    swatch.c
    text.c)

find_package(PNG REQUIRED)
find_path(CJSON_INCLUDE_DIR cjson/cJSON.h REQUIRED)
find_library(CJSON_LIBRARY cjson REQUIRED)
add_library(karst::cjson UNKNOWN IMPORTED GLOBAL)
set_target_properties(karst::cjson PROPERTIES
    IMPORTED_LOCATION ${CJSON_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${CJSON_INCLUDE_DIR})
target_link_libraries(karst_world PRIVATE PNG::PNG karst::cjson)

add_subdirectory(mesh)
add_subdirectory(vox)
add_subdirectory(voxelise)
