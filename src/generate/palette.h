// The materials of the built-in worlds.
#ifndef KARST_GENERATE_PALETTE_H
#define KARST_GENERATE_PALETTE_H

#include <karst/generate.h>

// A generator's `describe_material` for KARST_ROCK to KARST_WATER.
bool karst_describe_cave_material(void *user, uint32_t index, karst_material_desc *desc);

// The same for KARST_ROCK to KARST_NEEDLES.
bool karst_describe_land_material(void *user, uint32_t index, karst_material_desc *desc);

#endif
