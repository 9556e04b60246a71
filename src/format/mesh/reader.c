// Reading a mesh file: what all formats share.
#include "format/mesh/reader.h"

#include "base/file.h"
#include "format/mesh/formats.h"

#include <math.h>

#define MAX_POSITION 1e30

// A mesh that lies further from the origin than this many times its size is given one of its own.
enum { FAR_SIZES = 16 };

karst_result karst_reader_decode(mesh_reader *in, size_t size) {
    in->text.count = 0;
    karst_result result = karst_text_decode(in->heap, in->name, in->bytes.next, size, &in->text);
    in->has_named_file = result == KARST_ERROR_FORMAT;
    in->words = (word_reader){in->text.items, result == KARST_OK};
    return result;
}

karst_result karst_reader_number(word found, const char *what, double *value) {
    if (found.size == 0) {
        return FAIL(KARST_ERROR_FORMAT, "%s is missing a number; the file may be truncated", what);
    }
    return karst_parse_real(found.text, found.size, value);
}

static karst_result fail_too_many(void) {
    return FAIL(KARST_ERROR_LIMIT, "the mesh is past the limit of %d triangles",
                KARST_MAX_TRIANGLES);
}

karst_result karst_reader_add_vertex(mesh_reader *in, const read_vertex *vertex) {
    for (int axis = 0; axis < 3; axis++) {
        if (!(fabs(vertex->position[axis]) <= MAX_POSITION)) {
            return FAIL(KARST_ERROR_FORMAT,
                        "a vertex's %c is not a number, or is past the limit of 1e30", 'x' + axis);
        }
    }
    if (in->vertices.count / 3 >= KARST_MAX_TRIANGLES) {
        return fail_too_many();
    }
    TRY(ARRAY_APPEND(in->heap, &in->vertices, *vertex));
    in->has_colours |= vertex->colour.is_set;
    return KARST_OK;
}

karst_result karst_reader_add_corner(mesh_reader *in, uint32_t vertex) {
    return ARRAY_APPEND(in->heap, &in->corners, vertex);
}

karst_result karst_reader_end_face(mesh_reader *in, read_colour colour) {
    size_t count = in->corners.count - in->used_corners;
    if (count < 3) {
        return FAIL(KARST_ERROR_FORMAT,
                    "a face has %zu of the 3 corners that it needs; the file may be truncated",
                    count);
    }
    in->triangle_count += count - 2;
    if (in->triangle_count > KARST_MAX_TRIANGLES) {
        return fail_too_many();
    }
    TRY(ARRAY_APPEND(in->heap, &in->faces, (read_face){(uint32_t)count, colour}));
    in->used_corners = in->corners.count;
    in->has_colours |= colour.is_set;
    return KARST_OK;
}

karst_result karst_reader_add_from_strip(mesh_reader *in, const uint32_t last[3], size_t count,
                                         read_colour colour) {
    if (count < 3 || last[0] == last[1] || last[1] == last[2] || last[2] == last[0]) {
        return KARST_OK;
    }
    TRY(karst_reader_add_corner(in, last[0]));
    TRY(karst_reader_add_corner(in, last[2 - count % 2]));
    TRY(karst_reader_add_corner(in, last[1 + count % 2]));
    return karst_reader_end_face(in, colour);
}

static void choose_origin(const mesh_reader *in, double origin[3]) {
    double low[3], high[3];
    double size = 0;
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = high[axis] = in->vertices.items[0].position[axis];
        for (size_t i = 1; i < in->vertices.count; i++) {
            low[axis] = MIN(low[axis], in->vertices.items[i].position[axis]);
            high[axis] = MAX(high[axis], in->vertices.items[i].position[axis]);
        }
        size = MAX(size, high[axis] - low[axis]);
    }
    for (int axis = 0; axis < 3; axis++) {
        origin[axis] = fabs(low[axis]) > FAR_SIZES * size ? low[axis] : 0;
    }
}

static karst_result make_mesh(const mesh_reader *in, karst_mesh_file *file) {
    size_t count = in->vertices.count;
    if (count > 0) {
        choose_origin(in, file->origin);
    }
    TRY(ARRAY_RESERVE(in->heap, &file->positions, 3 * count));
    for (size_t i = 0; i < 3 * count; i++) {
        file->positions.items[i] =
            (float)(in->vertices.items[i / 3].position[i % 3] - file->origin[i % 3]);
    }
    TRY(karst_reader_cut_faces(in, file));
    file->mesh = karst_mesh_defaults();
    file->mesh.positions = file->positions.items;
    file->mesh.vertex_count = file->mesh.vertex_capacity = count;
    file->mesh.indices = file->indices.items;
    file->mesh.index_count = file->mesh.index_capacity = file->indices.count;
    return KARST_OK;
}

