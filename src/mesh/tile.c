// The options of the blocky meshers, and the plan for each tile.
#include "mesh/tile.h"

#include "base/cpu.h"
#include "base/error.h"
#include "base/options.h"
#include "mesh/output.h"

enum { MAX_ATLAS_TILES = 65536 };

static const karst_blocky_desc default_desc = {
    .section = TILE_CELLS,
    .transition = KARST_FACE_NONE,
    .atlas_columns = 16,
    .atlas_rows = 16,
};

void karst_blocky_init(karst_blocky_desc *desc, size_t size) {
    karst_options_write(desc, size, &default_desc, sizeof default_desc);
}

static karst_result check_atlas(const karst_blocky_desc *desc) {
    int64_t tiles = (int64_t)desc->atlas_columns * desc->atlas_rows;
    if (desc->atlas_columns < 1 || tiles < 1 || tiles > MAX_ATLAS_TILES) {
        return FAIL(KARST_ERROR_ARGUMENT, "the atlas has %d by %d tiles, and may have 1 to %d",
                    desc->atlas_columns, desc->atlas_rows, MAX_ATLAS_TILES);
    }
    for (size_t i = 0; desc->tiles && i < 6 * desc->material_count; i++) {
        if (desc->tiles[i] >= tiles) {
            return FAIL(KARST_ERROR_ARGUMENT,
                        "material %zu has tile %d, which is outside the atlas of %d by %d", i / 6,
                        desc->tiles[i], desc->atlas_columns, desc->atlas_rows);
        }
    }
    return KARST_OK;
}

static karst_result check_table(const karst_blocky_desc *desc) {
    if (desc->material_count > KARST_MAX_MATERIALS) {
        return FAIL(KARST_ERROR_LIMIT, "the table has %zu materials, and the limit is %d",
                    desc->material_count, KARST_MAX_MATERIALS);
    }
    for (size_t i = 0; desc->opacities && i < desc->material_count; i++) {
        if ((desc->opacities[i] & ~KARST_AS_LIQUID) > KARST_TRANSLUCENT) {
            return FAIL(KARST_ERROR_ARGUMENT, "material %zu has opacity %d, which does not exist",
                        i, desc->opacities[i]);
        }
    }
    return desc->mesher == KARST_MESHER_TEXTURED ? check_atlas(desc) : KARST_OK;
}

karst_result karst_blocky_read(const karst_blocky_desc *theirs, karst_blocky_desc *desc) {
    *desc = default_desc;
    TRY(options_read_if_given(desc, sizeof *desc, theirs, "karst_blocky_desc"));
    if ((uint32_t)desc->mesher > KARST_MESHER_TEXTURED) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no blocky mesher %d", (int)desc->mesher);
    }
    if ((uint32_t)desc->transition > KARST_FACE_NONE) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no face %d", (int)desc->transition);
    }
    if (desc->section < 1 || desc->section > TILE_CELLS || desc->section & (desc->section - 1)) {
        return FAIL(KARST_ERROR_ARGUMENT, "`section` is %d, and must be a power of two up to %d",
                    desc->section, TILE_CELLS);
    }
    if (desc->mesher != KARST_MESHER_GREEDY) {
        desc->section = 1;
    }
    if (desc->transition != KARST_FACE_NONE) {
        desc->ambient_occlusion = false; // What lies before these faces is of another level.
    }
    return check_table(desc);
}

karst_box karst_blocky_cells(const karst_blocky_desc *desc, karst_box box) {
    if (desc->transition == KARST_FACE_NONE || box_is_empty(box)) {
        return box;
    }
    int32_t *low[3] = {&box.min.x, &box.min.y, &box.min.z};
    int32_t *high[3] = {&box.max.x, &box.max.y, &box.max.z};
    uint32_t axis = (uint32_t)desc->transition / 2;
    if (desc->transition & 1) {
        *low[axis] = *high[axis] - 1;
    } else {
        *high[axis] = *low[axis] + 1;
    }
    return box;
}

const karst_tile_kernels *karst_tile_kernels_here(void) {
#ifdef KARST_X86_64
    if (karst_simd_detect() >= SIMD_AVX2) {
        return &karst_tile_avx2;
    }
#endif
    return &karst_tile_reference;
}

void karst_tile_set_cells(karst_tile *tile, karst_box cells) {
    memcpy(tile->low, &cells.min, sizeof tile->low);
    memcpy(tile->high, &cells.max, sizeof tile->high);
}

// Goes through the table's materials that the survey's bits allow.
static bool allows_only_opaque(const karst_blocky_desc *desc, karst_tile_survey survey) {
    uint32_t varying = survey.any_bits & ~survey.common_bits;
    uint32_t subset = 0;
    do {
        uint32_t material = survey.common_bits | subset;
        if (material >= desc->material_count) {
            break;
        }
        if (material != KARST_AIR && blocky_opacity(desc, material) != KARST_OPAQUE) {
            return false;
        }
        subset = (subset - varying) & varying;
    } while (subset != 0);
    return true;
}

bool karst_tile_plan(karst_tile *tile, karst_tile_survey survey) {
    if (survey.any_bits == 0) {
        return false;
    }
    tile->common_bits = (karst_material)survey.common_bits;
    tile->bit_count = 0;
    for (uint32_t rest = survey.any_bits & ~survey.common_bits; rest != 0; rest &= rest - 1) {
        tile->bits[tile->bit_count++] = (uint8_t)lowest_bit(rest);
    }
    tile->all_opaque = allows_only_opaque(tile->desc, survey);
    return survey.has_air || !tile->all_opaque || tile->desc->transition != KARST_FACE_NONE;
}

void karst_tile_mesh_block(karst_tile *tile, const karst_block *block, karst_int3 corner) {
    karst_box cells = karst_blocky_cells(tile->desc, block_inner_cells(block));
    cells = box_intersection(box_from(cells, corner), box_cube(int3_splat(0), TILE_CELLS));
    if (box_is_empty(cells)) {
        return;
    }
    karst_tile_set_cells(tile, cells);
    const int32_t first[3] = {corner.x + block->padding, corner.y + block->padding,
                              corner.z + block->padding};
    const karst_tile_kernels *kernels = karst_tile_kernels_here();
    if (karst_tile_plan(tile, kernels->survey_samples(tile, block, first))) {
        kernels->load_samples(tile, block, first);
        kernels->mesh(tile);
    }
}

karst_result karst_blocky_open_block(karst_block *block, const karst_samples *samples) {
    TRY(karst_block_open(block, samples, 1));
    if (!block->materials.data) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "a blocky mesher needs materials, and the block has none");
    }
    return KARST_OK;
}

size_t karst_blocky_scratch_size(void) {
    return sizeof(karst_tile_scratch) + TILE_ALIGNMENT;
}

karst_result karst_blocky_scratch(void *memory, size_t size, karst_tile_scratch **scratch) {
    karst_mesh holder = {.scratch = memory, .scratch_size = size};
    TRY(karst_mesh_require_scratch(&holder, karst_blocky_scratch_size()));
    size_t skip = align_up((uintptr_t)memory, TILE_ALIGNMENT) - (uintptr_t)memory;
    *scratch = (karst_tile_scratch *)((char *)memory + skip);
    return KARST_OK;
}
