// Writes small MagicaVoxel files by hand, sound or not.
#ifndef KARST_TESTS_FORMAT_VOX_BUILDER_H
#define KARST_TESTS_FORMAT_VOX_BUILDER_H

#include "support/prefabs.h"

typedef struct vox_file {
    uint8_t bytes[1 << 16];
    size_t size, chunk;
} vox_file;

static inline void add_bytes(vox_file *file, const void *bytes, size_t size) {
    assert_true(size <= sizeof file->bytes - file->size);
    memcpy(file->bytes + file->size, bytes, size);
    file->size += size;
    // The sizes of MAIN and of the open chunk follow along.
    memcpy(file->bytes + 16, &(uint32_t){(uint32_t)file->size - 20}, 4);
    if (file->chunk != 0) {
        memcpy(file->bytes + file->chunk - 8, &(uint32_t){(uint32_t)(file->size - file->chunk)}, 4);
    }
}

#define ADD(file, ...) add_bytes(file, (int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__}))

static inline void add_chunk(vox_file *file, const char *id) {
    file->chunk = 0;
    add_bytes(file, id, 4);
    ADD(file, 0, 0);
    file->chunk = file->size;
}

static inline void start_file(vox_file *file) {
    *file = (vox_file){"VOX \x96\0\0\0MAIN", 20, 0};
}

// From a text such as "_t=1 2 3,_r=4".
static inline void add_dictionary(vox_file *file, const char *pairs) {
    int32_t count = 0;
    for (const char *next = pairs; *next; next++) {
        count += *next == '=';
    }
    ADD(file, count);
    for (int32_t i = 0; i < 2 * count; i++) {
        size_t length = strcspn(pairs, "=,");
        ADD(file, (int32_t)length);
        add_bytes(file, pairs, length);
        pairs += length + 1;
    }
}

// A model that holds one voxel.
static inline void add_model(vox_file *file, karst_int3 size, karst_int3 at, int32_t index) {
    add_chunk(file, "SIZE");
    ADD(file, size.x, size.y, size.z);
    add_chunk(file, "XYZI");
    ADD(file, 1);
    ADD(file, (int32_t)(at.x | at.y << 8 | at.z << 16 | (uint32_t)index << 24));
}

static inline void add_transform(vox_file *file, int32_t id, const char *own, int32_t child,
                                 int32_t layer, const char *frame) {
    add_chunk(file, "nTRN");
    ADD(file, id);
    add_dictionary(file, own);
    ADD(file, child, -1, layer, 1);
    add_dictionary(file, frame);
}

static inline void add_pair(vox_file *file, int32_t id, int32_t first, int32_t second) {
    add_chunk(file, "nGRP");
    ADD(file, id, 0, 2, first, second);
}

static inline void add_shape(vox_file *file, int32_t id, int32_t model) {
    add_chunk(file, "nSHP");
    ADD(file, id, 0, 1, model, 0);
}

#endif
