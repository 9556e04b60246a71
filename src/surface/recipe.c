// How a surface's meshes are made.
#include "surface/recipe.h"

#include "base/error.h"
#include "base/options.h"
#include "mesh/tile.h"

enum { ALL_ATTRIBUTES = 2 * KARST_VERTEX_MORPH - 1, MOST_SCRATCH = 1 << 30 };

void karst_surface_init(karst_surface_desc *desc, size_t size) {
    const karst_surface_desc defaults = {
        .attributes = KARST_VERTEX_NORMAL | KARST_VERTEX_MATERIAL,
        .atlas_columns = 16,
        .atlas_rows = 16,
        .block_size = {32, 32, 32},
        .coarsest_level = KARST_MAX_LEVEL,
        .detail_reach = 4,
        .liquids = true,
        .transitions = true,
        .follows_viewers = true,
    };
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static bool is_block_edge(int32_t cells) {
    return cells == 16 || cells == 32 || cells == 64;
}

static karst_result check_desc(const karst_surface_desc *desc) {
    karst_int3 size = desc->block_size;
    if ((uint32_t)desc->mesher > KARST_MESHER_DUAL_CONTOURING) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no mesher %d", (int)desc->mesher);
    }
    if ((uint32_t)desc->winding > KARST_CLOCKWISE) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no winding %d", (int)desc->winding);
    }
    if (desc->attributes > ALL_ATTRIBUTES) {
        return FAIL(KARST_ERROR_ARGUMENT, "`attributes` has a bit that is no KARST_VERTEX_*");
    }
    if (!is_block_edge(size.x) || !is_block_edge(size.y) || !is_block_edge(size.z)) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "`block_size` is %d by %d by %d, and each must be 16, 32 or 64", size.x, size.y,
                    size.z);
    }
    if (desc->coarsest_level < 0 || desc->coarsest_level > KARST_MAX_LEVEL) {
        return FAIL(KARST_ERROR_ARGUMENT, "`coarsest_level` is %d, and must be from 0 to %d",
                    desc->coarsest_level, KARST_MAX_LEVEL);
    }
    if (!(desc->detail_bar >= 0 && desc->detail_bar <= 1)) {
        return FAIL(KARST_ERROR_ARGUMENT, "`detail_bar` is a share, and must be from 0 to 1");
    }
    if (!(desc->detail_reach >= 1 && desc->detail_reach <= 16)) {
        return FAIL(KARST_ERROR_ARGUMENT, "`detail_reach` must be from 1 to 16");
    }
    return KARST_OK;
}

static karst_result check_outputs(const karst_recipe *recipe) {
    if (recipe->desc.packed_quads && recipe->family != FAMILY_BLOCKY) {
        return FAIL(KARST_ERROR_ARGUMENT, "only the blocky meshers make `packed_quads`");
    }
    if (recipe->family == FAMILY_SMOOTH &&
        recipe_has(recipe, KARST_VERTEX_TEXTURE | KARST_VERTEX_OCCLUSION)) {
        return FAIL(KARST_ERROR_ARGUMENT, "a smooth mesher gives no texture and no occlusion");
    }
    if (recipe_has(recipe, KARST_VERTEX_MORPH) &&
        (recipe->family != FAMILY_SMOOTH || recipe->smooth != KARST_MESHER_MARCHING_CUBES)) {
        return FAIL(KARST_ERROR_ARGUMENT, "only Marching Cubes gives morph targets");
    }
    if (recipe->desc.detail_bar != 0 &&
        (recipe->family != FAMILY_SMOOTH || !recipe->reads_distances)) {
        return FAIL(KARST_ERROR_ARGUMENT, "`detail_bar` needs a smooth world and a smooth mesher");
    }
    return KARST_OK;
}

