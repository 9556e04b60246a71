// In a smooth world a region takes the distances in the air or liquid around it along. Air that
// touches something else keeps its distance too, so that the surface there stays where it is.
#include "sim/sheets.h"

#include "voxel/liquid.h"

enum { SKIN_STEPS = BAND_VOXELS + 1 };

// Air and liquid both lie outside the ground, and this gives the sign of the distances that they
// store. It is 0 for the ground.
static int32_t outside_sign(const karst_sheets *sheets, const karst_sheet *sheet, uint32_t voxel) {
    karst_material material = sheet->voxels[voxel];
    return material == KARST_AIR ? 1
                                 : -material_is_liquid(&sheets->survey->store->materials, material);
}

// Brings the surface nearer to a voxel, if that is outside it.
static void approach(const karst_sheets *sheets, karst_sheet *sheet, uint32_t voxel,
                     int32_t distance) {
    int32_t sign = outside_sign(sheets, sheet, voxel);
    int8_t *stored = &sheet_distances(sheet)[voxel];
    if (sign != 0 && distance < sign * *stored) {
        *stored = (int8_t)(sign * MAX(distance, 1));
    }
}

typedef struct outsiders {
    karst_survey *survey;
    const karst_masks *region;
} outsiders;

// The ground in a brick, apart from a region. Closed space is air here.
static karst_mask others_in(const void *context, karst_int3 brick) {
    const outsiders *others = context;
    karst_site site = site_at(others->survey, brick);
    karst_mask solid = site.view->chunk ? karst_survey_voxels(others->survey, site_brick(site),
                                                              KARST_MATERIAL_LIQUID)
                                        : mask_all(false);
    karst_mask own = masks_get(others->region, brick);
    return mask_without(&solid, &own);
}

// `rings` has the region with 1, 2 and 3 steps around it.
static karst_result lift_brick(karst_sheets *sheets, const karst_masks *voxels,
                               const karst_masks *rings, karst_int3 brick,
                               karst_lifted_skin *skin) {
    karst_mask own = masks_get(voxels, brick);
    karst_mask around = mask_without(masks_find(&rings[SKIN_STEPS - 1], brick), &own);
    karst_sheet *sheet = mask_is_empty(&around) ? NULL : karst_sheet_at(sheets, brick);
    if (!sheet) {
        return KARST_OK;
    }
    karst_chunk_key key = chunk_key(brick, 0);
    int8_t *lifted = karst_map_put(skin, &key);
    if (!lifted) {
        return FAIL_MEMORY();
    }
    memset(lifted, KARST_DISTANCE_LIMIT, BRICK_VOXELS);
    karst_mask touching = masks_get(&rings[0], brick);
    karst_mask shared = karst_mask_beside(others_in, &(outsiders){sheets->survey, voxels}, brick);
    int8_t *distances = sheet_distances(sheet);
    FOR_EACH_BIT (voxel, &around) {
        bool is_shared = mask_get(&shared, voxel);
        int32_t sign = outside_sign(sheets, sheet, voxel);
        if (sign != 0 && (!is_shared || mask_get(&touching, voxel))) {
            lifted[voxel] = (int8_t)(sign * distances[voxel]);
            distances[voxel] = (int8_t)(is_shared ? distances[voxel] : sign * KARST_DISTANCE_LIMIT);
        }
    }
    return KARST_OK;
}

karst_result karst_skin_lift(karst_sheets *sheets, const karst_masks *voxels,
                             karst_lifted_skin *skin) {
    karst_map_init(skin, voxels->heap, BRICK_VOXELS);
    if (!sheets->survey->store->is_smooth) {
        return KARST_OK;
    }
    karst_masks rings[SKIN_STEPS];
    karst_result result = KARST_OK;
    for (size_t i = 0; i < SKIN_STEPS; i++) {
        masks_init(&rings[i], voxels->heap);
        if (result == KARST_OK) {
            result = karst_masks_add_spread(&rings[i], i == 0 ? voxels : &rings[i - 1]);
        }
    }
    const karst_masks *outer = &rings[SKIN_STEPS - 1];
    for (size_t i = 0; i < outer->count && result == KARST_OK; i++) {
        result = lift_brick(sheets, voxels, rings, map_place_at(outer, i), skin);
    }
    for (size_t i = 0; i < SKIN_STEPS; i++) {
        karst_map_release(&rings[i]);
    }
    return result;
}

void karst_skin_lay(karst_sheets *sheets, const karst_lifted_skin *skin, uint32_t drop) {
    for (size_t i = 0; i < skin->count; i++) {
        karst_int3 brick = map_place_at(skin, i);
        const int8_t *lifted = map_value_at(skin, i);
        karst_sheet *targets[2] = {NULL, NULL};
        for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
            if (lifted[voxel] == KARST_DISTANCE_LIMIT) {
                continue;
            }
            bool spills = voxel / 8 % 8 < drop;
            if (!targets[spills]) {
                targets[spills] =
                    karst_sheet_at(sheets, (karst_int3){brick.x, brick.y - spills, brick.z});
            }
            if (targets[spills]) {
                approach(sheets, targets[spills], voxel + 64 * spills - 8 * drop, lifted[voxel]);
            }
        }
    }
}

karst_result karst_skin_grow(karst_sheets *sheets, const karst_masks *voxels,
                             const karst_masks *bare) {
    karst_masks near;
    masks_init(&near, voxels->heap);
    karst_result result = karst_masks_add_spread(&near, bare);
    for (size_t i = 0; i < near.count && result == KARST_OK; i++) {
        karst_int3 brick = map_place_at(&near, i);
        karst_sheet *sheet = karst_sheet_at(sheets, brick);
        if (!sheet) {
            continue;
        }
        int8_t rounded[BRICK_VOXELS], *distances = sheet_distances(sheet);
        karst_masks_round_off(voxels, brick, rounded);
        karst_mask own = masks_get(bare, brick);
        FOR_EACH_BIT (voxel, masks_at(&near, i)) {
            if (mask_get(&own, voxel)) {
                distances[voxel] = rounded[voxel];
            } else {
                approach(sheets, sheet, voxel, rounded[voxel]);
            }
        }
    }
    karst_map_release(&near);
    return result;
}
