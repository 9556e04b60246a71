// Ground whose heights come from a grid of samples.
#ifndef KARST_GENERATE_RELIEF_H
#define KARST_GENERATE_RELIEF_H

#include <karst/generate.h>

typedef struct karst_height_grid {
    uint32_t width, depth, spacing, height;
    const uint8_t *samples; // Two bytes each, in the parameters.
} karst_height_grid;

// Checks the parameters, which must outlive the grid.
karst_result karst_height_grid_read(karst_height_grid *grid, const void *parameters, size_t bytes);

// The ground's height over a column, in voxels. It is a whole number of 1/256.
float karst_height_grid_at(const karst_height_grid *grid, int32_t x, int32_t z);

#endif
