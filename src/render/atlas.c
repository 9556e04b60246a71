// Cutting an image into tiles, and making their mips.
#include "base/bits.h"
#include "base/error.h"
#include "format/image.h"
#include "render/renderer.h"

#include <math.h>
#include <string.h>

enum { MAX_TILES = 1 << 16, TEXEL = 4 };

static karst_result check_atlas(const char *name, karst_picture image, uint32_t columns,
                                uint32_t rows) {
    if (MAX(image.width, image.height) > KARST_MAX_ATLAS_SIZE) {
        return FAIL(KARST_ERROR_LIMIT, "%s is %ux%u pixels, and each side may be %d at most", name,
                    image.width, image.height, KARST_MAX_ATLAS_SIZE);
    }
    if (MIN(columns, rows) == 0 || (uint64_t)columns * rows > MAX_TILES) {
        return FAIL(KARST_ERROR_LIMIT, "%s cannot have %ux%u tiles: an atlas has from 1 to %d",
                    name, columns, rows, MAX_TILES);
    }
    uint32_t size = image.width / columns;
    if (size == 0 || (size & (size - 1)) != 0 || size * columns != image.width ||
        size * rows != image.height) {
        return FAIL(
            KARST_ERROR_FORMAT,
            "%s is %ux%u pixels, which does not divide into %ux%u square tiles whose side is "
            "a power of two",
            name, image.width, image.height, columns, rows);
    }
    return KARST_OK;
}

// Squares stand in for linear light, so that a tile keeps its brightness in the distance.
static void halve(const uint8_t *large, size_t edge, uint8_t *small) {
    size_t row = edge * TEXEL;
    for (size_t y = 0; y < edge; y += 2) {
        for (size_t i = 0; i < row / 2; i++) {
            const uint8_t *a = large + y * row + i / TEXEL * 2 * TEXEL + i % TEXEL, *b = a + row;
            int sum = a[0] * a[0] + a[TEXEL] * a[TEXEL] + b[0] * b[0] + b[TEXEL] * b[TEXEL];
            *small++ = (uint8_t)lroundf(sqrtf((float)sum) / 2);
        }
    }
}

static void cut_tile(karst_picture image, size_t tile, size_t size, uint8_t *mips) {
    size_t columns = image.width / size;
    const uint8_t *corner =
        image.rgba + (tile / columns * image.width + tile % columns) * size * TEXEL;
    for (size_t y = 0; y < size; y++) {
        memcpy(mips + y * size * TEXEL, corner + y * image.width * TEXEL, size * TEXEL);
    }
    for (size_t edge = size; edge > 1; edge /= 2) {
        halve(mips, edge, mips + edge * edge * TEXEL);
        mips += edge * edge * TEXEL;
    }
}

static karst_result upload(karst_renderer *renderer, karst_picture image, uint32_t size,
                           uint8_t *mips, size_t tile_bytes) {
    render_atlas *atlas = &renderer->visibility.atlas;
    uint32_t count = image.width / size * (image.height / size);
    atlas->tile_count = 0;
    TRY(karst_gpu_provide(renderer->gpu, &atlas->texels, count * tile_bytes, "the atlas"));
    TRY(karst_gpu_begin(renderer->gpu));
    for (uint32_t tile = 0; tile < count; tile++) {
        cut_tile(image, tile, size, mips);
        TRY(karst_gpu_write(renderer->gpu, atlas->texels.buffer, tile * tile_bytes, mips,
                            tile_bytes));
    }
    TRY(karst_gpu_submit(renderer->gpu));
    atlas->tile_count = count;
    atlas->tile_shift = bits_for(size);
    return KARST_OK;
}

static karst_result set_atlas(karst_renderer *renderer, const char *name, karst_picture image,
                              uint32_t columns, uint32_t rows) {
    TRY(check_atlas(name, image, columns, rows));
    uint32_t tile_size = image.width / columns;
    size_t tile_bytes = 4 * (size_t)tile_size * tile_size / 3 * TEXEL;
    uint8_t *mips = karst_allocate(&renderer->heap, tile_bytes);
    karst_result result =
        mips ? upload(renderer, image, tile_size, mips, tile_bytes) : FAIL_MEMORY();
    karst_release(&renderer->heap, mips, tile_bytes);
    return result;
}

karst_result karst_renderer_set_atlas(karst_renderer *renderer, const uint8_t *rgba, uint32_t width,
                                      uint32_t height, uint32_t columns, uint32_t rows) {
    REQUIRE(renderer);
    if (!rgba) {
        renderer->visibility.atlas.tile_count = 0;
        return KARST_OK;
    }
    return set_atlas(renderer, "the atlas", (karst_picture){rgba, width, height}, columns, rows);
}

karst_result karst_renderer_load_atlas(karst_renderer *renderer, const char *path, uint32_t columns,
                                       uint32_t rows) {
    REQUIRE(renderer);
    REQUIRE(path);
    karst_picture image;
    TRY(karst_png_read(&renderer->heap, path, KARST_MAX_ATLAS_SIZE, &image));
    karst_result result = set_atlas(renderer, path, image, columns, rows);
    karst_picture_release(&renderer->heap, image);
    return result;
}
