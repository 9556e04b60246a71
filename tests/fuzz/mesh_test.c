// Fuzzes the readers of meshes, and voxelises what they take. An input's first byte chooses the
// kind of voxels.
#include "fuzz/fuzz.h"

#include <karst/mesh_file.h>
#include <karst/voxelise.h>

#include <math.h>

enum { IS_SHELL = 1, HAS_DISTANCES = 2 };

#define NUMBERS "-1 0 255 65535 4294967295 1e9 1e39 1e-40 nan 0,5 \n \r\n "

static const float triangle[] = {0, 0, 0, 5, 0, 1, 0, 6, 2};

// A large mesh is only checked, as its voxels would take seconds.
static karst_result voxelise(karst_mesh_file *file, uint8_t kind,
                             const karst_allocator *allocator) {
    const karst_mesh *mesh = karst_mesh_file_mesh(file);
    bool is_small = true;
    for (size_t i = 0; i < mesh->index_count; i++) {
        assert_true(((const uint32_t *)mesh->indices)[i] < mesh->vertex_count);
    }
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++) {
        assert_true(isfinite(mesh->positions[i]));
        is_small &= fabsf(mesh->positions[i]) < 40 || fabsf(mesh->positions[i]) > 1e6F;
    }
    karst_voxelise_desc desc = karst_voxelise_defaults();
    desc.shell = kind & IS_SHELL ? 1.5F : 0;
    desc.distances = kind & HAS_DISTANCES;
    desc.colours = karst_mesh_file_colours(file);
    desc.is_untrusted = true;
    desc.allocator = allocator;
    karst_mesh_file_origin(file, desc.origin);
    karst_prefab *prefab = NULL;
    karst_result result = is_small ? karst_voxelise(mesh, &desc, &prefab) : KARST_OK;
    karst_prefab_release(prefab);
    karst_mesh_file_destroy(file);
    return result;
}

static karst_result parse(karst_reader bytes, karst_mesh_format format, uint8_t kind,
                          const karst_allocator *allocator) {
    karst_mesh_file *file;
    TRY(karst_mesh_file_parse(bytes.next, bytes.left, format, "input", allocator, &file));
    return voxelise(file, kind, allocator);
}

static uint8_t *put_kind(uint8_t *out, uint64_t *random) {
    return put_varint(out, random_next(random) % 4);
}

// OBJ, and then its MTL ---------------------------------------------------------------------------

static uint8_t *put_obj(uint8_t *out, uint64_t *random) {
    out = put_text(put_kind(out, random),
                   "mtllib a.mtl\no a\nv 0 0 0 1 0 0\nv 5 0 0 0 1 0\nv 0 6 0 0 0 1\n"
                   "v 0 0 7.5 1 1 1\nvt 0 0\nusemtl b\nf 1 3 2\nf 1/1 2/1 4/1\nf -4 -1 -2 -3\n"
                   "v 1 1 0\nv 3 0.5 0\nf 2 6 5 3 1\n");
    return random_next(random) % 2
               ? out
               : put_text(put_section_end(out), "newmtl b\nKd 1 0.5 0\nd 0.5\n");
}

static karst_result read_obj(karst_reader input, const karst_allocator *allocator) {
    uint8_t kind = take_byte(&input);
    karst_reader obj = take_section(&input);
    if (input.left == 0) {
        return parse(obj, KARST_MESH_OBJ, kind, allocator);
    }
    write_scratch("a.mtl", input);
    scratch_path path = write_scratch("a.obj", obj);
    karst_mesh_file *file;
    TRY(karst_mesh_file_load(path.text, allocator, &file));
    return voxelise(file, kind, allocator);
}

// PLY and STL -------------------------------------------------------------------------------------

static uint8_t *put_ply(uint8_t *out, uint64_t *random) {
    out = put_text(put_kind(out, random), "ply\nformat ");
    if (random_next(random) % 2) {
        return put_text(out, "ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
                             "property double z\nproperty uchar red\nproperty uchar green\n"
                             "property uchar blue\nelement face 1\n"
                             "property list uchar int vertex_indices\nend_header\n"
                             "0 0 0 1 2 3\n5 0 1 4 5 6\n0 6 2 7 8 9\n3 0 1 2\n");
    }
    if (random_next(random) % 4 == 0) {
        return put_text(out, "ascii 1.0\nelement vertex 4\nproperty int x\nproperty int y\n"
                             "property int z\nelement tristrips 1\n"
                             "property list int int vertex_indices\nend_header\n"
                             "0 0 0\n5 0 1\n0 6 2\n5 6 0\n8 0 1 2 3 -1 0 1 3\n");
    }
    out = put_text(out, "binary_little_endian 1.0\ncomment a\nelement vertex 3\nproperty float x\n"
                        "property float y\nproperty float z\nelement face 1\n"
                        "property list uchar short vertex_indices\nend_header\n");
    out = put_varint(put_bytes(out, triangle, sizeof triangle), 3);
    return put_bytes(out, (int16_t[]){0, 1, 2}, 3 * sizeof(int16_t));
}

