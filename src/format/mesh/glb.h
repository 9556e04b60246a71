// Numbers that the glTF 2.0 specification gives to its binary container and its accessors.
#ifndef KARST_FORMAT_MESH_GLB_H
#define KARST_FORMAT_MESH_GLB_H

enum {
    GLB_MAGIC = 0x46546C67, // "glTF"
    GLB_VERSION = 2,
    GLB_JSON_CHUNK = 0x4E4F534A,
    GLB_BINARY_CHUNK = 0x004E4942,
    GLB_HEADER_BYTES = 12,
    GLB_CHUNK_HEADER_BYTES = 8,
};

enum {
    GLTF_INT8 = 5120,
    GLTF_UINT8,
    GLTF_INT16,
    GLTF_UINT16,
    GLTF_UINT32 = 5125,
    GLTF_FLOAT,
};

enum { GLTF_TRIANGLES = 4, GLTF_TRIANGLE_STRIP, GLTF_TRIANGLE_FAN };

enum { GLTF_VERTEX_BUFFER = 34962, GLTF_INDEX_BUFFER, GLTF_NEAREST = 9728 };

#endif
