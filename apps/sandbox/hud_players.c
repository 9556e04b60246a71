// The other players on the HUD: a list of them, and a name over each head.
#include "sandbox/geometry.h"
#include "sandbox/hud.h"
#include "sandbox/layout.h"

#include <stdio.h>
#include <string.h>

enum { LISTED = 12 };

static const char *name_of(const char *given, uint32_t id, char spare[KARST_PLAYER_NAME_MAX + 1]) {
    (void)snprintf(spare, KARST_PLAYER_NAME_MAX + 1, "player %u", id);
    return given[0] != '\0' ? given : spare;
}

static void draw_name(const canvas *page, karst_world *world, const frustum *lens,
                      const figure *who) {
    karst_fixed above = KARST_VOXELS(0.3 / karst_world_voxel_size(world));
    spot head;
    if (!locate(page, world, lens, moved(who->eye, 0, above, 0), &head)) {
        return;
    }
    char spare[KARST_PLAYER_NAME_MAX + 1];
    const char *name = name_of(who->name, who->id, spare);
    int32_t width = (int32_t)strlen(name) * KARST_GLYPH_WIDTH * page->scale;
    int32_t height = KARST_GLYPH_HEIGHT * page->scale;
    rectangle tag = {head.x - width / 2, head.y - height, width, height};
    fill_rectangle(page, widened(tag, page->scale), COLOUR_GROUND);
    (void)karst_overlay_text(page->overlay, tag.x, tag.y, (uint32_t)page->scale,
                             player_colour(who->id), name);
}

static void draw_list(const canvas *page, const company *party) {
    static const char *const states[] = {[KARST_CLIENT_CONNECTING] = "Reconnecting to",
                                         [KARST_CLIENT_PLAYING] = "Playing on",
                                         [KARST_CLIENT_CLOSED] = "Cut off from"};
    panel box = {0};
    karst_client_state state = karst_client_get_state(party->client);
    if (party->server) {
        panel_print(&box, COLOUR_ACCENT, "Hosting on port %u", party->port);
    } else {
        panel_print(&box, state == KARST_CLIENT_PLAYING ? COLOUR_ACCENT : COLOUR_BAD, "%s %.30s",
                    states[state], party->address);
    }
    size_t count = 0;
    for (const karst_player *other; (other = karst_client_player_at(party->client, count));
         count++) {
        char spare[KARST_PLAYER_NAME_MAX + 1];
        if (count < LISTED) {
            panel_print(&box, other->is_near ? COLOUR_TEXT : COLOUR_QUIET, "  %s",
                        name_of(other->name, other->id, spare))
                ->swatch = player_colour(other->id);
        }
    }
    if (count > LISTED) {
        panel_print(&box, COLOUR_QUIET, "  and %zu more", count - LISTED);
    }
    panel_draw(page, &box, 1, 0.7);
}

void draw_players(const canvas *page, const session *run, const karst_camera *camera) {
    if (!run->set.party) {
        return;
    }
    frustum lens = frustum_around((karst_int3){0, 0, 0}, *camera, 1, 1);
    const crowd *others = &run->view.others;
    for (size_t i = 0; i < others->count && layout_of(run) == LAYOUT_SINGLE; i++) {
        draw_name(page, run->set.play.world, &lens, &others->figures[i]);
    }
    draw_list(page, run->set.party);
}
