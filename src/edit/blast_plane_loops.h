// The loops over one plane of a blast's front, which are compiled once for each instruction set.
#ifndef KARST_EDIT_BLAST_PLANE_LOOPS_H
#define KARST_EDIT_BLAST_PLANE_LOOPS_H

#include "edit/blast_front.h"

#include <math.h>

// Keeps the mean finite in a voxel that the centre is in the very middle of.
#define LEAST_SQUARE 0.0625F

static ALWAYS_INLINE int32_t whole_blocks(int32_t cells) {
    return (cells + PLANE_LANES - 1) & -PLANE_LANES;
}

// The squared distance from the centre to the line of a row.
static ALWAYS_INLINE float square_to_row(const karst_blast_plane *plane, int32_t row, float depth) {
    float across = (float)(plane->first[1] + row) - plane->centre[1];
    return across * across + depth * depth;
}

static ALWAYS_INLINE void find_means(const karst_blast_plane *plane, int32_t row,
                                     const int32_t *restrict before, float *restrict mean) {
    const float to_row = square_to_row(plane, row, plane->depth_before), centre = plane->centre[0];
    const int32_t first = plane->first[0] - 1, count = whole_blocks(plane->size[0] + 2);
    for (int32_t i = 0; i < count; i++) {
        float along = (float)(first + i) - centre;
        float square = along * along + to_row;
        mean[i] = (float)before[i] / sqrtf(MAX(square, LEAST_SQUARE));
    }
}

// The ray to a cell passes the plane before between that cell and those on the centre's side of it.
static ALWAYS_INLINE void follow_rays(const karst_blast_plane *plane, int32_t row,
                                      const int32_t *restrict before,
                                      const int32_t *restrict slowness, const float *restrict mean,
                                      int32_t *restrict step, int32_t *restrict arrival) {
    const int32_t shell = plane->shell, across = plane->first[1] + row;
    const int32_t first = plane->first[0], count = whole_blocks(plane->size[0]);
    const float share = 1 / (float)shell, so_far = (float)(shell - 1) * share;
    const float inner_share = (float)MAX(across, -across) * share;
    const float own_share = (float)(shell - MAX(across, -across)) * share;
    const float to_row = square_to_row(plane, row, plane->depth), centre = plane->centre[0];
    const float pace = plane->pace;
    const float *inner = across > 0 ? mean - plane->stride : mean + plane->stride;
    for (int32_t i = 0; i < count; i++) {
        int32_t left = MAX(first + i, 0), right = MAX(-(first + i), 0);
        float to_left = (float)left * share, to_right = (float)right * share;
        float ahead = (float)(shell - left - right) * share;
        float own = ahead * mean[i] + (to_left * mean[i - 1] + to_right * mean[i + 1]);
        float other = ahead * inner[i] + (to_left * inner[i - 1] + to_right * inner[i + 1]);
        float crossing = (float)slowness[i] * pace;
        float along = (float)(first + i) - centre;
        float time = sqrtf(along * along + to_row) *
                     ((own_share * own + inner_share * other) * so_far + crossing * share);
        float grazing = crossing * (float)(slowness[i] > AIR_SLOWNESS ? GRAZING : 1);
        step[i] = MIN((int32_t)grazing + 1, NEVER);
        arrival[i] = MIN(MIN((int32_t)(time + 0.5F), NEVER), before[i] + step[i]);
    }
}

static ALWAYS_INLINE void step_across(int32_t count, const int32_t *restrict from,
                                      const int32_t *restrict step, int32_t *restrict arrival) {
    for (int32_t i = 0; i < count; i++) {
        arrival[i] = MIN(arrival[i], from[i] + step[i]);
    }
}

// Few rows gain by it, and that can be told without going from cell to cell.
static ALWAYS_INLINE void step_along(int32_t size, const int32_t *restrict step,
                                     int32_t *restrict arrival) {
    arrival[-1] = NEVER;
    arrival[size] = NEVER;
    int32_t gains = 0;
    for (int32_t i = 0; i < whole_blocks(size); i++) {
        gains |= (MIN(arrival[i - 1], arrival[i + 1]) + step[i] < arrival[i]) & (i < size);
    }
    for (int32_t i = 1; gains && i < size; i++) {
        arrival[i] = MIN(arrival[i], arrival[i - 1] + step[i]);
    }
    for (int32_t i = size - 1; gains && i-- > 0;) {
        arrival[i] = MIN(arrival[i], arrival[i + 1] + step[i]);
    }
}

static ALWAYS_INLINE void fill_plane(const karst_blast_plane *plane) {
    const ptrdiff_t stride = plane->stride;
    const int32_t rows = plane->size[1], count = whole_blocks(plane->size[0]);
    for (int32_t row = -1; row <= rows; row++) {
        find_means(plane, row, plane->before + row * stride - 1, plane->mean + row * stride - 1);
    }
    for (int32_t row = 0; row < rows; row++) {
        ptrdiff_t at = row * stride;
        follow_rays(plane, row, plane->before + at, plane->slowness + at, plane->mean + at,
                    plane->step + at, plane->arrival + at);
    }
    for (ptrdiff_t at = 0; at < rows * stride; at += stride) {
        step_along(plane->size[0], plane->step + at, plane->arrival + at);
    }
    for (ptrdiff_t at = stride; at < rows * stride; at += stride) {
        step_across(count, plane->arrival + at - stride, plane->step + at, plane->arrival + at);
    }
    for (ptrdiff_t at = (rows - 2) * stride; at >= 0; at -= stride) {
        step_across(count, plane->arrival + at + stride, plane->step + at, plane->arrival + at);
    }
}

#endif
