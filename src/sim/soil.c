// Plots, and the distances around ground that has moved.
#include "sim/soil.h"

#include "voxel/rounding.h"

void karst_soil_init(karst_soil *soil, karst_sheets *sheets) {
    *soil = (karst_soil){.sheets = sheets, .closed = {.ground = mask_all(true), .is_closed = true}};
    karst_map_init(&soil->plots, sheets->survey->heap, sizeof(karst_plot *));
}

static karst_plot *plot_at(const karst_soil *soil, size_t index) {
    return *(karst_plot **)map_value_at(&soil->plots, index);
}

void karst_soil_release(karst_soil *soil) {
    for (size_t i = 0; i < soil->plots.count; i++) {
        karst_release(soil->plots.heap, plot_at(soil, i), sizeof(karst_plot));
    }
    karst_map_release(&soil->plots);
}

static void sort_voxel(const karst_survey *survey, karst_plot *plot, uint32_t voxel) {
    const karst_material material = plot->sheet->voxels[voxel];
    const karst_material_desc *desc = survey_material(survey, material);
    mask_clear(&plot->ground, voxel);
    mask_clear(&plot->loose, voxel);
    if (material != KARST_AIR && !(desc->flags & KARST_MATERIAL_LIQUID)) {
        mask_set(&plot->ground, voxel);
    }
    if (material_slides(desc)) {
        mask_set(&plot->loose, voxel);
    }
}

static void sort_voxels(const karst_survey *survey, karst_plot *plot) {
    for (uint32_t voxel = 0; plot->sheet && voxel < BRICK_VOXELS; voxel++) {
        sort_voxel(survey, plot, voxel);
    }
    for (uint32_t layer = 0; !plot->sheet && layer < brick_layer_count(plot->stored); layer++) {
        const karst_material_desc *desc =
            survey_material(survey, brick_layer_material(plot->stored, layer));
        const karst_mask voxels = brick_layer_voxels(plot->stored, layer);
        if (!(desc->flags & KARST_MATERIAL_LIQUID)) {
            plot->ground = mask_or(&plot->ground, &voxels);
        }
        if (material_slides(desc)) {
            plot->loose = mask_or(&plot->loose, &voxels);
        }
    }
}

karst_plot *karst_soil_plot(karst_soil *soil, karst_int3 brick) {
    karst_survey *survey = soil->sheets->survey;
    const karst_chunk_key key = chunk_key(brick, 0);
    karst_plot **known = karst_map_find(&soil->plots, &key);
    if (known) {
        return *known;
    }
    const karst_site site = site_at(survey, brick);
    if (!site.view->chunk || !survey_accepts(survey, karst_map_reserve(&soil->plots, 1))) {
        return &soil->closed;
    }
    karst_plot *plot = karst_allocate(survey->heap, sizeof *plot);
    if (!plot) {
        survey_accepts(survey, FAIL_MEMORY());
        return &soil->closed;
    }
    *plot = (karst_plot){
        .at = brick, .stored = site_brick(site), .sheet = sheets_find(soil->sheets, brick)};
    sort_voxels(survey, plot);
    return *(karst_plot **)karst_map_put(&soil->plots, &key) = plot;
}

static bool has_sheet(karst_soil *soil, karst_plot *plot) {
    if (!plot->sheet && !plot->is_closed) {
        plot->sheet = karst_sheet_at(soil->sheets, plot->at);
    }
    return plot->sheet != NULL;
}

static void note_change(karst_soil *soil, karst_plot *plot, uint32_t voxel) {
    sort_voxel(soil->sheets->survey, plot, voxel);
    mask_set(&plot->changed, voxel);
}

void karst_soil_put(karst_soil *soil, karst_plot *plot, uint32_t voxel, karst_material material) {
    if (!has_sheet(soil, plot)) {
        return;
    }
    plot->sheet->voxels[voxel] = material;
    for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        channel_set(channel, plot->sheet->values[channel], voxel,
                    channel_default(channel, material != KARST_AIR));
    }
    note_change(soil, plot, voxel);
}

void karst_soil_swap(karst_soil *soil, karst_plot *first, uint32_t a, karst_plot *second,
                     uint32_t b) {
    if (has_sheet(soil, first) && has_sheet(soil, second)) {
        karst_sheets_swap(first->sheet, a, second->sheet, b);
        note_change(soil, first, a);
        note_change(soil, second, b);
    }
}

// Distances ---------------------------------------------------------------------------------------

void karst_soil_spoil(karst_soil *soil, karst_box box) {
    const karst_box bricks = box_coarsen(box, BRICK_SHIFT);
    FOR_EACH_IN_BOX (brick, bricks) {
        karst_plot *plot = karst_soil_plot(soil, brick);
        const karst_mask part = mask_of_box(box_from(box, int3_scale(brick, KARST_BRICK_SIZE)));
        plot->stale = mask_or(&plot->stale, &part);
    }
}

static karst_mask ground_in(const void *soil, karst_int3 brick) {
    return karst_soil_plot((karst_soil *)soil, brick)->ground;
}

static karst_mask firm_in(const void *soil, karst_int3 brick) {
    const karst_plot *plot = karst_soil_plot((karst_soil *)soil, brick);
    return mask_without(&plot->ground, &plot->loose);
}

static void reshape_plot(karst_soil *soil, karst_plot *plot, bool spares_firm) {
    int8_t rounded[BRICK_VOXELS];
    karst_round_off(ground_in, soil, plot->at, rounded);
    karst_mask kept = spares_firm ? karst_mask_beside(firm_in, soil, plot->at) : mask_all(false);
    kept = mask_without(&kept, &plot->changed);
    const karst_mask stale = mask_without(&plot->stale, &kept);
    FOR_EACH_BIT (voxel, &stale) {
        const karst_material material = plot->sheet->voxels[voxel];
        const uint32_t flags = survey_material(soil->sheets->survey, material)->flags;
        if (mask_get(&plot->changed, voxel) || !(flags & KARST_MATERIAL_INDESTRUCTIBLE)) {
            sheet_distances(plot->sheet)[voxel] =
                (int8_t)(flags & KARST_MATERIAL_LIQUID ? -rounded[voxel] : rounded[voxel]);
        }
    }
}

// Rounding off adds plots, none of which is stale.
void karst_soil_reshape(karst_soil *soil, bool spares_firm) {
    for (size_t i = 0, count = soil->plots.count; i < count; i++) {
        karst_plot *plot = plot_at(soil, i);
        if (!mask_is_empty(&plot->stale) && has_sheet(soil, plot)) {
            reshape_plot(soil, plot, spares_firm);
            soil->sheets->survey->work += 2;
        }
    }
}
