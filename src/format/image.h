// Reading PNG files, and making them in memory.
#ifndef KARST_FORMAT_IMAGE_H
#define KARST_FORMAT_IMAGE_H

#include "base/file.h"

typedef struct karst_picture {
    const uint8_t *rgba; // As karst_png_save() takes them.
    uint32_t width, height;
} karst_picture;

// Reads any kind of PNG whose sides are at most `longest`. Release the image after success. The
// decoder's own memory is malloc()'s.
karst_result karst_png_read(karst_heap *heap, const char *path, uint32_t longest,
                            karst_picture *image);
void karst_picture_release(karst_heap *heap, karst_picture image);

// Adds an image to some bytes as a PNG file. Its rows start `stride` pixels apart.
karst_result karst_png_append(karst_heap *heap, karst_picture image, uint32_t stride,
                              karst_bytes *bytes);

#endif