static karst_result read_format(mesh_reader *in, karst_mesh_format format) {
    static karst_result (*const readers[])(mesh_reader *) = {
        [KARST_MESH_GLB] = karst_read_glb,
        [KARST_MESH_OBJ] = karst_read_obj,
        [KARST_MESH_PLY] = karst_read_ply,
        [KARST_MESH_STL] = karst_read_stl,
    };
    if (in->bytes.left == 0) {
        return FAIL(KARST_ERROR_FORMAT, "the file is empty");
    }
    if (in->bytes.left > KARST_MAX_MESH_FILE_BYTES) {
        return FAIL(KARST_ERROR_LIMIT, "the file is longer than the limit of 4 GiB");
    }
    TRY(readers[format](in));
    in->words.line = 0;
    return KARST_OK;
}

// Names the file in a failure.
static karst_result read_into(karst_mesh_file *file, mesh_reader *in, karst_mesh_format format) {
    karst_result result = read_format(in, format);
    ARRAY_RELEASE(in->heap, &in->text);
    if (result == KARST_OK) {
        result = make_mesh(in, file);
    }
    ARRAY_RELEASE(in->heap, &in->vertices);
    ARRAY_RELEASE(in->heap, &in->corners);
    ARRAY_RELEASE(in->heap, &in->faces);
    if (result == KARST_OK || result == KARST_ERROR_MEMORY || in->has_named_file) {
        return result;
    }
    return in->words.line > 0 ? karst_fail_on_line(result, in->name, in->words.line)
                              : FAIL(result, "%.250s: %s", in->name, karst_last_error());
}

static karst_result create(mesh_reader *in, karst_mesh_format format,
                           const karst_allocator *allocator, karst_mesh_file **file) {
    TRY(check_mesh_format(in->name, format));
    void *made;
    TRY(karst_heap_create_owner(allocator, sizeof(karst_mesh_file), &made));
    in->heap = made;
    karst_bytes loaded = {0};
    karst_result result = KARST_OK;
    if (in->is_on_disk) {
        result = karst_file_read(in->heap, in->name, KARST_MAX_MESH_FILE_BYTES, &loaded);
        in->bytes = reader_of(loaded.items, loaded.count);
    }
    if (result == KARST_OK) {
        result = read_into(made, in, format);
    }
    ARRAY_RELEASE(in->heap, &loaded);
    if (result != KARST_OK) {
        karst_mesh_file_destroy(made);
        return result;
    }
    *file = made;
    return KARST_OK;
}

karst_result karst_mesh_file_load(const char *path, const karst_allocator *allocator,
                                  karst_mesh_file **file) {
    REQUIRE(file);
    *file = NULL;
    REQUIRE(path);
    mesh_reader in = {.name = path, .is_on_disk = true};
    return create(&in, karst_mesh_format_of(path), allocator, file);
}

karst_result karst_mesh_file_parse(const void *bytes, size_t size, karst_mesh_format format,
                                   const char *name, const karst_allocator *allocator,
                                   karst_mesh_file **file) {
    REQUIRE(file);
    *file = NULL;
    REQUIRE(bytes);
    REQUIRE(name);
    mesh_reader in = {.name = name, .bytes = reader_of(bytes, size)};
    return create(&in, format, allocator, file);
}

void karst_mesh_file_destroy(karst_mesh_file *file) {
    if (file) {
        ARRAY_RELEASE(&file->heap, &file->positions);
        ARRAY_RELEASE(&file->heap, &file->indices);
        ARRAY_RELEASE(&file->heap, &file->colours);
        karst_heap_destroy_owner(file, sizeof *file);
    }
}

const karst_mesh *karst_mesh_file_mesh(const karst_mesh_file *file) {
    return &file->mesh;
}

void karst_mesh_file_origin(const karst_mesh_file *file, double origin[3]) {
    memcpy(origin, file->origin, sizeof file->origin);
}

const uint8_t *karst_mesh_file_colours(const karst_mesh_file *file) {
    return file->colours.items;
}
