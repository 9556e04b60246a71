// PNG and Portable Float Map files.
#include "format/image.h"

#include "base/error.h"
#include "base/file.h"

#include <karst/format.h>

#include <errno.h>
#include <png.h>
#include <string.h>

enum { MAX_SIDE = 16384, MAX_PNG_BYTES = 512 << 20 };

void karst_picture_release(karst_heap *heap, karst_picture image) {
    karst_release(heap, (void *)image.rgba, 4 * (size_t)image.width * image.height);
}

static karst_result decode_png(karst_heap *heap, const char *path, uint32_t longest, png_image *png,
                               karst_picture *image) {
    if (MAX(png->width, png->height) > longest) {
        return FAIL(KARST_ERROR_LIMIT, "%s is %ux%u pixels, and each side may be %u at most", path,
                    png->width, png->height, longest);
    }
    png->format = PNG_FORMAT_RGBA;
    png->flags |= PNG_IMAGE_FLAG_16BIT_sRGB; // As paint programs mean it, unless the file says not.
    uint8_t *rgba = karst_allocate(heap, 4 * (size_t)png->width * png->height);
    if (!rgba) {
        return FAIL_MEMORY();
    }
    *image = (karst_picture){rgba, png->width, png->height};
    if (!png_image_finish_read(png, NULL, rgba, 0, NULL)) {
        karst_picture_release(heap, *image);
        return FAIL(KARST_ERROR_FORMAT, "%s is a damaged PNG: %s", path, png->message);
    }
    return KARST_OK;
}

karst_result karst_png_read(karst_heap *heap, const char *path, uint32_t longest,
                            karst_picture *image) {
    karst_bytes bytes = {0};
    png_image png = {.version = PNG_IMAGE_VERSION};
    karst_result result = karst_file_read(heap, path, MAX_PNG_BYTES, &bytes);
    if (result == KARST_OK) {
        result = png_image_begin_read_from_memory(&png, bytes.items, bytes.count)
                     ? decode_png(heap, path, longest, &png, image)
                     : FAIL(KARST_ERROR_FORMAT, "%s is not a PNG image", path);
    }
    png_image_free(&png);
    ARRAY_RELEASE(heap, &bytes);
    return result;
}

karst_result karst_png_append(karst_heap *heap, karst_picture image, uint32_t stride,
                              karst_bytes *bytes) {
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image.width,
                     .height = image.height,
                     .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    TRY(ARRAY_RESERVE(heap, bytes, bytes->count + size));
    if (!png_image_write_to_memory(&png, bytes->items + bytes->count, &size, 0, image.rgba,
                                   (png_int_32)(4 * stride), NULL)) {
        return FAIL_MEMORY(); // There is room for any image, so nothing else can go wrong.
    }
    bytes->count += size;
    return KARST_OK;
}

static karst_result open_image(karst_output *output, const char *path, uint32_t width,
                               uint32_t height) {
    REQUIRE(path);
    if (MIN(width, height) == 0 || MAX(width, height) > MAX_SIDE) {
        return FAIL(KARST_ERROR_LIMIT, "%s would be %ux%u pixels, and each side must be 1 to %d",
                    path, width, height, MAX_SIDE);
    }
    return karst_output_open(output, path);
}

karst_result karst_png_save(const char *path, const uint8_t *rgba, uint32_t width,
                            uint32_t height) {
    REQUIRE(rgba);
    karst_output output;
    TRY(open_image(&output, path, width, height));
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGBA};
    if (!png_image_write_to_stdio(&image, output.stream, 0, rgba, 0, NULL)) {
        const char *cause = ferror(output.stream) ? strerror(errno) : image.message;
        karst_set_error("cannot write %s: %s", path, cause);
        karst_output_abandon(&output);
        return KARST_ERROR_IO;
    }
    return karst_output_commit(&output);
}

karst_result karst_pfm_save(const char *path, const float *values, uint32_t width,
                            uint32_t height) {
    REQUIRE(values);
    karst_output output;
    TRY(open_image(&output, path, width, height));
    // The sign of the scale gives the byte order, and rows run from the bottom up.
    const uint16_t one = 1;
    bool little_endian = *(const uint8_t *)&one == 1;
    char header[64];
    int length = snprintf(header, sizeof header, "Pf\n%u %u\n%s\n", width, height,
                          little_endian ? "-1.0" : "1.0");
    karst_output_write(&output, header, (size_t)length);
    for (size_t row = height; row-- > 0;) {
        karst_output_write(&output, values + row * width, width * sizeof *values);
    }
    return karst_output_commit(&output);
}

karst_result karst_check_output(const char *path) {
    REQUIRE(path);
    return karst_output_check(path);
}
