// An exhibit: meshes that a scene shows beside its world, and a caption. None of it is saved.
#ifndef KARST_SANDBOX_EXHIBIT_H
#define KARST_SANDBOX_EXHIBIT_H

#include "sandbox/game.h"
#include "sandbox/panel.h"

#include <karst/gpu_mesh.h>
#include <karst/raster.h>

enum { EXHIBIT_PIECES = 128, PIECE_CELLS = 24 };

typedef struct exhibit exhibit;

typedef struct exhibit_kind {
    const char *base;  // Optional. The text of the field under the exhibit's brushes.
    size_t state_size; // Of its own, which starts as zeros.
    // Optional. Sees each command before the game does, and clears what it has taken of it.
    karst_result (*tick)(exhibit *self, const game *play, command *order);
    // Brings the pieces and the caption to a moment.
    karst_result (*show)(exhibit *self, const game *play, double seconds);
    void (*release)(exhibit *self); // Optional. Frees what its state holds.
} exhibit_kind;

// Zero it to start. Without a kind, every call does nothing.
struct exhibit {
    const exhibit_kind *kind;
    void *state;
    karst_brush_tape *brushes;
    karst_world *world;
    karst_renderer *renderer; // NULL while there is none.
    bool is_bare;             // The renderer is new, and has none of the meshes.
    bool is_switched;         // The key that takes a material turns this over.
    karst_gpu_mesh *gpu_mesh;
    karst_instance pieces[EXHIBIT_PIECES]; // Those with no mesh are not drawn.
    karst_instance drawn[EXHIBIT_PIECES];
    panel caption;
    struct workshop *workshop;
};

extern const exhibit_kind wrecks_exhibit; // Shows the pieces that fly.

// Close it whether or not this works.
status exhibit_open(exhibit *self, const exhibit_kind *kind, karst_world *world);
void exhibit_close(exhibit *self);

// Call it with NULL before a renderer is destroyed.
void exhibit_set_renderer(exhibit *self, karst_renderer *renderer);

void exhibit_tick(exhibit *self, game *play, command *order);

// Adds the pieces to a frame, which then points to the exhibit.
void exhibit_show(exhibit *self, game *play, double seconds, karst_frame_desc *frame);

// Meshes PIECE_CELLS³ cells from `origin` on the CPU, in place of a piece's mesh. Gives the number
// of triangles.
karst_result exhibit_mesh(exhibit *self, karst_instance *piece, const karst_field_cells *cells,
                          karst_int3 origin, karst_mesher mesher, size_t *triangles);

// The same for a box of the world's materials, as cubes.
karst_result exhibit_cubes(exhibit *self, karst_instance *piece, const karst_material *voxels,
                           karst_int3 size);

// Gives a piece that has no mesh that of a field's text, which lies within 11 units of its origin.
karst_result exhibit_shape(exhibit *self, karst_instance *piece, const char *text);

// Puts that origin at a point, and gives the units a size in voxels.
void centre_piece(karst_instance *piece, karst_point centre, float unit);

// Puts a piece's origin at a voxel's lowest corner, and gives its cells a size in voxels.
void place_piece(karst_instance *piece, karst_int3 voxel, float cell);

// A floor for an empty world, with its top at a height of 0.
status build_exhibit_floor(karst_world *world);

#endif
