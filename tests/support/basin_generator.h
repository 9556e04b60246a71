// A generator that writes fill levels: a shallow cone of rock around the y axis, with a lake in it.
#ifndef KARST_TESTS_BASIN_GENERATOR_H
#define KARST_TESTS_BASIN_GENERATOR_H

#include "base/box.h"
#include "voxel/mask.h"

#include <karst/karst.h>

#include <math.h>

#define BASIN_SLOPE 0.125

// The cone's tip is at y = -depth. The lake's surface is at `level`, with ripples of `swell`.
typedef struct basin {
    double depth, level, swell;
} basin;

static inline double basin_radius(const basin *shape) {
    return (shape->depth + shape->level) / BASIN_SLOPE;
}

static inline karst_result fill_basin(const karst_generate_request *request, karst_writer *writer) {
    const basin *shape = request->state;
    double cell = 1 << request->level;
    for (uint32_t brick = 0; brick < 512; brick++) {
        karst_int3 first = int3_add(request->cells.min, int3_scale(place_at(brick), 8));
        karst_material voxels[512] = {0};
        uint8_t fills[512] = {0};
        int8_t distances[512];
        if (first.y * cell > 64 || first.y * cell < -64) {
            karst_write_uniform(writer, brick,
                                (karst_material)(first.y < 0 ? KARST_ROCK : KARST_AIR));
            continue;
        }
        for (uint32_t i = 0; i < 512; i++) {
            karst_int3 at = int3_add(first, place_at(i));
            double x = at.x * cell + 0.5, y = at.y * cell, z = at.z * cell + 0.5;
            double over = (y + 0.5 + shape->depth - BASIN_SLOPE * sqrt(x * x + z * z)) / cell;
            double swell = shape->swell != 0 ? shape->swell * sin(x / 6) * cos(z / 9) : 0;
            double fill = fmin((shape->level + swell - y) / cell, 1) * 255 + 0.5;
            voxels[i] = (karst_material)(over <= 0   ? KARST_ROCK
                                         : fill >= 1 ? KARST_WATER
                                                     : KARST_AIR);
            fills[i] = over <= 0 ? 255 : (uint8_t)fmax(fill, 0);
            over = fmin(fmax(over, -2), 2) * KARST_DISTANCE_ONE;
            distances[i] = (int8_t)lround(voxels[i] == KARST_WATER ? -over : over);
        }
        karst_write_voxels(writer, brick, voxels);
        karst_write_channel(writer, brick, KARST_CHANNEL_LIQUID, fills);
        karst_write_channel(writer, brick, KARST_CHANNEL_DISTANCE, distances);
    }
    return KARST_OK;
}

// The shape must outlast the world, which reaches `half_width` from the axis.
static inline karst_generator basin_generator(basin *shape, int32_t half_width) {
    return (karst_generator){
        .size = sizeof(karst_generator),
        .name = "basin",
        .bounds = {{-half_width, -64, -half_width}, {half_width, 64, half_width}},
        .user = shape,
        .describe_material = karst_solid_generator.describe_material,
        .fill = fill_basin,
    };
}

#endif
