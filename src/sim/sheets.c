// Moving voxels about in sheets, and making those into bricks.
#include "sim/sheets.h"

void karst_sheets_init(karst_sheets *sheets, karst_survey *survey) {
    *sheets = (karst_sheets){.survey = survey};
    karst_map_init(&sheets->by_brick, survey->heap, sizeof(karst_sheet *));
}

void karst_sheets_release(karst_sheets *sheets) {
    karst_heap *heap = sheets->survey->heap;
    for (size_t i = 0; i < sheets->by_brick.count; i++) {
        karst_release(heap, *(karst_sheet **)map_value_at(&sheets->by_brick, i),
                      sizeof(karst_sheet));
    }
    karst_map_release(&sheets->by_brick);
    ARRAY_RELEASE(heap, &sheets->order);
}

void karst_sheet_read(karst_sheet *sheet, karst_brick brick, uint32_t channels) {
    karst_brick_read(brick, sheet->voxels);
    sheet->channels = channels;
    for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        if (channels >> channel & 1) {
            karst_brick_read_channel(brick, channel, sheet->values[channel]);
        }
    }
}

karst_sheet *karst_sheet_at(karst_sheets *sheets, karst_int3 brick) {
    karst_survey *survey = sheets->survey;
    karst_chunk_key key = chunk_key(brick, 0);
    karst_sheet *known = sheets_find(sheets, brick);
    if (known) {
        return known;
    }
    karst_site site = site_at(survey, brick);
    if (!site.view->chunk || !survey_accepts(survey, karst_map_reserve(&sheets->by_brick, 1))) {
        return NULL;
    }
    karst_sheet *sheet = karst_allocate(survey->heap, sizeof *sheet);
    if (!sheet) {
        survey_accepts(survey, FAIL_MEMORY());
        return NULL;
    }
    karst_brick stored = site_brick(site);
    karst_sheet_read(sheet, stored,
                     brick_channels(stored) | (survey->store->is_smooth ? DISTANCE_BIT : 0));
    survey->work += 4;
    return *(karst_sheet **)karst_map_put(&sheets->by_brick, &key) = sheet;
}

static void add_channels(karst_sheet *sheet, uint32_t channels) {
    for (uint32_t rest = channels & ~sheet->channels; rest != 0; rest &= rest - 1) {
        karst_channel channel = lowest_bit(rest);
        for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
            channel_set(channel, sheet->values[channel], voxel,
                        channel_default(channel, sheet->voxels[voxel] != KARST_AIR));
        }
    }
    sheet->channels |= channels;
}

static ALWAYS_INLINE void swap_bytes(void *a, void *b, size_t size) {
    uint8_t held[16];
    memcpy(held, a, size);
    memcpy(a, b, size);
    memcpy(b, held, size);
}

// The sheets have the same channels.
static ALWAYS_INLINE void swap_run(karst_sheet *first, size_t a, karst_sheet *second, size_t b,
                                   size_t length) {
    swap_bytes(&first->voxels[a], &second->voxels[b], length * sizeof(karst_material));
    for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        size_t width = channel_info(channel).width;
        if (first->channels >> channel & 1) {
            swap_bytes((uint8_t *)first->values[channel] + a * width,
                       (uint8_t *)second->values[channel] + b * width, length * width);
        }
    }
}

static void share_channels(karst_sheet *first, karst_sheet *second) {
    add_channels(first, second->channels);
    add_channels(second, first->channels);
}

void karst_sheets_swap(karst_sheet *first, uint32_t a, karst_sheet *second, uint32_t b) {
    share_channels(first, second);
    swap_run(first, a, second, b, 1);
}

// Rows go from below, so each finds the place that the one under it has just left.
static void lower_brick(karst_sheets *sheets, karst_int3 brick, const karst_mask *voxels,
                        uint32_t drop) {
    karst_mask spilled = karst_mask_spilled(voxels, drop);
    karst_sheet *own = karst_sheet_at(sheets, brick);
    karst_sheet *below = mask_is_empty(&spilled)
                             ? own
                             : karst_sheet_at(sheets, (karst_int3){brick.x, brick.y - 1, brick.z});
    if (!own || !below) {
        return;
    }
    share_channels(own, below);
    for (size_t row = 0; row < BRICK_ROWS; row++) {
        uint64_t bits = voxels->words[row / 8] >> row % 8 * 8 & 0xFF;
        karst_sheet *target = row % 8 >= drop ? own : below;
        size_t to = 8 * (row / 8 * 8 + (row - drop) % 8);
        if (bits == 0xFF) {
            swap_run(own, 8 * row, target, to, 8);
            continue;
        }
        for (; bits != 0; bits &= bits - 1) {
            swap_run(own, 8 * row + lowest_bit(bits), target, to + lowest_bit(bits), 1);
        }
    }
}

karst_result karst_sheets_lower(karst_sheets *sheets, const karst_masks *voxels, uint32_t drop) {
    TRY(karst_bricks_in_order(voxels, &sheets->order));
    karst_lifted_skin skin;
    karst_result result = karst_skin_lift(sheets, voxels, &skin);
    for (size_t i = 0; i < sheets->order.count && result == KARST_OK; i++) {
        karst_int3 brick = sheets->order.items[i];
        lower_brick(sheets, brick, masks_find(voxels, brick), drop);
    }
    karst_skin_lay(sheets, &skin, drop);
    karst_map_release(&skin);
    return result;
}

karst_result karst_sheets_erase(karst_sheets *sheets, const karst_masks *voxels) {
    karst_lifted_skin skin;
    karst_result result = karst_skin_lift(sheets, voxels, &skin);
    karst_map_release(&skin);
    for (size_t i = 0; i < voxels->count; i++) {
        karst_sheet *sheet = karst_sheet_at(sheets, map_place_at(voxels, i));
        if (!sheet) {
            continue;
        }
        FOR_EACH_BIT (voxel, masks_at(voxels, i)) {
            sheet->voxels[voxel] = KARST_AIR;
            for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++) {
                channel_set(channel, sheet->values[channel], voxel,
                            channel_default(channel, false));
            }
        }
    }
    return result;
}

karst_brick karst_sheet_encode(karst_sheet *sheet, karst_layer *layers, karst_brick_room *room) {
    size_t count = karst_brick_split(sheet->voxels, layers);
    if (sheet->channels & DISTANCE_BIT) {
        karst_mask solid = {{0}};
        for (size_t i = 0; i < count; i++) {
            solid = mask_or(&solid, &layers[i].voxels);
        }
        karst_distances_settle(sheet_distances(sheet), &solid, SIGNS_EXACT);
    }
    const void *channels[CHANNEL_COUNT];
    for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        channels[channel] = sheet->channels >> channel & 1 ? sheet->values[channel] : NULL;
    }
    return karst_brick_encode(layers, count, channels, room->bytes);
}

karst_result karst_sheets_draft(karst_sheets *sheets, karst_layer *layers, karst_drafts *drafts) {
    for (size_t i = 0; i < sheets->by_brick.count; i++) {
        karst_site site = site_at(sheets->survey, map_place_at(&sheets->by_brick, i));
        karst_draft *draft;
        karst_brick_room room;
        TRY(karst_drafts_open(drafts, site.view->at, site.view->chunk, &draft));
        karst_sheet *sheet = *(karst_sheet **)map_value_at(&sheets->by_brick, i);
        TRY(karst_drafts_put(drafts, draft, site.index, karst_sheet_encode(sheet, layers, &room)));
    }
    return KARST_OK;
}
