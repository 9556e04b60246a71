// The HUD's account of the brush: what it is set to, and what it has done.
#include "sandbox/hud.h"

#include "common/edits.h"
#include "common/printing.h"
#include "sandbox/brush.h"

#include <stdlib.h>

enum { SLOT_DOTS = 14, SLOT_PITCH = SLOT_DOTS + 2, REPORT_ROWS = 5 };

static uint32_t colour_of(const karst_material_desc *desc) {
    return (uint32_t)desc->colour[0] << 24 | (uint32_t)desc->colour[1] << 16 |
           (uint32_t)desc->colour[2] << 8 | 0xFF;
}

static void print_count(panel *box, const game *play, karst_material material, const char *sign,
                        uint64_t count) {
    karst_material_desc desc = describe_material(play->world, material);
    char number[40];
    (void)snprintf(number, sizeof number, "%s%s", sign, grouped(count).text);
    panel_print(box, COLOUR_TEXT, "  %-10.10s%9s", desc.name, number)->swatch = colour_of(&desc);
}

static void print_tally(panel *box, const game *play, const char *title, int64_t sign) {
    bool has_title = false;
    for (const tally_row *row = play->player.tally; row < play->player.tally + TALLY_ROWS; row++) {
        if (row->mined * sign > 0) {
            if (!has_title) {
                panel_print(box, COLOUR_ACCENT, "%s", title);
            }
            has_title = true;
            print_count(box, play, (karst_material)row->material, "", (uint64_t)llabs(row->mined));
        }
    }
}

static void print_last_edit(panel *box, const game *play) {
    const karst_report *report = play->report;
    size_t count, chunks;
    const karst_material *materials = karst_report_materials(report, &count);
    karst_report_chunks(report, &chunks);
    panel_print(box, COLOUR_ACCENT, "Last %s: %zu chunk%s", play->edit_name, chunks,
                chunks == 1 ? "" : "s");
    for (size_t i = 0; i < count && i < REPORT_ROWS; i++) {
        uint64_t removed = karst_report_removed(report, materials[i]);
        uint64_t added = karst_report_added(report, materials[i]);
        uint64_t too_hard = karst_report_too_hard(report, materials[i]);
        if (removed > 0) {
            print_count(box, play, materials[i], "-", removed);
        }
        if (added > 0) {
            print_count(box, play, materials[i], "+", added);
        }
        karst_material_desc desc = describe_material(play->world, materials[i]);
        if (too_hard > 0 && !(desc.flags & KARST_MATERIAL_LIQUID)) {
            panel_print(box, COLOUR_BAD, "  %.9s is too hard", desc.name);
        }
    }
}

void draw_edits(const canvas *page, const game *play) {
    panel box = {0};
    print_tally(&box, play, "Mined", 1);
    print_tally(&box, play, "Built", -1);
    if (play->edit_name) {
        print_last_edit(&box, play);
    }
    panel_draw(page, &box, 1, 0);
}

static void draw_slot(const canvas *page, const game *play, uint32_t slot, rectangle area) {
    karst_material_desc desc = describe_material(play->world, play->slots[slot]);
    if (slot == play->player.slot) {
        fill_rectangle(page, widened(area, 2 * page->scale), COLOUR_TEXT);
        fill_rectangle(page, widened(area, page->scale), COLOUR_GROUND | 0xFF);
    }
    fill_rectangle(page, area, colour_of(&desc));
    if (slot < 9) {
        const char key[] = {(char)('1' + slot), '\0'};
        bool is_light = desc.colour[0] + 2 * desc.colour[1] + desc.colour[2] > 4 * 110;
        (void)karst_overlay_text(page->overlay, area.x + page->scale, area.y + page->scale,
                                 (uint32_t)page->scale,
                                 is_light ? COLOUR_GROUND | 0xFF : COLOUR_TEXT, key);
    }
}

static void print_stamp(panel *box, const game *play) {
    const player *me = &play->player;
    if (!play->prefab) {
        panel_print(box, COLOUR_QUIET, "Dig copies the box. Or drop a model here");
        panel_print(box, COLOUR_TEXT, "stamp | nothing in hand");
        return;
    }
    karst_box size = {0};
    karst_placement place = {.rotation = (karst_rotation)me->rotation, .keeps_air = true};
    (void)karst_placement_bounds(play->prefab, place, &size);
    panel_print(box, COLOUR_QUIET, "Fill stamps, dig copies. Q E spin, B tips, R air");
    panel_print(box, COLOUR_TEXT, "stamp | %d x %d x %d, %s its air", size.max.x - size.min.x,
                size.max.y - size.min.y, size.max.z - size.min.z,
                me->keeps_air ? "with" : "without");
}

static void print_brush(panel *box, const game *play) {
    const player *me = &play->player;
    if (me->kit != KIT_PLAIN) {
        panel_print(box, COLOUR_QUIET, "%s",
                    me->kit == KIT_BLEND ? "Dig and fill blend in"
                                         : "Dig smoothens, fill flattens");
    }
    panel_print(box, COLOUR_TEXT, "%.16s | %s, radius %g | %s",
                describe_material(play->world, play->slots[me->slot]).name, shape_names[me->shape],
                (double)brush_radius(me) / KARST_FIXED_ONE, me->flies ? "flying" : "walking");
}

int32_t draw_tools(const canvas *page, const game *play) {
    const player *me = &play->player;
    int32_t scale = page->scale;
    int32_t width = ((int32_t)play->slot_count * SLOT_PITCH - SLOT_PITCH + SLOT_DOTS) * scale;
    rectangle bar = {(page->width - width) / 2, page->height - (SLOT_DOTS + 7) * scale, width,
                     SLOT_DOTS * scale};
    fill_rectangle(page, widened(bar, 3 * scale), COLOUR_GROUND);
    for (uint32_t slot = 0; slot < play->slot_count; slot++) {
        int32_t x = bar.x + (int32_t)slot * SLOT_PITCH * scale;
        draw_slot(page, play, slot, (rectangle){x, bar.y, bar.height, bar.height});
    }

    canvas above = *page;
    above.height = bar.y;
    panel box = {0};
    (me->kit == KIT_STAMP ? print_stamp : print_brush)(&box, play);
    panel_draw(&above, &box, 0.5, 1);
    return bar.x;
}
