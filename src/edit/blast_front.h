// Spreading a blast's front, through one cubical shell around its centre after another. Each face
// of a shell is a plane that follows from the one before it.
//
// Along a ray from the centre, the time is the distance times the mean slowness so far, and that
// mean is what is interpolated. So it is exact in one material, whatever the direction. The front
// may also step from voxel to voxel, outwards or within a plane, which takes it round corners.
#ifndef KARST_EDIT_BLAST_FRONT_H
#define KARST_EDIT_BLAST_FRONT_H

#include "edit/editor.h"

enum {
    PLANE_LANES = 8, // A plane's rows are worked on in blocks of so many.
    // A step into what is not air takes this many times as long: a front that grazes does less
    // harm.
    GRAZING = 3,
};

// A rectangle of one face of a shell. Its arrays point at the first cell, and have room for a brick
// and a block on every side.
typedef struct karst_blast_plane {
    int32_t shell;             // How many voxels it is from the centre's, at least 1.
    int32_t first[2];          // Likewise for its first cell, along its rows and across them.
    int32_t size[2];           // In cells.
    float centre[2];           // From the middle of the centre's voxel.
    float depth, depth_before; // From the centre to this plane, and to the one before it.
    float pace;
    ptrdiff_t stride;

    const int32_t *before; // The times in the plane before, with a border of one cell.
    int32_t *slowness;
    int32_t *arrival;
    int32_t *step;
    float *mean;
} karst_blast_plane;

// Sets `arrival`. The two give the same bits. Call them under karst_with_standard_floats().
void karst_blast_plane_fill(const karst_blast_plane *plane, karst_simd simd);
void karst_blast_plane_fill_avx2(const karst_blast_plane *plane);

// Fills the blast of the editor's report, under karst_with_standard_floats(). It fails if the front
// comes to a chunk that is not loaded.
karst_result karst_blast_spread(karst_editor *editor, const karst_op *op);

#endif
