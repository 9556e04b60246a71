// How a surface's meshes are made: its checked options.
#ifndef KARST_SURFACE_RECIPE_H
#define KARST_SURFACE_RECIPE_H

#include "surface/looks.h"

#include <karst/surface.h>

typedef enum karst_family { FAMILY_BLOCKY, FAMILY_SMOOTH, FAMILY_PLUG_IN } karst_family;

// It never changes, so any thread may read it.
typedef struct karst_recipe {
    karst_surface_desc desc; // With what its mesher cannot do turned off.
    karst_plug_in_mesher plug_in;
    karst_family family;
    karst_blocky_desc blocky; // Without the material table. Liquids go by it in every family.
    karst_mesher smooth;
    int32_t padding;      // How many cells away a change can still show in a mesh.
    bool reads_distances; // The world has them, and the mesher goes by them.
    bool has_smooth_shores;
} karst_recipe;

karst_result karst_recipe_read(const karst_surface_desc *desc, bool is_smooth_world,
                               karst_recipe *recipe);

static inline bool recipe_has(const karst_recipe *recipe, uint32_t attribute) {
    return (recipe->desc.attributes & attribute) != 0;
}

// Whether the meshes of a level slide towards the next.
static inline bool recipe_morphs(const karst_recipe *recipe, int32_t level) {
    return recipe_has(recipe, KARST_VERTEX_MORPH) && level < recipe->desc.coarsest_level;
}

// How many cells away a change can still show in the liquids.
static inline int32_t recipe_liquid_padding(const karst_recipe *recipe) {
    return recipe->has_smooth_shores ? KARST_SHORE_PADDING : KARST_LIQUID_PADDING;
}

// Whether meshes that were made with one table may be wrong with a later one.
bool karst_looks_outdate(const karst_recipe *recipe, const karst_looks *before,
                         const karst_looks *after);

#endif
