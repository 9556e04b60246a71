// Fuzzes the readers of meshes, and voxelises what they take. An input's first byte chooses the
// format and the kind of voxels.
#include "fuzz/fuzz.h"

#include <karst/mesh_file.h>
#include <karst/voxelise.h>

const size_t most_held_bytes = 192 << 20;

enum { FORMATS = 4, IS_SHELL = 4, HAS_DISTANCES = 8, STL_HEAD_BYTES = 80 };

static const karst_mesh_format formats[FORMATS] = {KARST_MESH_OBJ, KARST_MESH_PLY, KARST_MESH_STL,
                                                   KARST_MESH_GLB};

static const float triangle[] = {0, 0, 0, 5, 0, 1, 0, 6, 2};

static const char *const texts[FORMATS] = {
    "o a\nv 0 0 0 1 0 0\nv 5 0 0 0 1 0\nv 0 6 0 0 0 1\nv 0 0 7.5 1 1 1\nvt 0 0\nusemtl b\n"
    "f 1 3 2\nf 1/1 2/1 4/1\nf -4 -1 -2 -3\n",
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
    "property double z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    "0 0 0 1 2 3\n5 0 1 4 5 6\n0 6 2 7 8 9\n3 0 1 2\n",
    "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 5 0 1\nvertex 0 6 2\n"
    "endloop\nendfacet\nendsolid a\n",
    "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],\"nodes\":["
    "{\"children\":[1],\"scale\":[1,2,1]},{\"mesh\":0,\"translation\":[1,0,0]}],\"meshes\":["
    "{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"mode\":4}]}],\"accessors\":[{"
    "\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}],\"bufferViews\":"
    "[{\"buffer\":0,\"byteLength\":36,\"byteStride\":12}],\"buffers\":[{\"byteLength\":36}]}   ",
};

static uint8_t *put(uint8_t *out, const void *bytes, size_t size) {
    return (uint8_t *)memcpy(out, bytes, size) + size;
}

static uint8_t *put_glb(uint8_t *out, const char *json) {
    uint32_t length = (uint32_t)strlen(json) / 4 * 4;
    out = put(put(out, "glTF", 4), (uint32_t[]){2, 28 + length + sizeof triangle, length}, 12);
    out = put(put(put(out, "JSON", 4), json, length), (uint32_t[]){sizeof triangle}, 4);
    return put(put(out, "BIN", 4), triangle, sizeof triangle);
}

static uint8_t *put_binary_stl(uint8_t *out) {
    out = put(put(out, (uint8_t[STL_HEAD_BYTES]){0}, STL_HEAD_BYTES), (uint32_t[4]){1}, 16);
    return put(put(out, triangle, sizeof triangle), (uint16_t[]){0x8421}, 2);
}

size_t write_seed(uint64_t *random, uint8_t *bytes) {
    uint8_t choice = bytes[0] = (uint8_t)random_next(random);
    const char *text = texts[choice % FORMATS];
    if (formats[choice % FORMATS] == KARST_MESH_GLB) {
        return (size_t)(put_glb(bytes + 1, text) - bytes);
    }
    bool is_binary = formats[choice % FORMATS] == KARST_MESH_STL && choice > INT8_MAX;
    uint8_t *end = is_binary ? put_binary_stl(bytes + 1) : put(bytes + 1, text, strlen(text));
    return (size_t)(end - bytes);
}

karst_result read_input(const uint8_t *bytes, size_t size, const karst_allocator *allocator) {
    karst_mesh_file *file = NULL;
    karst_prefab *prefab = NULL;
    karst_result result =
        size == 0 ? KARST_OK
                  : karst_mesh_file_parse(bytes + 1, size - 1, formats[bytes[0] % FORMATS], "input",
                                          allocator, &file);
    if (file) {
        karst_voxelise_desc desc = karst_voxelise_defaults();
        desc.shell = bytes[0] & IS_SHELL ? 1.5F : 0;
        desc.distances = bytes[0] & HAS_DISTANCES;
        desc.colours = karst_mesh_file_colours(file);
        desc.is_untrusted = true;
        desc.allocator = allocator;
        karst_mesh_file_origin(file, desc.origin);
        result = karst_voxelise(karst_mesh_file_mesh(file), &desc, &prefab);
    }
    karst_prefab_release(prefab);
    karst_mesh_file_destroy(file);
    return result;
}