static karst_result choose_plug_in(karst_recipe *recipe) {
    karst_plug_in_mesher *plug_in = &recipe->plug_in;
    TRY(karst_options_read(plug_in, sizeof *plug_in, recipe->desc.plug_in, "karst_plug_in_mesher"));
    if (!plug_in->mesh) {
        return FAIL(KARST_ERROR_ARGUMENT, "the plug-in mesher has no `mesh` function");
    }
    if (plug_in->padding < 0 || plug_in->padding > KARST_MAX_PLUG_IN_PADDING) {
        return FAIL(KARST_ERROR_LIMIT, "the plug-in mesher's padding is %d, and may be 0 to %d",
                    plug_in->padding, KARST_MAX_PLUG_IN_PADDING);
    }
    if (plug_in->scratch_size > MOST_SCRATCH) {
        return FAIL(KARST_ERROR_LIMIT, "the plug-in mesher may have 1 GiB of scratch memory");
    }
    recipe->family = FAMILY_PLUG_IN;
    recipe->padding = plug_in->padding;
    recipe->desc.plug_in = NULL;
    recipe->desc.transitions = false;
    return KARST_OK;
}

static karst_result choose_blocky(karst_recipe *recipe) {
    karst_blocky_desc blocky = karst_blocky_defaults();
    blocky.mesher = recipe->desc.mesher;
    blocky.ambient_occlusion = recipe_has(recipe, KARST_VERTEX_OCCLUSION);
    blocky.atlas_columns = recipe->desc.atlas_columns;
    blocky.atlas_rows = recipe->desc.atlas_rows;
    recipe->family = FAMILY_BLOCKY;
    recipe->padding = 1;
    recipe->reads_distances = false;
    recipe->blocky = blocky;
    return karst_blocky_read(&recipe->blocky, &blocky);
}

static void choose_smooth(karst_recipe *recipe) {
    static const int32_t paddings[] = {[KARST_MESHER_MARCHING_CUBES] = 2,
                                       [KARST_MESHER_SURFACE_NETS] = 1,
                                       [KARST_MESHER_DUAL_CONTOURING] = 3};
    recipe->family = FAMILY_SMOOTH;
    recipe->smooth = recipe->desc.mesher;
    recipe->padding = paddings[recipe->smooth];
    if (recipe->smooth != KARST_MESHER_MARCHING_CUBES) {
        recipe->desc.coarsest_level = 0;
    }
}

karst_result karst_recipe_read(const karst_surface_desc *desc, bool is_smooth_world,
                               karst_recipe *recipe) {
    *recipe = (karst_recipe){.desc = karst_surface_defaults(),
                             .blocky = karst_blocky_defaults(),
                             .reads_distances = is_smooth_world};
    karst_surface_desc *whole = &recipe->desc;
    TRY(options_read_if_given(whole, sizeof *whole, desc, "karst_surface_desc"));
    TRY(check_desc(whole));
    if (whole->plug_in) {
        TRY(choose_plug_in(recipe));
    } else if (whole->mesher < KARST_MESHER_MARCHING_CUBES) {
        TRY(choose_blocky(recipe));
    } else {
        choose_smooth(recipe);
    }
    recipe->has_smooth_shores = recipe->family == FAMILY_SMOOTH || recipe->reads_distances;
    whole->coarsest_level = whole->follows_viewers ? whole->coarsest_level : 0;
    whole->transitions &= whole->coarsest_level != 0;
    return check_outputs(recipe);
}

// All that a smooth mesher asks of a material.
static uint32_t as_liquid(uint32_t opacity) {
    return opacity & KARST_AS_LIQUID ? opacity : 0;
}

bool karst_looks_outdate(const karst_recipe *recipe, const karst_looks *before,
                         const karst_looks *after) {
    if (recipe->family == FAMILY_PLUG_IN) {
        // It may go by anything, but no mesh holds a material that is new.
        return after->revision - before->revision > after->count - before->count;
    }
    if (recipe->family == FAMILY_SMOOTH) {
        bool differs = false;
        for (size_t i = 0; i < before->count; i++) {
            differs |= as_liquid(before->opacities[i]) != as_liquid(after->opacities[i]);
        }
        return differs;
    }
    bool has_triangles = !recipe->desc.packed_quads || recipe->desc.liquids;
    bool has_tiles = recipe_has(recipe, KARST_VERTEX_TEXTURE) && has_triangles;
    size_t tile_bytes = has_tiles ? (size_t)before->count * 6 * sizeof(uint16_t) : 0;
    return memcmp(before->opacities, after->opacities, before->count) != 0 ||
           memcmp(before->tiles, after->tiles, tile_bytes) != 0;
}
