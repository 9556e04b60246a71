// Bringing the last frame's images back to the CPU.
#include "base/error.h"
#include "render/renderer.h"

#include <math.h>
#include <string.h>

enum { TEXELS_AT_ONCE = 1 << 18 };

_Static_assert(FACE_NONE == KARST_FACE_NONE && OUTCOME_MISSED == KARST_RAY_MISSED &&
                   OUTCOME_HIT == KARST_RAY_HIT && OUTCOME_UNLOADED == KARST_RAY_UNLOADED,
               "texels hold the public values");

typedef struct texel {
    float depth;
    uint32_t fields;
} texel;

// Stores what a pixel's texel says in an array over the image.
typedef void (*texel_reader)(const frame_constants *frame, texel value, size_t pixel, void *array);

static size_t pixel_count(const frame_constants *frame) {
    return (size_t)frame->full_width * frame->full_height;
}

static size_t nearest_texel(const frame_constants *frame, uint32_t x, uint32_t y) {
    return (size_t)NEAREST_TRACED(y, frame->height, frame->full_height) * frame->width +
           NEAREST_TRACED(x, frame->width, frame->full_width);
}

// Spreads an array over the traced pixels to one over the frame's. Working backwards, it overwrites
// nothing that is still needed.
static void spread(const frame_constants *frame, uint8_t *array, size_t item_size) {
    size_t pixel = pixel_count(frame);
    for (uint32_t y = frame->full_height; y-- > 0;) {
        for (uint32_t x = frame->full_width; x-- > 0;) {
            memmove(array + --pixel * item_size, array + nearest_texel(frame, x, y) * item_size,
                    item_size);
        }
    }
}

karst_result karst_renderer_check_drawn(const karst_renderer *renderer) {
    REQUIRE(renderer);
    if (renderer->drawn_views == 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no frame to read: render one first");
    }
    return KARST_OK;
}

static karst_result check_room(const karst_renderer *renderer, const void *array, size_t pixels) {
    TRY(karst_renderer_check_drawn(renderer));
    REQUIRE(array);
    if (pixels < pixel_count(&renderer->views[0].frame)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the frame is %ux%u, and there is room for %zu pixels",
                    renderer->views[0].frame.full_width, renderer->views[0].frame.full_height,
                    pixels);
    }
    return KARST_OK;
}

static karst_result fetch_texels(karst_renderer *renderer, size_t first, size_t count,
                                 texel *texels) {
    return karst_gpu_read(renderer->gpu, renderer->views[0].visibility.hits.buffer,
                          first * HIT_BYTES, count * HIT_BYTES, texels);
}

static karst_result read_texels(karst_renderer *renderer, texel_reader read, void *array,
                                size_t pixels, size_t item_size) {
    TRY(check_room(renderer, array, pixels));
    size_t total = (size_t)renderer->views[0].frame.width * renderer->views[0].frame.height;
    size_t room = MIN(total, TEXELS_AT_ONCE);
    texel *texels = karst_allocate(&renderer->heap, room * sizeof *texels);
    karst_result result = texels ? KARST_OK : FAIL_MEMORY();
    for (size_t first = 0; first < total && result == KARST_OK; first += room) {
        size_t count = MIN(total - first, room);
        result = fetch_texels(renderer, first, count, texels);
        for (size_t i = 0; i < count && result == KARST_OK; i++) {
            read(&renderer->views[0].frame, texels[i], first + i, array);
        }
    }
    karst_release(&renderer->heap, texels, room * sizeof *texels);
    if (result == KARST_OK && total < pixel_count(&renderer->views[0].frame)) {
        spread(&renderer->views[0].frame, array, item_size);
    }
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

static void read_depth(const frame_constants *frame, texel value, size_t pixel, void *array) {
    (void)frame;
    ((float *)array)[pixel] = value.depth;
}

static void read_hit(const frame_constants *frame, texel value, size_t pixel, void *array) {
    ((karst_hit *)array)[pixel] = decode(frame, value, pixel);
}

karst_result karst_renderer_read_colour(karst_renderer *renderer, uint8_t *rgba, size_t pixels) {
    TRY(check_room(renderer, rgba, pixels));
    return karst_gpu_read(renderer->gpu, renderer->compose.colours.buffer, 0,
                          4 * pixel_count(&renderer->views[0].frame), rgba);
}

static float from_half(uint16_t half) {
    int exponent = half >> 10 & 31;
    return ldexpf((float)((half & 1023) + (exponent > 0 ? 1024 : 0)), MAX(exponent, 1) - 25);
}

karst_result karst_renderer_read_radiance(karst_renderer *renderer, float *rgb, size_t pixels) {
    TRY(check_room(renderer, rgb, pixels));
    const render_view *view = &renderer->views[0];
    size_t total = (size_t)view->frame.width * view->frame.height;
    TRY(karst_gpu_read(renderer->gpu, view->radiance.buffer, 0, total * RADIANCE_BYTES, rgb));
    for (size_t i = total; i-- > 0;) {
        uint16_t halves[3];
        memcpy(halves, (const uint8_t *)rgb + i * RADIANCE_BYTES, sizeof halves);
        for (size_t channel = 0; channel < 3; channel++) {
            rgb[3 * i + channel] = from_half(halves[channel]);
        }
    }
    spread(&view->frame, (uint8_t *)rgb, 3 * sizeof *rgb);
    return KARST_OK;
}

karst_result karst_renderer_read_depth(karst_renderer *renderer, float *depth, size_t pixels) {
    return read_texels(renderer, read_depth, depth, pixels, sizeof *depth);
}

karst_result karst_renderer_read_hits(karst_renderer *renderer, karst_hit *hits, size_t pixels) {
    return read_texels(renderer, read_hit, hits, pixels, sizeof *hits);
}

karst_result karst_renderer_pick(karst_renderer *renderer, uint32_t x, uint32_t y, karst_hit *hit) {
    TRY(karst_renderer_check_drawn(renderer));
    REQUIRE(hit);
    const frame_constants *frame = &renderer->views[0].frame;
    if (x >= frame->full_width || y >= frame->full_height) {
        return FAIL(KARST_ERROR_ARGUMENT, "pixel %u,%u is outside the %ux%u frame", x, y,
                    frame->full_width, frame->full_height);
    }
    size_t pixel = nearest_texel(frame, x, y);
    texel value;
    TRY(fetch_texels(renderer, pixel, 1, &value));
    *hit = decode(frame, value, pixel);
    return KARST_OK;
}
