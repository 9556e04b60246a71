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

add_subdirectory(mesh)
add_subdirectory(vox)
add_subdirectory(voxelise)
