// PNG and Portable Float Map files.
#include "base/error.h"
#include "base/file.h"

#include <karst/format.h>

#include <errno.h>
#include <png.h>
#include <string.h>

enum { MAX_SIDE = 16384 };

static karst_result open_image(karst_output *output, const char *path, uint32_t width,
                               uint32_t height) {
    REQUIRE(path);
    if (MIN(width, height) == 0 || MAX(width, height) > MAX_SIDE) {
        return FAIL(KARST_ERROR_LIMIT, "%s would be %ux%u pixels, and each side must be 1 to %d",
                    path, width, height, MAX_SIDE);
    }
    return karst_output_open(output, path);
}

karst_result karst_write_png(const char *path, const uint8_t *rgba, uint32_t width,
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

karst_result karst_write_pfm(const char *path, const float *values, uint32_t width,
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
