// Cubes of 4, 12, 36 and 100 m in a row, each with something that knocks.
#include "common/places.h"
#include "sandbox/exhibit.h"
#include "sandbox/scenes/builder.h"

enum { ROOMS = 4, WALL = 30 };

static const karst_box rooms[ROOMS] = {{{-20, 0, -20}, {20, 40, 20}},
                                       {{-60, 0, -170}, {60, 120, -50}},
                                       {{-180, 0, -560}, {180, 360, -200}},
                                       {{-500, 0, -1590}, {500, 1000, -590}}};

// Each is over a crystal.
static const karst_int3 knocks[ROOMS] = {
    {-14, 12, -14}, {36, 12, -120}, {-60, 12, -330}, {70, 12, -760}};

static status soften_rock(karst_world *world) {
    karst_material id;
    karst_material_desc rock = karst_material_defaults();
    STEP(check(karst_world_find_material(world, "rock", &id)));
    STEP(check(karst_world_get_material(world, id, &rock)));
    rock.absorption[0] = 0.15F; // Or the three larger rooms would all ring for the longest decay.
    rock.absorption[1] = 0.2F;
    rock.absorption[2] = 0.3F;
    return check(karst_world_set_material(world, &rock, NULL));
}

static status build(karst_world *world) {
    STEP(soften_rock(world));
    builder site = {world, KARST_OK};
    for (size_t i = 0; i < ROOMS; i++) {
        const karst_int3 knock = knocks[i];
        const int32_t door = rooms[i].min.z;
        apply(&site, box_between(rooms[i].min, rooms[i].max), KARST_CARVE, "air");
        apply(&site,
              box_between((karst_int3){knock.x - 2, 0, knock.z - 2},
                          (karst_int3){knock.x + 3, 9, knock.z + 3}),
              KARST_FILL, "crystal");
        if (i + 1 < ROOMS) {
            apply(&site, box_between((karst_int3){-6, 0, door - WALL}, (karst_int3){6, 23, door}),
                  KARST_CARVE, "air");
            apply(&site, box_between((karst_int3){-6, 23, door - WALL}, (karst_int3){6, 24, door}),
                  KARST_PAINT, "crystal");
        }
    }
    return check(site.result);
}

// Sound goes farther than full detail may, so the rooms are kept loaded.
static karst_result start_listening(exhibit *self, karst_acoustics **acoustics) {
    for (size_t i = 0; i < ROOMS; i++) {
        ATTEMPT(karst_world_load(self->world, grown(rooms[i], WALL, WALL), NULL));
    }
    return karst_acoustics_create(self->world, acoustics);
}

static karst_result show(exhibit *self, const game *play, double seconds) {
    (void)seconds;
    karst_acoustics **acoustics = self->state;
    ATTEMPT(*acoustics ? KARST_OK : start_listening(self, acoustics));
    karst_chamber chamber = {.size = sizeof chamber};
    ATTEMPT(karst_acoustics_measure(*acoustics, game_eye(play), &chamber));
    panel_print(&self->caption, COLOUR_TEXT, "%.0f m3 of air, ringing for %.2f s", chamber.volume,
                chamber.decay[1]);
    panel_print(&self->caption, COLOUR_QUIET, "Wear headphones. Walk on, or dig");
    return KARST_OK;
}

static void release(exhibit *self) {
    karst_acoustics_destroy(*(karst_acoustics **)self->state);
}

static const exhibit_kind figures = {
    .state_size = sizeof(karst_acoustics *), .show = show, .release = release};

static const char *const autopilot[] = {
    "1 turn 60", "0.2 dig", "0.8 turn -60", "3 forward", "7 forward run", "2 tilt 10", NULL};

const scene rooms_scene = {
    .name = "rooms",
    .summary = "Hear rooms of 4, 12, 36 and 100 m, and knocks through walls",
    .source = "solid",
    .build = build,
    .exhibit = &figures,
    .eye = {0, 17, 10},
    .knocks = knocks,
    .knock_count = ROOMS,
    .autopilot = autopilot,
};
