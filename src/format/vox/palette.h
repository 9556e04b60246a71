// A MagicaVoxel palette, and the swatches that stand for its entries.
#ifndef KARST_FORMAT_VOX_PALETTE_H
#define KARST_FORMAT_VOX_PALETTE_H

#include "base/bytes.h"
#include "format/swatch.h"

enum { VOX_ENTRIES = 256, VOX_MATERIAL_MAX_BYTES = 256 }; // The latter is for what Karst writes.

typedef struct vox_palette {
    uint8_t colours[VOX_ENTRIES][4]; // By palette index, so [0] is not used.
    // Few entries are used as a rule, so a material's chunk is only read if it is asked for.
    struct {
        karst_reader content; // After the id.
        bool is_old;          // A MATT chunk, and not a MATL.
    } materials[VOX_ENTRIES];
} vox_palette;

// Gives a zeroed palette the colours of a file that has none of its own.
void karst_vox_palette_init(vox_palette *palette);

karst_swatch karst_vox_swatch(const vox_palette *palette, uint8_t entry);

// Writes the dictionary of a MATL chunk for a swatch.
uint8_t *karst_vox_put_material(uint8_t *out, karst_swatch swatch);

#endif
