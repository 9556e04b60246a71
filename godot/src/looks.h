// How voxels look: the ready-made materials, and Karst's triangles as Godot's surfaces.
#ifndef KG_LOOKS_H
#define KG_LOOKS_H

#include "recipe.h"

typedef enum kg_paint { KG_SOLID, KG_CUTOUT, KG_TRANSLUCENT, KG_SMOOTH, KG_PAINT_COUNT } kg_paint;

// A node keeps these from one terrain to the next, as shaders are slow to compile. Start zeroed.
typedef struct kg_paints {
    gd_object *shaders[KG_PAINT_COUNT];
    gd_rid materials[KG_PAINT_COUNT][2]; // The second is for packed corners.
} kg_paints;

void kg_paints_release(kg_paints *paints);

// What a material puts in a vertex.
typedef struct kg_look {
    uint8_t colour[4];
    uint8_t tiles[6][4]; // By face: a column and a row, and the atlas's. Zero without an atlas.
    uint8_t roughness, emission;
    bool is_cutout;
} kg_look;

typedef struct kg_looks {
    karst_world *world;
    LIST(kg_look) by_material;
    kg_paints *paints;
    bool is_set_up[KG_PAINT_COUNT];
    gd_object *atlas, *solid,
        *translucent; // Each may be NULL. The last two are the game's materials.
    bool has_uvs_in_atlas;
} kg_looks;

void kg_looks_init(kg_looks *looks, kg_paints *paints, karst_world *world, const kg_world *node,
                   int64_t mesher);
void kg_looks_release(kg_looks *looks);
gd_object *kg_own_material(const kg_looks *looks, kg_paint paint); // The game's, or NULL.
gd_rid kg_material_for(kg_looks *looks, kg_paint paint, bool is_packed);
const kg_look *kg_look_of(kg_looks *looks, karst_material material);

// Some of a mesh's triangles, which have normals and materials.
typedef struct kg_part {
    const karst_mesh *mesh;
    size_t first_index, index_count;
    kg_paint paint;
    uint32_t finer_faces; // For karst_uses_secondary().
    gd_vector3 shift;     // Added to the positions.
} kg_part;

// Readies the renderer for many small uploads. Only the first call does anything.
void kg_prepare_uploads(void);

// These add one surface to a mesh of the rendering server, unless it would be empty.
void kg_add_triangles(kg_looks *looks, gd_rid mesh, const kg_part *part);
// The paint, KG_SOLID or KG_TRANSLUCENT, chooses among the source's quads.
void kg_add_quads(kg_looks *looks, gd_rid mesh, const karst_surface_mesh *source, kg_paint paint);

#endif
