// Joins the meshes of many blocks, and counts the faults of the whole with karst_mesh_validate().
#ifndef KARST_TESTS_MESH_SOUP_H
#define KARST_TESTS_MESH_SOUP_H

#include <karst/mesh_check.h>

// Triangles from any number of meshes, in the world's voxels.
typedef struct soup {
    size_t count;
    double (*triangles)[3][3];
} soup;

void soup_add(soup *all, const karst_mesh *mesh, karst_int3 origin, uint32_t finer_faces);

typedef struct faults {
    size_t open; // Edges that are not run along as often in one direction as in the other.
    size_t crowded, pinched, collapsed;
    double volume;
} faults;

// Frees the soup.
faults count_faults(soup *all);
faults mesh_faults(const karst_mesh *mesh);

#endif