static karst_result read_ply(karst_reader input, const karst_allocator *allocator) {
    uint8_t kind = take_byte(&input);
    return parse(input, KARST_MESH_PLY, kind, allocator);
}

static uint8_t *put_stl(uint8_t *out, uint64_t *random) {
    enum { HEAD_BYTES = 80 };
    out = put_kind(out, random);
    if (random_next(random) % 2) {
        return put_text(out, "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 5 0 1\n"
                             "vertex 0 6 2\nendloop\nendfacet\nendsolid a\n");
    }
    out = put_bytes(put_bytes(out, (uint8_t[HEAD_BYTES]){0}, HEAD_BYTES), (uint32_t[4]){1}, 16);
    return put_bytes(put_bytes(out, triangle, sizeof triangle), (uint16_t[]){0x8421}, 2);
}

static karst_result read_stl(karst_reader input, const karst_allocator *allocator) {
    uint8_t kind = take_byte(&input);
    return parse(input, KARST_MESH_STL, kind, allocator);
}

// glTF --------------------------------------------------------------------------------------------
//
// The sections are its JSON and its buffer, which get their heads here. Only one is a whole file.

static uint8_t *put_container(uint8_t *out, karst_reader json, karst_reader buffer) {
    const uint32_t padding = -(uint32_t)json.left % 4, length = (uint32_t)json.left + padding;
    const uint32_t head[] = {2, 28 + length + (uint32_t)buffer.left, length};
    out = put_text(put_bytes(put_text(out, "glTF"), head, sizeof head), "JSON");
    out = put_bytes(put_bytes(out, json.next, json.left), "   ", padding);
    out = put_bytes(put_bytes(out, &(uint32_t){(uint32_t)buffer.left}, 4), "BIN", 4);
    return put_bytes(out, buffer.next, buffer.left);
}

static uint8_t *put_glb(uint8_t *out, uint64_t *random) {
    static const char json[] =
        "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],\"nodes\":["
        "{\"children\":[1],\"scale\":[1,2,1],\"rotation\":[0,1,0,0]},"
        "{\"mesh\":0,\"translation\":[1,0,0]}],\"meshes\":[{\"primitives\":[{\"attributes\":"
        "{\"POSITION\":0,\"COLOR_0\":2},\"indices\":1,\"material\":0,\"mode\":4}]}],"
        "\"materials\":[{\"pbrMetallicRoughness\":{\"baseColorFactor\":[1,0.5,0,1]}}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"},"
        "{\"bufferView\":1,\"componentType\":5121,\"count\":3,\"type\":\"SCALAR\"},"
        "{\"bufferView\":0,\"byteOffset\":4,\"componentType\":5123,\"normalized\":true,"
        "\"count\":3,\"type\":\"VEC4\"}],\"bufferViews\":[{\"buffer\":0,\"byteLength\":36,"
        "\"byteStride\":12},{\"buffer\":0,\"byteOffset\":36,\"byteLength\":3}],"
        "\"buffers\":[{\"byteLength\":40}]}";
    uint8_t buffer[sizeof triangle + 4];
    put_bytes(put_bytes(buffer, triangle, sizeof triangle), "\0\1\2", 4);
    out = put_kind(out, random);
    return random_next(random) % 4 == 0
               ? put_container(out, reader_of(json, strlen(json)), reader_of(buffer, sizeof buffer))
               : put_bytes(put_section_end(put_text(out, json)), buffer, sizeof buffer);
}

static karst_result read_glb(karst_reader input, const karst_allocator *allocator) {
    uint8_t kind = take_byte(&input);
    karst_reader json = take_section(&input);
    if (input.left == 0) {
        return parse(json, KARST_MESH_GLB, kind, allocator);
    }
    uint8_t file[MOST_INPUT_BYTES + 32];
    size_t size = (size_t)(put_container(file, json, input) - file);
    uint8_t *exact = malloc(size);
    assert_non_null(exact);
    karst_result result =
        parse(reader_of(memcpy(exact, file, size), size), KARST_MESH_GLB, kind, allocator);
    free(exact);
    return result;
}

const fuzz_reader fuzz_readers[] = {
    {"OBJ", put_obj, read_obj, 192, .seeds = 60,
     .words = NUMBERS "v f vn usemtl mtllib newmtl Kd d spectral // \\\n #"},
    {"PLY", put_ply, read_ply, 192, .seeds = 60,
     .words = NUMBERS "binary_big_endian element property list char ushort uint float64 alpha "
                      "vertex_index tristrips end_header\n"},
    {"STL", put_stl, read_stl, 192, .seeds = 40,
     .words = NUMBERS "solid facet vertex endloop endfacet endsolid COLOR="},
    {"glTF", put_glb, read_glb, 192, .seeds = 60,
     .words = NUMBERS "\"matrix\":[1,0,0,0,0,1,0,0,0,0,-1,0,0,0,0,1], \"children\":[0,1], "
                      "\"sparse\":{}, \"uri\":\"a\", \"extensionsRequired\":[\"a\"], "
                      "\"byteOffset\":8, \"alphaMode\":\"BLEND\", 5120 5122 5125 5 6 null []"},
    {0},
};
