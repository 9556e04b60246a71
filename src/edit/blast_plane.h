// One face of a cubical shell around a blast's centre. The front's times there follow from those in
// the plane before it.
//
// Along a ray from the centre, the time is the distance times the mean slowness so far, and that
// mean is what is interpolated. So it is exact in one material, whatever the direction. The front
// may also step from voxel to voxel, outwards or within a plane, which takes it round corners.
//
// No ray gets to a voxel before the front is in the one next to it, on the centre's side. So the
// front only passes through faces, and a plate that holds water holds it too, at any slant.
#ifndef KARST_EDIT_BLAST_PLANE_H
#define KARST_EDIT_BLAST_PLANE_H

#include "edit/blast.h"

enum {
    MAX_PLANE_ROWS = 2 * MAX_BLAST_REACH + 1,
    PLANE_MARGIN = 16, // The cells of room on every side of a plane.
    // A step into what is not air takes this many times as long: a front that grazes does less
    // harm.
    GRAZING = 3,
};

// Keeps the mean finite in a voxel that the centre is in the very middle of.
#define LEAST_SQUARE 0.0625F

// Cells of a row, without `to`.
typedef struct karst_stretch {
    int32_t from, to;
} karst_stretch;

// A rectangle of a face. Its arrays point at the first cell.
typedef struct karst_blast_plane {
    int32_t shell;    // How many voxels it is from the centre's, at least 1.
    int32_t first[2]; // Likewise for its first cell, along its rows and across them.
    int32_t size[2];  // In cells.
    float centre[2];  // From the middle of the centre's voxel.
    float depth;      // From the centre.
    float pace;
    uint16_t latest; // A cell that the front comes to before this is living.
    ptrdiff_t stride;

    uint16_t *before; // The times in the plane before, with a border of one cell.
    uint16_t *slowness;
    uint16_t *arrival;
    karst_stretch *living; // For each row, from its first living cell to its last.
    uint16_t *step;        // Scratch memory, like the next.
    float *mean;
} karst_blast_plane;

// What the cells of a row have in common. The ray to each passes the plane before between that row
// and the next one towards the centre.
typedef struct karst_plane_row {
    ptrdiff_t at, inner;
    float own_share, inner_share;
    float square;   // The squared distance from the centre to the row's line.
    int32_t inland; // All ones, unless it is an edge of the face.
} karst_plane_row;

static inline float square_to_row(const karst_blast_plane *plane, int32_t row, float depth) {
    float across = (float)(plane->first[1] + row) - plane->centre[1];
    return across * across + depth * depth;
}

static inline karst_plane_row plane_row(const karst_blast_plane *plane, int32_t row) {
    const int32_t across = plane->first[1] + row, aside = MAX(across, -across);
    const float share = 1 / (float)plane->shell;
    return (karst_plane_row){row * plane->stride,
                             (row + (across > 0 ? -1 : 1)) * plane->stride,
                             (float)(plane->shell - aside) * share,
                             (float)aside * share,
                             square_to_row(plane, row, plane->depth),
                             -(aside != plane->shell)};
}

// Whether a cell's number along the rows (0) or across them (1) puts it in another face as well.
static inline bool is_on_edge(const karst_blast_plane *plane, size_t axis, int32_t index) {
    const int32_t cell = plane->first[axis] + index;
    return cell == plane->shell || cell == -plane->shell;
}

static inline void follow_row(const uint16_t *restrict inner, int32_t size,
                              uint16_t *restrict arrival) {
    for (int32_t i = 0; i < size; i++) {
        arrival[i] = MAX(arrival[i], inner[i]);
    }
}

// On an edge of the face, the voxel on the centre's side lies in the same plane.
static inline void hold_back_edges(const karst_blast_plane *plane) {
    const int32_t width = plane->size[0], rows = plane->size[1];
    for (int32_t side = 0; side < 2; side++) {
        uint16_t *cell = plane->arrival + side * (width - 1);
        for (int32_t row = is_on_edge(plane, 0, side * (width - 1)) ? 0 : rows; row < rows; row++) {
            *cell = MAX(*cell, cell[1 - 2 * side]);
            cell += plane->stride;
        }
    }
    for (int32_t side = 0; side < 2; side++) {
        uint16_t *row = plane->arrival + side * (rows - 1) * plane->stride;
        if (is_on_edge(plane, 1, side * (rows - 1))) {
            follow_row(row + (1 - 2 * side) * plane->stride, width, row);
        }
    }
}

static inline void step_along_row(const uint16_t *step, int32_t size, uint16_t *arrival) {
    for (int32_t i = 1; i < size; i++) {
        arrival[i] = (uint16_t)MIN(arrival[i], arrival[i - 1] + step[i]);
    }
    for (int32_t i = size - 1; i-- > 0;) {
        arrival[i] = (uint16_t)MIN(arrival[i], arrival[i + 1] + step[i]);
    }
}

// Sets `living`, and `arrival` with a brick's width of NEVER at both ends of each row. The two give
// the same bits. Call them under karst_with_standard_floats().
void karst_blast_plane_fill(const karst_blast_plane *plane);
void karst_blast_plane_fill_avx2(const karst_blast_plane *plane);

#endif
