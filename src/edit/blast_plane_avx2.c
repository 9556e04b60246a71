// One plane of a blast's front, with AVX2.
#include "edit/blast_plane_loops.h"

void karst_blast_plane_fill_avx2(const karst_blast_plane *plane) {
    fill_plane(plane);
}
