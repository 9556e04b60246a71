// A cliff of hard and soft layers to blast, and a hill in the rain.
#include "sandbox/exhibit.h"
#include "sandbox/scenes/builder.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct ground {
    const char *name;
    uint8_t colour[4];
    uint32_t hardness, flags;
} ground;

static status add_ground(karst_world *world) {
    static const ground kinds[] = {
        {"turf", {96, 132, 58, 255}, 3, 0},
        {"loam", {122, 88, 58, 255}, 1, 0},
        {"shale", {168, 104, 76, 255}, 4, 0},
        {"granite", {176, 172, 180, 255}, 40, 0},
        {"sand", {218, 196, 142, 255}, 1, KARST_MATERIAL_LOOSE},
    };
    for (size_t i = 0; i < LENGTH_OF(kinds); i++) {
        karst_material_desc desc = karst_material_defaults();
        (void)snprintf(desc.name, sizeof desc.name, "%s", kinds[i].name);
        memcpy(desc.colour, kinds[i].colour, sizeof desc.colour);
        desc.hardness = kinds[i].hardness;
        desc.flags |= kinds[i].flags;
        STEP(check(karst_world_set_material(world, &desc, NULL)));
    }
    return STATUS_OK;
}

static karst_sim_desc at_tick_rate(void) {
    karst_sim_desc desc = scene_sim_defaults();
    return desc;
}

// The quarry --------------------------------------------------------------------------------------

static status build_quarry(karst_world *world) {
    static const struct {
        int32_t top;
        const char *material;
    } layers[] = {{0, "bedrock"}, {12, "rock"}, {26, "shale"}, {30, "granite"},
                  {44, "shale"},  {54, "rock"}, {62, "loam"},  {64, "turf"}};
    STEP(add_ground(world));
    builder site = {world, KARST_OK};
    for (size_t i = 0; i < LENGTH_OF(layers); i++) {
        karst_int3 low = {-160, i == 0 ? -8 : layers[i - 1].top, -128};
        karst_int3 high = {160, layers[i].top, i == 0 ? 160 : 0};
        apply(&site, box_between(low, high), KARST_REPLACE, layers[i].material);
    }
    // A pocket of sand behind the face, and a plate that shields what is on its right.
    apply(&site, karst_carve_sphere(karst_voxel_corner(-52, 46, -17), KARST_VOXELS(15)),
          KARST_REPLACE, "sand");
    apply(&site, box_between((karst_int3){56, 0, -40}, (karst_int3){58, 64, 0}), KARST_REPLACE,
          "bedrock");
    STEP(check(site.result));
    karst_sim_desc desc = at_tick_rate();
    return check(karst_world_simulate(world, &desc));
}

static const char *const quarry_autopilot[] = {
    "0.2 grow tilt 4", "0.1 dig", "0.5 turn 24.5 tilt 5",  "0.1 dig",
    "0.5 turn -51",    "0.1 dig", "1.2 turn 26.5 tilt -5", NULL,
};

const scene quarry_scene = {
    .name = "quarry",
    .summary = "Blast through hard and soft layers, and into sand",
    .source = "empty",
    .is_smooth = true,
    .build = build_quarry,
    .exhibit = &wrecks_exhibit,
    .shoots = true,
    .explodes = true,
    .eye = {0, 17, 110},
    .has_daylight = true,
    .horizon = 6,
    .autopilot = quarry_autopilot,
};

// The hill ----------------------------------------------------------------------------------------

static const karst_box hillside = {{-112, -8, -112}, {112, 80, 112}};

static const char hill_text[] = "height(68 - 0.66 * length(x, 12, z) + 14 * noise2(70, 2))";

static status raise_hill(karst_world *world) {
    karst_field *field;
    STEP(check(karst_field_parse(hill_text, sizeof hill_text - 1, "the hill", NULL, &field)));
    karst_op op = box_between((karst_int3){hillside.min.x, 0, hillside.min.z}, hillside.max);
    op.shape = KARST_SHAPE_FIELD;
    op.field = field;
    builder site = {world, KARST_OK};
    apply(&site, op, KARST_FILL, "turf");
    op.field_origin.y = -KARST_VOXELS(2);
    apply(&site, op, KARST_PAINT, "loam");
    op.field_origin.y = -KARST_VOXELS(6);
    apply(&site, op, KARST_PAINT, "shale");
    apply(&site, box_between((karst_int3){-256, -8, -256}, (karst_int3){256, 0, 256}), KARST_FILL,
          "rock");
    karst_field_release(field);
    return check(site.result);
}

// It starts with young gullies, which the rain of the ticks then deepens.
static status build_hill(karst_world *world) {
    STEP(add_ground(world));
    STEP(raise_hill(world));
    karst_rain rain = karst_rain_on(hillside);
    rain.sky = 48;
    rain.rate = 2;
    (void)snprintf(rain.sediment, sizeof rain.sediment, "sand");
    STEP(check(karst_world_rain(world, &rain, 1600, NULL, NULL)));
    karst_sim_desc desc = at_tick_rate();
    desc.rain = &rain;
    return check(karst_world_simulate(world, &desc));
}

static karst_result show_ledger(exhibit *self, const game *play, double seconds) {
    (void)seconds;
    karst_erosion erosion;
    ATTEMPT(karst_world_get_erosion(play->world, &erosion));
    panel_print(&self->caption, COLOUR_TEXT, "%" PRIu64 " voxels eroded", erosion.eroded);
    panel_print(&self->caption, COLOUR_TEXT, "%" PRIu64 " laid down, %" PRIu64 " carried away",
                erosion.deposited, erosion.carried);
    panel_print(&self->caption, COLOUR_QUIET, "Dig a ditch, or build a roof");
    return KARST_OK;
}

static const exhibit_kind ledger = {.show = show_ledger};

static const char *const hill_autopilot[] = {"0.7 left turn 10", "0.7 right turn -10", NULL};

const scene erosion_scene = {
    .name = "erosion",
    .summary = "Rain cuts gullies into a hill, and spreads their sand",
    .source = "empty",
    .is_smooth = true,
    .build = build_hill,
    .exhibit = &ledger,
    .eye = {0, 120, 165},
    .pitch = -36,
    .flies = true,
    .has_daylight = true,
    .horizon = 6,
    .autopilot = hill_autopilot,
};
