// From triangles to a prefab. Any thread may call these.
#ifndef KARST_VOXELISE_H
#define KARST_VOXELISE_H

#include <karst/mesh.h>
#include <karst/prefab.h>

#define KARST_MAX_VOXELISED_SIDE 4096      // Voxels along an axis.
#define KARST_MAX_VOXELISED_BOX (1 << 30)  // Voxels in the box around a solid.
#define KARST_MAX_VOXELISED_AREA (1 << 27) // Of all triangles, in voxel faces.
#define KARST_MAX_SHELL_THICKNESS 16       // In voxels.

// The grid, and what to fill it with.
typedef struct karst_voxelise_desc {
    uint32_t size;
    double voxel_size; // In the mesh's units. 1.
    double origin[3];  // Added to the mesh's positions first.
    // 0, the default, makes a solid: the voxels whose centres the mesh encloses. Parts may overlap
    // and have small holes, and a sheet that encloses nothing is kept as a thin shell. From 1 up,
    // it makes a hollow shell of about that many voxels, centred on the triangles.
    float shell;
    bool distances; // Keeps the distances that a smooth world needs. False.
    // The limits of box and area then start small, and grow with the number of triangles. So a few
    // from a stranger's file cannot ask for much time or memory. False.
    bool is_untrusted;
    // Optional. For each of the mesh's indices, four bytes of sRGB and alpha. A voxel takes the
    // colour of the nearest triangle, and deep ones that of the first corner.
    const uint8_t *colours;
    uint32_t max_colours;                // Past this many, the most alike are merged. 255.
    const karst_material_desc *material; // What a mesh without colours is made of. NULL for grey.
    const karst_allocator *allocator;    // Optional. Copied.
} karst_voxelise_desc;

KARST_API void karst_voxelise_init(karst_voxelise_desc *desc, size_t size);

static inline karst_voxelise_desc karst_voxelise_defaults(void) {
    karst_voxelise_desc desc;
    karst_voxelise_init(&desc, sizeof desc);
    return desc;
}

// Reads a mesh's positions and indices, in either winding. The prefab's origin is the point
// (0, 0, 0). `desc` may be NULL.
KARST_API karst_result karst_voxelise(const karst_mesh *mesh, const karst_voxelise_desc *desc,
                                      karst_prefab **prefab);

#endif
