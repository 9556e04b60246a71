// The life of a mesh writer: its options, and putting the file together.
#include "format/mesh/writer.h"

#include "base/box.h"
#include "base/options.h"
#include "base/text.h"
#include "format/mesh/formats.h"

#include <math.h>

enum {
    NEAR_CELLS = 8192,   // Within these of the origin, floats hold 1/1024 of a cell.
    ROUNDING_STEP = 256, // Rounding may move a vertex by a cell over this.
};

static const struct {
    const char *extension;
    const mesh_encoder *encoder;
} formats[] = {
    [KARST_MESH_GLB] = {".glb", &karst_glb_encoder},
    [KARST_MESH_OBJ] = {".obj", &karst_obj_encoder},
    [KARST_MESH_PLY] = {".ply", &karst_ply_encoder},
    [KARST_MESH_STL] = {".stl", &karst_stl_encoder},
};

karst_mesh_format karst_mesh_format_of(const char *path) {
    const char *dot = strrchr(path, '.');
    for (size_t i = KARST_MESH_GLB; dot && i < COUNT_OF(formats); i++) {
        if (karst_same_name(dot, formats[i].extension)) {
            return (karst_mesh_format)i;
        }
    }
    return KARST_MESH_UNKNOWN;
}

void karst_mesh_writer_init(karst_mesh_writer_desc *desc, size_t size) {
    const karst_mesh_writer_desc defaults = {.scale = 1};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

karst_result karst_writer_format(const char *path, const karst_mesh_writer_desc *desc,
                                 karst_mesh_format *format) {
    *format = desc->format != KARST_MESH_UNKNOWN ? desc->format : karst_mesh_format_of(path);
    return check_mesh_format(path, *format);
}

static karst_result check_desc(const char *path, karst_mesh_writer_desc *desc) {
    TRY(karst_writer_format(path, desc, &desc->format));
    if (!(desc->scale >= 1e-9 && desc->scale <= 1e9)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the scale must be from 1e-9 to 1e9");
    }
    for (int axis = 0; axis < 3; axis++) {
        if (!(fabs(desc->offset[axis]) <= 0x1p34 * desc->scale)) {
            return FAIL(KARST_ERROR_ARGUMENT, "the offset must be within 2^34 times the scale");
        }
    }
    if (desc->atlas && desc->format != KARST_MESH_GLB) {
        return FAIL(KARST_ERROR_ARGUMENT, "only a .glb file can hold an atlas");
    }
    if (desc->material_library && (desc->format != KARST_MESH_OBJ || strpbrk(path, "\r\n") ||
                                   karst_mesh_format_of(path) != KARST_MESH_OBJ)) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "a material library needs an .obj file with a name of one line");
    }
    if (desc->material_count > (desc->materials ? KARST_MAX_MATERIALS : 0)) {
        return FAIL(KARST_ERROR_ARGUMENT, "`materials` is NULL, or has more than %d entries",
                    KARST_MAX_MATERIALS);
    }
    return karst_output_check(path);
}

karst_result karst_writer_know_material(karst_mesh_writer *writer, karst_material material) {
    size_t count = ((size_t)material + 1) * writer->variants;
    TRY(ARRAY_RESERVE(&writer->heap, &writer->materials, count));
    while (writer->materials.count < count) {
        writer->materials.items[writer->materials.count++] =
            (mesh_material){.desc = karst_material_defaults()};
    }
    return KARST_OK;
}

static karst_result copy_materials(karst_mesh_writer *writer, const karst_mesh_writer_desc *desc) {
    for (size_t id = 0; id < desc->material_count; id++) {
        TRY(karst_writer_know_material(writer, (karst_material)id));
        mesh_material *variants = writer->materials.items + id * writer->variants;
        karst_material_desc *ours = &variants[0].desc;
        const void *theirs = karst_options_at(desc->materials, id);
        TRY(karst_options_read(ours, sizeof *ours, theirs, "karst_material_desc"));
        size_t length = memchr(ours->name, '\0', sizeof ours->name) ? strlen(ours->name) : SIZE_MAX;
        if (length == SIZE_MAX || karst_utf8_prefix(ours->name, length) != length ||
            !(ours->roughness >= 0 && ours->roughness <= 1) ||
            !(ours->emission >= 0 && isfinite(ours->emission))) {
            return FAIL(KARST_ERROR_ARGUMENT,
                        "material %zu needs a name in UTF-8, a roughness from 0 to 1 and a finite "
                        "emission of 0 or more",
                        id);
        }
        for (size_t i = 1; i < writer->variants; i++) {
            variants[i].desc = *ours;
        }
    }
    return KARST_OK;
}

static void find_centre(karst_mesh_writer *writer) {
    const karst_mesh_writer_desc *desc = &writer->desc;
    const double low[3] = {desc->bounds.min.x, desc->bounds.min.y, desc->bounds.min.z};
    const double high[3] = {desc->bounds.max.x, desc->bounds.max.y, desc->bounds.max.z};
    for (int axis = 0; axis < 3 && !box_is_empty(desc->bounds); axis++) {
        double shift = desc->offset[axis] / desc->scale;
        writer->is_far |= low[axis] + shift < -NEAR_CELLS || high[axis] + shift > NEAR_CELLS;
    }
    for (int axis = 0; axis < 3 && writer->is_far; axis++) {
        double middle = floor((low[axis] + high[axis]) / 2);
        writer->centre[axis] = desc->offset[axis] + desc->scale * middle;
    }
}

