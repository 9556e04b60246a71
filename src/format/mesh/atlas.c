// A glTF file's atlas. glTF can repeat only a whole image, so for merged faces each tile that is
// used becomes an image of its own.
#include "format/mesh/writer.h"

enum { MAX_ATLAS_BYTES = 256 << 20, MAX_CUT_SIDE = 8192 };

static karst_result load_whole(karst_mesh_writer *writer, const char *path) {
    static const char start[] = "\x89PNG\r\n\x1A\n";
    static const char end[] = "IEND\xAE\x42\x60\x82";
    karst_bytes *file = &writer->atlas.files;
    TRY(karst_file_read(&writer->heap, path, MAX_ATLAS_BYTES, file));
    while (file->count >= 16 && memcmp(file->items + file->count - 8, end, 8) != 0) {
        file->count--;
    }
    if (file->count < 16 || memcmp(file->items, start, 8) != 0) {
        return FAIL(KARST_ERROR_FORMAT, "%.400s is not a whole PNG file", path);
    }
    return KARST_OK;
}

static karst_result load_tiles(karst_mesh_writer *writer, const char *path) {
    int32_t columns = writer->desc.atlas_columns;
    int32_t rows = writer->desc.atlas_rows;
    karst_picture pixels;
    TRY(karst_png_read(&writer->heap, path, MAX_CUT_SIDE, &pixels));
    writer->atlas.pixels = pixels;
    if (columns < 1 || rows < 1 || pixels.width % (uint32_t)columns != 0 ||
        pixels.height % (uint32_t)rows != 0) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "%.400s is %ux%u pixels, which do not divide into %dx%d tiles", path,
                    pixels.width, pixels.height, columns, rows);
    }
    for (size_t i = 0; i < writer->materials.count; i++) {
        const karst_material_desc *desc = &writer->materials.items[i].desc;
        if (desc->tiles[i % FACE_VARIANTS] >= columns * rows) {
            return FAIL(KARST_ERROR_ARGUMENT,
                        "material '%s' has tile %d, which is outside the atlas of %d by %d",
                        desc->name, desc->tiles[i % FACE_VARIANTS], columns, rows);
        }
    }
    return KARST_OK;
}

karst_result karst_atlas_load(karst_mesh_writer *writer, const char *path) {
    writer->has_atlas = true;
    return writer_repeats_tiles(writer) ? load_tiles(writer, path) : load_whole(writer, path);
}

static karst_result end_image(karst_mesh_writer *writer) {
    mesh_atlas *atlas = &writer->atlas;
    return ARRAY_APPEND(&writer->heap, &atlas->ends, atlas->files.count);
}

static karst_result cut_tile(karst_mesh_writer *writer, uint32_t tile) {
    karst_picture whole = writer->atlas.pixels;
    uint32_t columns = (uint32_t)writer->desc.atlas_columns;
    karst_picture part = {.width = whole.width / columns,
                          .height = whole.height / (uint32_t)writer->desc.atlas_rows};
    size_t top = (size_t)(tile / columns) * part.height;
    part.rgba = whole.rgba + 4 * (top * whole.width + (size_t)(tile % columns) * part.width);
    TRY(karst_png_append(&writer->heap, part, whole.width, &writer->atlas.files));
    return end_image(writer);
}

// `images` is from a tile to the number of its image, plus one.
static karst_result cut_used_tiles(karst_mesh_writer *writer, karst_map *images) {
    for (size_t i = 0; i < writer->materials.count; i++) {
        mesh_material *material = &writer->materials.items[i];
        if (!material->is_used) {
            continue;
        }
        uint16_t tile = material->desc.tiles[i % FACE_VARIANTS];
        uint32_t *image = karst_map_put(images, (uint64_t[2]){tile, 0});
        if (!image) {
            return FAIL_MEMORY();
        }
        if (*image == 0) {
            TRY(cut_tile(writer, tile));
            *image = (uint32_t)writer->atlas.ends.count;
        }
        material->image = *image - 1;
    }
    return KARST_OK;
}

karst_result karst_atlas_finish(karst_mesh_writer *writer) {
    if (!writer_repeats_tiles(writer)) {
        return writer->has_atlas && writer->triangle_count > 0 ? end_image(writer) : KARST_OK;
    }
    karst_map images;
    karst_map_init(&images, &writer->heap, sizeof(uint32_t));
    karst_result result = cut_used_tiles(writer, &images);
    karst_map_release(&images);
    return result;
}

void karst_atlas_release(karst_mesh_writer *writer) {
    if (writer->atlas.pixels.rgba) {
        karst_picture_release(&writer->heap, writer->atlas.pixels);
    }
    ARRAY_RELEASE(&writer->heap, &writer->atlas.files);
    ARRAY_RELEASE(&writer->heap, &writer->atlas.ends);
}
