// One plane of a blast's front, cell by cell.
#include "edit/blast_plane.h"

#include <math.h>

static void find_means(const karst_blast_plane *plane, int32_t row) {
    const float to_row = square_to_row(plane, row, plane->depth - 1);
    for (int32_t i = -1; i <= plane->size[0]; i++) {
        float along = (float)(plane->first[0] + i) - plane->centre[0];
        float square = along * along + to_row;
        ptrdiff_t at = row * plane->stride + i;
        plane->mean[at] = (float)plane->before[at] / sqrtf(MAX(square, LEAST_SQUARE));
    }
}

static void follow_ray(const karst_blast_plane *plane, karst_plane_row row, int32_t i) {
    const int32_t cell = plane->first[0] + i, aside = MAX(cell, -cell);
    const ptrdiff_t at = row.at + i, inner = row.inner + i, inwards = cell > 0 ? -1 : 1;
    const float share = 1 / (float)plane->shell, so_far = (float)(plane->shell - 1) * share;
    const float ahead = (float)(plane->shell - aside) * share, beside = (float)aside * share;
    const float *mean = plane->mean;
    float before = row.own_share * (ahead * mean[at] + beside * mean[at + inwards]) +
                   row.inner_share * (ahead * mean[inner] + beside * mean[inner + inwards]);
    float crossing = (float)plane->slowness[at] * plane->pace;
    float along = (float)cell - plane->centre[0];
    float time = sqrtf(along * along + row.square) * (before * so_far + crossing * share) + 0.5F;
    float grazing = crossing * (float)(plane->slowness[at] > AIR_SLOWNESS ? GRAZING : 1);
    plane->step[at] = (uint16_t)MIN((int32_t)grazing + 1, NEVER);
    const int32_t earliest = row.inland && aside != plane->shell ? plane->before[at] : 0;
    plane->arrival[at] = (uint16_t)MIN(MIN(MAX((int32_t)time, earliest), NEVER),
                                       plane->before[at] + plane->step[at]);
}

static void step_across(const karst_blast_plane *plane, int32_t from, int32_t to) {
    const uint16_t *source = plane->arrival + from * plane->stride;
    const uint16_t *step = plane->step + to * plane->stride;
    uint16_t *arrival = plane->arrival + to * plane->stride;
    for (int32_t i = 0; i < plane->size[0]; i++) {
        arrival[i] = (uint16_t)MIN(arrival[i], source[i] + step[i]);
    }
}

static void finish_row(const karst_blast_plane *plane, int32_t row) {
    uint16_t *arrival = plane->arrival + row * plane->stride;
    karst_stretch living = {0, plane->size[0]};
    while (living.from < living.to && arrival[living.from] >= plane->latest) {
        living.from++;
    }
    while (living.from < living.to && arrival[living.to - 1] >= plane->latest) {
        living.to--;
    }
    plane->living[row] = living;
    for (int32_t i = 0; i < KARST_BRICK_SIZE; i++) {
        arrival[-1 - i] = arrival[plane->size[0] + i] = NEVER;
    }
}

void karst_blast_plane_fill(const karst_blast_plane *plane) {
    const int32_t rows = plane->size[1];
    for (int32_t row = -1; row <= rows; row++) {
        find_means(plane, row);
    }
    for (int32_t row = 0; row < rows; row++) {
        const karst_plane_row cells = plane_row(plane, row);
        for (int32_t i = 0; i < plane->size[0]; i++) {
            follow_ray(plane, cells, i);
        }
    }
    hold_back_edges(plane);
    for (ptrdiff_t at = 0; at < rows * plane->stride; at += plane->stride) {
        step_along_row(plane->step + at, plane->size[0], plane->arrival + at);
    }
    for (int32_t row = 1; row < rows; row++) {
        step_across(plane, row - 1, row);
    }
    for (int32_t row = rows - 1; row > 0; row--) {
        step_across(plane, row, row - 1);
    }
    for (int32_t row = 0; row < rows; row++) {
        finish_row(plane, row);
    }
}