static karst_result start(karst_mesh_writer *writer, const char *path,
                          const karst_mesh_writer_desc *desc) {
    writer->desc = *desc;
    writer->desc.materials = NULL;
    writer->desc.atlas = NULL;
    writer->desc.allocator = NULL;
    bool repeats_tiles = desc->atlas && (desc->atlas_columns != 0 || desc->atlas_rows != 0);
    writer->variants = repeats_tiles ? FACE_VARIANTS : 1;
    writer->encoder = formats[desc->format].encoder;
    memcpy(writer->path, path, strlen(path) + 1);
    karst_map_init(&writer->seams, &writer->heap, sizeof(uint32_t));
    karst_map_init(&writer->older_seams, &writer->heap, sizeof(uint32_t));
    find_centre(writer);
    TRY(copy_materials(writer, desc));
    if (desc->atlas) {
        TRY(karst_atlas_load(writer, desc->atlas));
    }
    return karst_spool_open(&writer->spool, &writer->heap, writer->path);
}

karst_result karst_mesh_writer_create(const char *path, const karst_mesh_writer_desc *desc,
                                      karst_mesh_writer **writer) {
    REQUIRE(writer);
    *writer = NULL;
    REQUIRE(path);
    karst_mesh_writer_desc ours = karst_mesh_writer_defaults();
    TRY(options_read_if_given(&ours, sizeof ours, desc, "karst_mesh_writer_desc"));
    TRY(check_desc(path, &ours));
    void *made;
    TRY(karst_heap_create_owner(ours.allocator, sizeof(karst_mesh_writer), &made));
    karst_result result = start(made, path, &ours);
    if (result != KARST_OK) {
        karst_mesh_writer_destroy(made);
        return result;
    }
    *writer = made;
    return KARST_OK;
}

karst_result karst_writer_narrow(const karst_mesh_writer *writer, const double position[3],
                                 const double centre[3], float narrowed[3]) {
    for (int axis = 0; axis < 3; axis++) {
        double exact = position[axis] - centre[axis];
        narrowed[axis] = (float)exact;
        if (fabs(narrowed[axis] - exact) * ROUNDING_STEP > writer->desc.scale) {
            return FAIL(KARST_ERROR_LIMIT,
                        "%.300s: %s has 32-bit floats, which are too coarse for this mesh at %c = "
                        "%.0f; move its origin nearer, or write OBJ",
                        writer->path, writer->encoder->name, 'x' + axis, position[axis]);
        }
    }
    return KARST_OK;
}

karst_result karst_writer_fail_too_long(const karst_mesh_writer *writer) {
    return FAIL(KARST_ERROR_LIMIT,
                "%.400s would pass %s's limit of 4 GiB; export less at a time, or write PLY",
                writer->path, writer->encoder->name);
}

uint64_t karst_mesh_writer_vertices(const karst_mesh_writer *writer) {
    return writer->encoder->vertex ? writer->vertex_count : 3 * writer->triangle_count;
}

uint64_t karst_mesh_writer_triangles(const karst_mesh_writer *writer) {
    return writer->triangle_count;
}

karst_result karst_writer_check_unspent(const karst_mesh_writer *writer) {
    REQUIRE(writer);
    if (writer->is_spent) {
        return FAIL(KARST_ERROR_ARGUMENT, "the writer of %.400s has finished or failed",
                    writer->path);
    }
    return KARST_OK;
}

static void copy_part(karst_mesh_writer *writer, const mesh_part *part, karst_output *output) {
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        karst_spool_copy(&writer->spool, &part->streams[stream], output);
    }
}

// After the header come the streams of each part, and then the atlas, padded to four bytes.
static karst_result write_file(karst_mesh_writer *writer, karst_printer *header) {
    TRY(karst_atlas_finish(writer));
    TRY(writer->encoder->print_header(writer, header));
    TRY(header->result);
    karst_output output;
    TRY(karst_output_open(&output, writer->path));
    karst_output_write(&output, header->bytes.items, header->bytes.count);
    copy_part(writer, &writer->whole, &output);
    for (size_t id = 0; id < writer->materials.count; id++) {
        copy_part(writer, &writer->materials.items[id].part, &output);
    }
    if (writer->atlas.ends.count > 0) {
        karst_output_write(&output, writer->atlas.files.items, writer->atlas.files.count);
        karst_output_write(&output, "\0\0\0", (0 - writer->atlas.files.count) % 4);
    }
    return karst_output_commit(&output);
}

karst_result karst_mesh_writer_finish(karst_mesh_writer *writer) {
    TRY(karst_writer_check_unspent(writer));
    writer->is_spent = true;
    karst_printer header = {.heap = &writer->heap};
    karst_result result = write_file(writer, &header);
    ARRAY_RELEASE(&writer->heap, &header.bytes);
    karst_spool_close(&writer->spool);
    return result;
}

void karst_mesh_writer_destroy(karst_mesh_writer *writer) {
    if (!writer) {
        return;
    }
    karst_heap *heap = &writer->heap;
    karst_spool_close(&writer->spool);
    karst_map_release(&writer->seams);
    karst_map_release(&writer->older_seams);
    karst_atlas_release(writer);
    ARRAY_RELEASE(heap, &writer->materials);
    ARRAY_RELEASE(heap, &writer->present);
    ARRAY_RELEASE(heap, &writer->next_triangles);
    ARRAY_RELEASE(heap, &writer->places);
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        ARRAY_RELEASE(heap, &writer->records[stream]);
    }
    karst_heap_destroy_owner(writer, sizeof *writer);
}
