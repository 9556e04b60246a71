// Ground whose heights come from a grid of samples. The parameters are the width, depth, spacing
// and height, in four bytes each, and then the samples.
#include "generate/relief.h"

#include "base/bytes.h"
#include "base/options.h"

enum { HEAD_BYTES = 16 };

void karst_relief_init(karst_relief_desc *desc, size_t size) {
    const karst_relief_desc defaults = {.spacing = 1, .height = 255};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static karst_result check_grid(const karst_height_grid *grid, size_t *bytes) {
    uint64_t count = (uint64_t)grid->width * grid->depth;
    if (count == 0 || count > KARST_RELIEF_MAX_SAMPLES) {
        return FAIL(KARST_ERROR_LIMIT, "a relief has from 1 to %d samples, not %u x %u",
                    KARST_RELIEF_MAX_SAMPLES, grid->width, grid->depth);
    }
    if (grid->spacing == 0 || grid->spacing > KARST_RELIEF_MAX_SPACING) {
        return FAIL(KARST_ERROR_LIMIT, "a relief's samples are from 1 to %d voxels apart, not %u",
                    KARST_RELIEF_MAX_SPACING, grid->spacing);
    }
    if (grid->height > UINT16_MAX) {
        return FAIL(KARST_ERROR_LIMIT, "a relief is at most %d voxels high, not %u", UINT16_MAX,
                    grid->height);
    }
    *bytes = HEAD_BYTES + (size_t)count * sizeof(uint16_t);
    return KARST_OK;
}

karst_result karst_relief_parameters(const karst_relief_desc *desc, void *bytes, size_t *size) {
    REQUIRE(size);
    karst_relief_desc whole = karst_relief_defaults();
    TRY(karst_options_read(&whole, sizeof whole, desc, "karst_relief_desc"));
    REQUIRE(whole.samples);
    karst_height_grid grid = {whole.width, whole.depth, whole.spacing, whole.height, NULL};
    size_t room = *size;
    TRY(check_grid(&grid, size));
    if (bytes && room < *size) {
        return FAIL(KARST_ERROR_LIMIT, "the relief's parameters take %zu bytes, not %zu", *size,
                    room);
    }
    if (bytes) {
        put_bytes(put_bytes(bytes, &grid, HEAD_BYTES), whole.samples, *size - HEAD_BYTES);
    }
    return KARST_OK;
}

karst_result karst_height_grid_read(karst_height_grid *grid, const void *parameters, size_t bytes) {
    karst_reader reader = reader_of(parameters, bytes);
    take_bytes(&reader, grid, HEAD_BYTES);
    grid->samples = reader.next;
    size_t needed;
    if (check_grid(grid, &needed) != KARST_OK || needed != bytes) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "its parameters are not those of karst_relief_parameters()");
    }
    return KARST_OK;
}

static uint64_t sample_at(const karst_height_grid *grid, uint64_t x, uint64_t z) {
    uint16_t sample;
    size_t index = (size_t)(MIN(z, grid->depth - 1) * grid->width + MIN(x, grid->width - 1));
    memcpy(&sample, grid->samples + index * sizeof sample, sizeof sample);
    return sample;
}

float karst_height_grid_at(const karst_height_grid *grid, int32_t x, int32_t z) {
    uint64_t spacing = grid->spacing;
    uint64_t column = (uint64_t)MAX(x, 0) / spacing, across = (uint64_t)MAX(x, 0) % spacing;
    uint64_t row = (uint64_t)MAX(z, 0) / spacing, along = (uint64_t)MAX(z, 0) % spacing;
    uint64_t sum = 0;
    for (uint64_t next = 0; next < 2; next++) {
        sum += (sample_at(grid, column, row + next) * (spacing - across) +
                sample_at(grid, column + 1, row + next) * across) *
               (next ? along : spacing - along);
    }
    uint64_t steps = sum * grid->height * KARST_FIXED_ONE / (UINT16_MAX * spacing * spacing);
    return (float)steps / KARST_FIXED_ONE;
}
