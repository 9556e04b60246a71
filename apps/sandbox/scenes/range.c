// A shooting range: a wall to hole, and a hollow shell and a spiral on thin stems.
#include "sandbox/exhibit.h"
#include "sandbox/geometry.h"
#include "sandbox/scenes/builder.h"
#include "sandbox/wreckage.h"

#include <stdio.h>
#include <string.h>

_Static_assert((int)MAX_WRECKS <= (int)EXHIBIT_PIECES, "every piece can be drawn");

static karst_op ball(int32_t x, int32_t y, int32_t z, int32_t radius) {
    return karst_carve_sphere(karst_voxel_corner(x, y, z), KARST_VOXELS(radius));
}

// So strong that a thin piece of it bears load, and holds together when it has been laid down.
static status add_metal(karst_world *world, const char *name, const uint8_t *colour) {
    karst_material_desc desc = karst_material_defaults();
    (void)snprintf(desc.name, sizeof desc.name, "%s", name);
    memcpy(desc.colour, colour, 3);
    desc.roughness = 0.4F;
    desc.strength = 400000;
    return check(karst_world_set_material(world, &desc, NULL));
}

static void build_wall(builder *site) {
    apply(site, box_between((karst_int3){-28, 0, -24}, (karst_int3){28, 44, -20}), KARST_FILL,
          "brick");
    for (int32_t y = 4; y < 44; y += 8) {
        apply(site, box_between((karst_int3){-28, y, -24}, (karst_int3){28, y + 2, -20}),
              KARST_PAINT, "marble");
    }
}

static void build_stem(builder *site, int32_t x) {
    apply(site, box_between((karst_int3){x - 2, 0, -2}, (karst_int3){x + 2, 34, 2}), KARST_FILL,
          "steel");
}

static void build_shell(builder *site, int32_t x) {
    build_stem(site, x);
    apply(site, ball(x, 46, 0, 14), KARST_FILL, "bronze");
    apply(site, ball(x, 46, 0, 11), KARST_CARVE, "air");
    apply(site, ball(x + 5, 50, 11, 9), KARST_CARVE, "air");
}

// Two turns, which start on top of the stem.
static void build_spiral(builder *site, int32_t x) {
    enum { STEPS = 48 };
    build_stem(site, x);
    karst_point last = karst_voxel_corner(x, 34, 0);
    for (int32_t step = 1; step <= STEPS; step++) {
        karst_point next =
            advanced(karst_voxel_corner(x - 11, 34, 0),
                     heading(QUARTER_TURN + 2 * FULL_TURN * step / STEPS, 0), KARST_VOXELS(11));
        next.y += KARST_VOXELS(26) * step / STEPS;
        apply(site, karst_carve_capsule(last, next, KARST_VOXELS(2.6)), KARST_FILL, "bronze");
        last = next;
    }
}

static status build(karst_world *world) {
    STEP(add_metal(world, "steel", (uint8_t[]){150, 160, 172}));
    STEP(add_metal(world, "bronze", (uint8_t[]){196, 138, 64}));
    builder site = {world, KARST_OK};
    apply(&site, box_between((karst_int3){-256, -16, -256}, (karst_int3){256, -8, 256}), KARST_FILL,
          "bedrock");
    apply(&site, box_between((karst_int3){-256, -8, -256}, (karst_int3){256, 0, 256}), KARST_FILL,
          "rock");
    build_wall(&site);
    build_shell(&site, -56);
    build_spiral(&site, 56);
    STEP(check(site.result));
    karst_sim_desc desc = karst_sim_defaults();
    desc.detaches = true;
    desc.weighs = false;
    return check(karst_world_simulate(world, &desc));
}

// The voxels whose mesh each piece has. They are held, so that no others can have their address.
typedef struct shown {
    karst_prefab *voxels[MAX_WRECKS];
} shown;

static karst_result follow_wreck(exhibit *self, size_t index, const rigid_body *wreck) {
    karst_instance *piece = &self->pieces[index];
    karst_prefab **known = &((shown *)self->state)->voxels[index];
    const karst_debris_body *body = wreck ? karst_debris_get_body(wreck->debris) : NULL;
    if (piece->mesh != 0 && (!body || body->voxels != *known)) {
        ATTEMPT(karst_renderer_remove_mesh(self->renderer, piece->mesh));
        piece->mesh = 0;
    }
    if (body && piece->mesh == 0) {
        karst_prefab_release(*known);
        *known = karst_prefab_retain(body->voxels);
        ATTEMPT(karst_renderer_add_mesh(self->renderer, body->mesh, &piece->mesh));
    }
    if (body) {
        piece->position = rigid_position(wreck);
        rigid_axes(wreck, piece->axes);
    }
    return KARST_OK;
}

static karst_result show(exhibit *self, const game *play, double seconds) {
    (void)seconds;
    const rigid_world *wrecks = &play->wrecks;
    double mass = 0;
    for (size_t i = 0; i < MAX_WRECKS; i++) {
        const rigid_body *wreck = i < wrecks->count ? wrecks->bodies[i] : NULL;
        ATTEMPT(follow_wreck(self, i, wreck));
        mass += wreck ? karst_debris_get_body(wreck->debris)->mass : 0;
    }
    panel_print(&self->caption, COLOUR_TEXT, "%zu in flight, of %.0f kg", wrecks->count, mass);
    panel_print(&self->caption, COLOUR_TEXT, "%zu colliders near them", wrecks->collider_count);
    panel_print(&self->caption, COLOUR_QUIET,
                play->explodes ? "Digging sets off a charge" : "Digging shoots. Try the stems");
    return KARST_OK;
}

static void release(exhibit *self) {
    for (size_t i = 0; i < MAX_WRECKS; i++) {
        karst_prefab_release(((shown *)self->state)->voxels[i]);
    }
}

const exhibit_kind wrecks_exhibit = {.state_size = sizeof(shown), .show = show, .release = release};

static const char *const autopilot[] = {
    "0.1 shrink shrink",     "0.1 dig", "0.3 turn 10 tilt 9", "0.1 dig",
    "0.3 turn 28.5 tilt -9", "0.1 dig", "0.5 turn -77",       "0.1 dig",
    "6 turn 38.5",           NULL,
};

const scene range_scene = {
    .name = "range",
    .summary = "Shoot a wall, a shell and a spiral into rigid bodies",
    .source = "empty",
    .build = build,
    .exhibit = &wrecks_exhibit,
    .shoots = true,
    .eye = {0, 17, 70},
    .has_daylight = true,
    .horizon = 8,
    .autopilot = autopilot,
};
