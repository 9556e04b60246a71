// Cutting an image into tiles, and making their mips.
#include "base/bits.h"
#include "base/error.h"
#include "format/image.h"
#include "render/renderer.h"

#include <math.h>
#include <string.h>

enum { USUAL_COLUMNS = 16, MAX_TILES = 1 << 16, TEXEL = 4 };

static karst_result check_atlas(const char *name, karst_image image, uint32_t *tile_size) {
    if (MAX(image.width, image.height) > KARST_MAX_ATLAS_SIZE) {
        return FAIL(KARST_ERROR_LIMIT, "%s is %ux%u pixels, and an atlas may be %d a side at most",
                    name, image.width, image.height, KARST_MAX_ATLAS_SIZE);
    }
    if ((*tile_size & (*tile_size - 1)) != 0) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "tiles of %u pixels will not do for %s: give a power of two", *tile_size, name);
    }
    uint32_t size = *tile_size ? *tile_size : image.width / USUAL_COLUMNS;
    if (!*tile_size && (size == 0 || (image.width & (image.width - 1)) != 0)) {
        return FAIL(KARST_ERROR_FORMAT,
                    "%s is %ux%u pixels, which is not %d tiles across of a power of two each; give "
                    "the size of its tiles",
                    name, image.width, image.height, USUAL_COLUMNS);
    }
    if (image.width % size != 0 || image.height % size != 0 ||
        MIN(image.width, image.height) == 0) {
        return FAIL(KARST_ERROR_FORMAT,
                    "%s is %ux%u pixels, which is no whole number of %ux%u tiles", name,
                    image.width, image.height, size, size);
    }
    if (image.width / size * (image.height / size) > MAX_TILES) {
        return FAIL(KARST_ERROR_LIMIT, "%s has more than %d tiles of %ux%u pixels", name, MAX_TILES,
                    size, size);
    }
    *tile_size = size;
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

static void cut_tile(karst_image image, size_t tile, size_t size, uint8_t *mips) {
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

static karst_result upload(karst_renderer *renderer, karst_image image, uint32_t size,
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

static karst_result set_atlas(karst_renderer *renderer, const char *name, karst_image image,
                              uint32_t tile_size) {
    TRY(check_atlas(name, image, &tile_size));
    size_t tile_bytes = 4 * (size_t)tile_size * tile_size / 3 * TEXEL;
    uint8_t *mips = karst_allocate(&renderer->heap, tile_bytes);
    karst_result result =
        mips ? upload(renderer, image, tile_size, mips, tile_bytes) : FAIL_MEMORY();
    karst_release(&renderer->heap, mips, tile_bytes);
    return result;
}

karst_result karst_renderer_set_atlas(karst_renderer *renderer, const uint8_t *rgba, uint32_t width,
                                      uint32_t height, uint32_t tile_size) {
    REQUIRE(renderer);
    if (!rgba) {
        renderer->visibility.atlas.tile_count = 0;
        return KARST_OK;
    }
    return set_atlas(renderer, "the atlas", (karst_image){rgba, width, height}, tile_size);
}

karst_result karst_renderer_load_atlas(karst_renderer *renderer, const char *path,
                                       uint32_t tile_size) {
    REQUIRE(renderer);
    REQUIRE(path);
    karst_image image;
    TRY(karst_png_read(&renderer->heap, path, KARST_MAX_ATLAS_SIZE, &image));
    karst_result result = set_atlas(renderer, path, image, tile_size);
    karst_image_release(&renderer->heap, image);
    return result;
}
