// Bringing the last frame's images back to the CPU.
#include "base/error.h"
#include "render/renderer.h"

#include <math.h>
#include <string.h>

enum { BAND_BYTES = 2 << 20 };

_Static_assert(FACE_NONE == KARST_FACE_NONE && OUTCOME_MISSED == KARST_RAY_MISSED &&
                   OUTCOME_HIT == KARST_RAY_HIT && OUTCOME_UNLOADED == KARST_RAY_UNLOADED,
               "texels hold the public values");

typedef struct texel {
    float depth;
    uint32_t fields;
} texel;

static const karst_hit MISS = {.outcome = KARST_RAY_MISSED, .face = KARST_FACE_NONE};

_Static_assert(sizeof(texel) == RADIANCE_BYTES, "one size reads both");

// How one of a view's images becomes a caller's array.
typedef struct image_reader {
    bool is_radiance; // Otherwise it is the hits of the pixel centres' rays.
    size_t item_size;
    const void *blank; // The item of a pixel that is in no view.
    void (*read)(const frame_constants *frame, const void *value, size_t pixel, void *item);
} image_reader;

karst_result karst_renderer_check_drawn(const karst_renderer *renderer, uint32_t view) {
    REQUIRE(renderer);
    if (renderer->drawn_views == 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no frame to read: render one first");
    }
    if (view >= renderer->drawn_views) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no view %u: the frame has %u", view,
                    renderer->drawn_views);
    }
    return KARST_OK;
}

static karst_result check_room(const karst_renderer *renderer, const void *array, size_t pixels) {
    TRY(karst_renderer_check_drawn(renderer, 0));
    REQUIRE(array);
    if (pixels < frame_pixels(renderer)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the frame is %ux%u, and there is room for %zu pixels",
                    renderer->desc.width, renderer->desc.height, pixels);
    }
    return KARST_OK;
}

// The image comes over in bands of whole rows.
static karst_result read_view(karst_renderer *renderer, const render_view *view,
                              const image_reader *reader, uint8_t *band, uint8_t *array) {
    const lens *place = &view->lens;
    TRY(reader->is_radiance ? KARST_OK : karst_view_centred(renderer, view, 1, &view));
    const frame_constants *frame = &view->frame;
    const gpu_room *image = reader->is_radiance ? &view->radiance : &view->visibility.hits;
    size_t row_size = frame->width * sizeof(texel);
    size_t first = 0, end = 0;
    for (size_t y = 0; y < place->height; y++) {
        size_t row = NEAREST_TRACED(y, frame->height, (size_t)place->height);
        if (row >= end) {
            first = row;
            end = MIN(first + BAND_BYTES / row_size, frame->height);
            TRY(karst_gpu_read(renderer->gpu, image->buffer, first * row_size,
                               (end - first) * row_size, band));
        }
        uint8_t *items =
            array + ((place->y + y) * renderer->desc.width + place->x) * reader->item_size;
        for (uint32_t x = 0; x < place->width; x++) {
            size_t column = NEAREST_TRACED(x, frame->width, place->width);
            reader->read(frame, band + (row - first) * row_size + column * sizeof(texel),
                         row * frame->width + column, items + x * reader->item_size);
        }
    }
    return KARST_OK;
}

static karst_result read_image(karst_renderer *renderer, image_reader reader, void *array,
                               size_t pixels) {
    TRY(check_room(renderer, array, pixels));
    for (size_t i = 0; renderer->desc.view_count > 0 && i < frame_pixels(renderer); i++) {
        memcpy((uint8_t *)array + i * reader.item_size, reader.blank, reader.item_size);
    }
    uint8_t *band = karst_allocate(&renderer->heap, BAND_BYTES);
    karst_result result = band ? KARST_OK : FAIL_MEMORY();
    for (uint32_t i = 0; i < renderer->drawn_views && result == KARST_OK; i++) {
        result = read_view(renderer, &renderer->views[i], &reader, band, array);
    }
    karst_release(&renderer->heap, band, BAND_BYTES);
    return result;
}

// One coordinate of the lowest voxel of the cell that is near a position and has these low bits.
static int32_t settle(double position, uint32_t low_bits, uint32_t size) {
    int32_t near = (int32_t)floor(position) >> size;
    return (near - 2 + (((int32_t)low_bits - near + 2) & 3)) * (1 << size);
}

