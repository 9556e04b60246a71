// The HUD's layout, and its pages: the help, the menu and messages.
#include "sandbox/hud.h"

#include "common/places.h"
#include "sandbox/brush.h"
#include "sandbox/layout.h"
#include "sandbox/menu.h"

// The layout is made for this many dots, and takes the largest scale that keeps them.
enum { DOTS_ACROSS = 600, DOTS_DOWN = 340 };

enum { HINT_DOTS = 122, MESSAGE_COLUMNS = 64 };

static void draw_crosshair(const canvas *page, int32_t x, bool touches) {
    static const rectangle arms[] = {{-6, 0, 4, 1}, {3, 0, 4, 1}, {0, -6, 1, 4}, {0, 3, 1, 4}};
    int32_t scale = page->scale;
    for (size_t i = 0; i < LENGTH_OF(arms); i++) {
        rectangle arm = {x - scale / 2 + arms[i].x * scale,
                         (page->height - scale) / 2 + arms[i].y * scale, arms[i].width * scale,
                         arms[i].height * scale};
        fill_rectangle(page, widened(arm, (scale + 1) / 2), COLOUR_GROUND);
        fill_rectangle(page, arm, touches ? COLOUR_TEXT : COLOUR_QUIET);
    }
}

static void draw_crosshairs(const canvas *page, layout kind, bool touches) {
    draw_crosshair(page, page->width / (kind == LAYOUT_SINGLE ? 2 : 4), touches);
    if (kind == LAYOUT_STEREO) {
        draw_crosshair(page, page->width - page->width / 4, touches);
    }
}

static void draw_help(const canvas *page) {
    panel box = {.is_solid = true};
    panel_print(&box, COLOUR_ACCENT, "%-19s%-19s%s", "", "Keys and mouse", "Gamepad");
    for (const binding *row = bindings; row < bindings + binding_count; row++) {
        if (row->help) {
            panel_print(&box, COLOUR_TEXT, "%-19s%-19s%s", row->help, row->keys,
                        row->pad ? row->pad : "In the menu");
        }
    }
    panel_draw(page, &box, 0.5, 0.5);
}

static void draw_menu(const canvas *page, const session *run) {
    panel box = {.is_solid = true};
    panel_print(&box, COLOUR_QUIET, "Scenes");
    for (size_t row = 0; row < menu_length(run); row++) {
        menu_entry entry = menu_entry_at(run, row);
        uint32_t colour = row == run->menu_row ? COLOUR_ACCENT : COLOUR_TEXT;
        char mark = row == run->menu_row ? '>' : ' ';
        if (entry.scene) {
            panel_print(&box, colour, "%c %-9s%s", mark, entry.scene->name, entry.scene->summary);
            continue;
        }
        if (menu_entry_at(run, row - 1).scene) {
            panel_print(&box, colour, " ");
        }
        panel_print(&box, colour, "%c %s", mark, entry.binding->help);
    }
    panel_print(&box, COLOUR_QUIET, " ");
    panel_print(&box, COLOUR_QUIET, "Up and down, then Enter or A.%s",
                run->set.file ? "" : " Leaving drops unsaved edits.");
    panel_draw(page, &box, 0.5, 0.5);
}

// It keeps to a corner, since the picture is what it is about.
static void draw_knobs(const canvas *page, const session *run) {
    panel box = {.is_solid = true};
    panel_print(&box, COLOUR_QUIET, "%-27s%s", "Picture", "Key");
    for (size_t row = 0; row < KNOB_COUNT; row++) {
        const knob *one = &knobs[row];
        panel_print(&box, row == run->menu_row ? COLOUR_ACCENT : COLOUR_TEXT, "%c %-14s%-11s%s",
                    row == run->menu_row ? '>' : ' ', one->name,
                    one->choices[run->settings.view.chosen.of[row]], one->key ? one->key : "");
    }
    panel_print(&box, COLOUR_QUIET, " ");
    panel_print(&box, COLOUR_QUIET, "Enter or A changes it.");
    panel_draw(page, &box, 1, 0);
}

static const char *hint_for(const session *run) {
    if (is_unattended(&run->settings)) {
        return run->set.replay ? "Replay" : "Autopilot";
    }
    return run->screen.window && !run->input.has_pointer ? "Click to play" : "H help  Tab scenes";
}

static void draw_line(const canvas *page, const char *text, uint32_t colour, double across,
                      double down) {
    panel box = {0};
    int32_t columns = page->width / (KARST_GLYPH_WIDTH * page->scale) - 2;
    panel_wrap(&box, colour, text, (size_t)clamp(columns, 1, MESSAGE_COLUMNS));
    panel_draw(page, &box, across, down);
}

void draw_hud(const session *run, const karst_camera *camera, bool touches) {
    canvas page = {run->overlay, (int32_t)run->screen.size.width, (int32_t)run->screen.size.height,
                   1};
    page.scale = clamp(page.width / DOTS_ACROSS, 1, clamp(page.height / DOTS_DOWN, 1, INT32_MAX));
    karst_overlay_clear(run->overlay);
    if (run->shows_help) {
        draw_help(&page);
    } else if (run->input.in_menu) {
        (run->shows_knobs ? draw_knobs : draw_menu)(&page, run);
    } else if (run->settings.hud != HUD_OFF) {
        draw_stress(&page, run, camera);
        draw_players(&page, run, camera);
        draw_crosshairs(&page, layout_of(run), touches);
        if (draw_tools(&page, &run->set.play) >= HINT_DOTS * page.scale) {
            draw_line(&page, hint_for(run), COLOUR_QUIET, 0, 1);
        }
        if (run->view.shown.caption.count > 0) {
            panel_draw(&page, &run->view.shown.caption, 1, 0);
        } else {
            draw_edits(&page, &run->set.play);
        }
        if (!is_unattended(&run->settings)) {
            draw_line(&page, brush_advice(&run->set.play, run->last_command.tool), COLOUR_TEXT, 0.5,
                      0.6);
        }
        if (run->settings.hud == HUD_FULL) {
            draw_figures(&page, run);
        }
    }
    if (seconds_now() < run->message_until) {
        draw_line(&page, run->message, COLOUR_ACCENT, 0.5, 0.75);
    }
}