static karst_hit decode(const frame_constants *frame, texel value, size_t pixel) {
    karst_hit hit = {.outcome = (karst_ray_outcome)(value.fields >> HIT_OUTCOME_SHIFT & 3),
                     .face = (karst_face)(value.fields >> HIT_FACE_SHIFT & 7)};
    if (hit.outcome != KARST_RAY_HIT) {
        return hit;
    }
    size_t row = pixel / frame->width;
    double across = (double)(pixel % frame->width) + 0.5 - frame->centre.x;
    double down = (double)row + 0.5 - frame->centre.y;
    double x = frame->forward.x + across * frame->right.x - down * frame->up.x;
    double y = frame->forward.y + across * frame->right.y - down * frame->up.y;
    double z = frame->forward.z + across * frame->right.z - down * frame->up.z;
    double time = value.depth / sqrt(x * x + y * y + z * z);
    uint32_t size = value.fields >> HIT_SIZE_SHIFT & 15;
    uint32_t cell = value.fields >> HIT_CELL_SHIFT;
    karst_int3 voxel = {
        settle(x * time + frame->eye_fraction.x + frame->eye_voxel.x, cell, size),
        settle(y * time + frame->eye_fraction.y + frame->eye_voxel.y, cell >> 2, size),
        settle(z * time + frame->eye_fraction.z + frame->eye_voxel.z, cell >> 4, size)};
    hit.voxel = int3_add(voxel, frame->origin);
    hit.material = (karst_material)value.fields;
    hit.distance = (karst_fixed)(value.depth * KARST_FIXED_ONE);
    return hit;
}

static void read_depth(const frame_constants *frame, const void *value, size_t pixel, void *item) {
    (void)frame;
    (void)pixel;
    *(float *)item = ((const texel *)value)->depth;
}

static void read_hit(const frame_constants *frame, const void *value, size_t pixel, void *item) {
    *(karst_hit *)item = decode(frame, *(const texel *)value, pixel);
}

// Radiance is never negative, infinite or NaN.
static void read_radiance(const frame_constants *frame, const void *value, size_t pixel,
                          void *item) {
    (void)frame;
    (void)pixel;
    for (int channel = 0; channel < 3; channel++) {
        int half = ((const uint16_t *)value)[channel], exponent = half >> 10;
        ((float *)item)[channel] =
            ldexpf((float)(half % 1024 + (exponent > 0 ? 1024 : 0)), MAX(exponent, 1) - 25);
    }
}

karst_result karst_renderer_read_colour(karst_renderer *renderer, uint8_t *rgba, size_t pixels) {
    TRY(check_room(renderer, rgba, pixels));
    return karst_gpu_read(renderer->gpu, renderer->compose.colours.buffer, 0,
                          4 * frame_pixels(renderer), rgba);
}

karst_result karst_renderer_read_radiance(karst_renderer *renderer, float *rgb, size_t pixels) {
    static const float black[3] = {0};
    return read_image(renderer, (image_reader){true, sizeof black, black, read_radiance}, rgb,
                      pixels);
}

karst_result karst_renderer_read_exposure(karst_renderer *renderer, uint32_t view,
                                          float *exposure) {
    TRY(karst_renderer_check_drawn(renderer, view));
    REQUIRE(exposure);
    return karst_gpu_read(renderer->gpu, karst_view_exposure(&renderer->views[view])->buffer, 0,
                          sizeof *exposure, exposure);
}

karst_result karst_renderer_read_depth(karst_renderer *renderer, float *depth, size_t pixels) {
    const float nothing = INFINITY;
    return read_image(renderer, (image_reader){false, sizeof nothing, &nothing, read_depth}, depth,
                      pixels);
}

karst_result karst_renderer_read_hits(karst_renderer *renderer, karst_hit *hits, size_t pixels) {
    return read_image(renderer, (image_reader){false, sizeof MISS, &MISS, read_hit}, hits, pixels);
}

static karst_result pick_in(karst_renderer *renderer, const render_view *view, uint32_t x,
                            uint32_t y, karst_hit *hit) {
    const render_view *pixel = NULL;
    texel value;
    TRY(karst_view_pixel(renderer, view, x, y, &pixel));
    TRY(karst_gpu_read(renderer->gpu, pixel->visibility.hits.buffer, 0, sizeof value, &value));
    *hit = decode(&pixel->frame, value, 0);
    return KARST_OK;
}

karst_result karst_renderer_pick(karst_renderer *renderer, uint32_t x, uint32_t y, karst_hit *hit) {
    TRY(karst_renderer_check_drawn(renderer, 0));
    REQUIRE(hit);
    if (x >= renderer->desc.width || y >= renderer->desc.height) {
        return FAIL(KARST_ERROR_ARGUMENT, "pixel %u,%u is outside the %ux%u frame", x, y,
                    renderer->desc.width, renderer->desc.height);
    }
    for (uint32_t i = renderer->drawn_views; i-- > 0;) {
        const lens *place = &renderer->views[i].lens;
        if (x - place->x < place->width && y - place->y < place->height) {
            return pick_in(renderer, &renderer->views[i], x - place->x, y - place->y, hit);
        }
    }
    *hit = MISS;
    return KARST_OK;
}
