// What the players ask for, and what the host does to the world itself. Each choice follows from
// the seed and the server's world alone.
#include "soak/soak.h"

#include "support/prefabs.h"

static karst_box site_box(const player *who) {
    return box_grow(box_cube(who->site, 0), SITE_REACH);
}

// A box of that size near the ground.
static karst_box somewhere(soak *own, const player *who, int32_t edge) {
    karst_box range = box_grow(site_box(who), -edge / 2);
    range.min.y = who->site.y - 8;
    range.max.y = who->site.y + 8;
    return box_cube(int3_add(random_voxel(&own->random, range), int3_splat(-edge / 2)), edge);
}

static karst_material any_material(soak *own) {
    const karst_material choices[] = {KARST_ROCK,    KARST_ROCK, KARST_SAND,  KARST_SOIL,
                                      KARST_WOOD,    KARST_ORE,  KARST_WATER, KARST_WATER,
                                      KARST_CRYSTAL, own->lava};
    return choices[random_next(&own->random) % COUNT_OF(choices)];
}

void acts_prepare(soak *own) {
    static const char knot[] = "smooth_union(torus(6, 2.5), sphere(4) + noise(3), 2)";
    karst_material_desc lava = karst_material_defaults();
    memcpy(lava.name, "lava", sizeof "lava");
    lava.flags = KARST_MATERIAL_LIQUID;
    lava.viscosity = 6;
    assert_ok(karst_world_set_material(own->rig->world, &lava, &own->lava));
    assert_ok(karst_field_parse(knot, strlen(knot), "knot", NULL, &own->field));
    own->prefab = random_prefab(&own->random, (karst_box){{-5, -3, -2}, {6, 4, 3}}, 3, NULL);
    own->report = make_report();
}

// Each site has a spring, the first has a drain too, and one has rain.
void acts_set_weather(soak *own) {
    karst_spring springs[PLAYERS + 1];
    for (size_t i = 0; i < PLAYERS; i++) {
        karst_int3 above = int3_add(own->players[i].site, (karst_int3){0, 6, 0});
        springs[i] = (karst_spring){"water", box_cube(above, 2), 60};
    }
    springs[PLAYERS] = (karst_spring){"water", box_grow(box_cube(own->players[0].site, 0), 4), -4};
    karst_rain rain = karst_rain_on(site_box(&own->players[own->round % PLAYERS]));
    rain.rate = 32;
    rain.sky = 32;
    memcpy(rain.sediment, "sand", sizeof "sand");
    karst_sim_desc desc = karst_sim_defaults();
    desc.springs = springs;
    desc.spring_count = COUNT_OF(springs);
    desc.rain = &rain;
    desc.liquid_budget = 1024;
    desc.detaches = own->round % 8 == 7;
    assert_ok(karst_world_simulate(own->rig->world, &desc));
}

// Players -----------------------------------------------------------------------------------------

static karst_op any_request(soak *own, const player *who) {
    karst_box box = somewhere(own, who, 20);
    karst_point middle = random_point(&own->random, box_grow(box, -6));
    karst_op op = random_op(&own->random, box, 6);
    switch (random_between(&own->random, 0, 7)) {
    case 0:
    case 1:
        op = random_mould(&own->random, box, 6);
        break;
    case 2:
        return karst_explode(middle, KARST_ENERGY(random_between(&own->random, 10, 100)));
    case 3:
        op = karst_carve_along((karst_ray){middle, {1, -8, 2}, KARST_VOXELS(40)}, op.radius,
                               KARST_VOXELS(6));
        break;
    case 4:
        op.mode = KARST_FILL;
        break;
    default:
        break;
    }
    op.material = any_material(own);
    op.power = soak_chance(own, 2) ? 15 : KARST_FULL_POWER;
    return op;
}

void acts_request(soak *own, player *who) {
    if (soak_chance(own, 6)) {
        karst_op op = any_request(own, who);
        karst_result result = karst_client_request(who->member->client, &op, NULL);
        assert_ok(result == KARST_ERROR_BUSY ? KARST_OK : result);
    }
}

static void note_edit(soak *own, const karst_report *report, uint64_t *deed) {
    audit_book(own, report);
    *deed += !box_is_empty(karst_report_bounds(report));
    own->last_edit = MAX(own->last_edit, karst_report_sequence(report));
}

static uint64_t *deed_of(soak *own, const karst_op *op) {
    if (op->shape == KARST_SHAPE_BLAST) {
        return &own->deeds.blasted;
    }
    if (op->blend != 0 || op->mode > KARST_REPLACE) {
        return &own->deeds.moulded;
    }
    if (op->mode == KARST_CARVE) {
        return &own->deeds.dug;
    }
    return op->material == KARST_WATER ? &own->deeds.poured : &own->deeds.built;
}

void acts_note_request(soak *own, const karst_op *op, const karst_report *report) {
    if (karst_report_sequence(report) != 0) {
        own->hash_before_stroke = own->hash_before_request;
        own->can_rewind = true;
        note_edit(own, report, deed_of(own, op));
    }
}

// The host's edits --------------------------------------------------------------------------------

static void apply(soak *own, karst_op op, uint64_t *deed) {
    op.load_first = true;
    assert_ok(karst_world_apply(own->rig->world, &op, own->report));
    note_edit(own, own->report, deed);
}

// A pillar with a roof that reaches out to one side, and then a cut through the pillar.
static void fell_an_overhang(soak *own, const player *who) {
    karst_int3 foot = somewhere(own, who, 16).min;
    karst_box pillar = {foot, int3_add(foot, (karst_int3){8, 36, 8})};
    karst_box roof = {int3_add(foot, (karst_int3){0, 32, 0}),
                      int3_add(foot, (karst_int3){24, 38, 10})};
    karst_box cut = {int3_add(foot, (karst_int3){-2, 18, -2}),
                     int3_add(foot, (karst_int3){10, 30, 10})};
    apply(own, op_on_box(pillar, KARST_FILL, KARST_ROCK), &own->deeds.built);
    apply(own, op_on_box(roof, KARST_FILL, soak_chance(own, 2) ? KARST_ROCK : KARST_SOIL),
          &own->deeds.built);
    apply(own, op_on_box(cut, KARST_CARVE, KARST_AIR), &own->deeds.dug);
}

static void stamp(soak *own, const player *who) {
    karst_placement placement = {.at = somewhere(own, who, 0).min};
    placement.rotation = (karst_rotation)random_between(&own->random, 0, KARST_ROTATIONS - 1);
    placement.keeps_air = soak_chance(own, 2);
    apply(own, karst_stamp_prefab(own->prefab, placement), &own->deeds.stamped);
}

static void apply_field(soak *own, const player *who) {
    karst_op op = karst_op_defaults();
    op.mode = (karst_mode)random_between(&own->random, KARST_CARVE, KARST_REPLACE);
    op.material = any_material(own);
    op.blend = op.mode != KARST_PAINT && soak_chance(own, 2) ? KARST_VOXELS(3) : 0;
    karst_point origin = random_point(&own->random, somewhere(own, who, 16));
    assert_ok(karst_op_set_field(&op, own->field, origin, KARST_FIXED_ONE));
    apply(own, op, &own->deeds.field_ops);
}

static void write_noise(soak *own, const player *who) {
    enum { EDGE = 5 };
    karst_material voxels[EDGE * EDGE * EDGE];
    for (size_t i = 0; i < COUNT_OF(voxels); i++) {
        voxels[i] = soak_chance(own, 3) ? KARST_AIR : any_material(own);
    }
    karst_box box = somewhere(own, who, EDGE);
    assert_ok(karst_world_load(own->rig->world, box, NULL));
    assert_ok(karst_world_write(own->rig->world, box, voxels, own->report));
    assert_ok(karst_world_unload(own->rig->world, box));
    note_edit(own, own->report, &own->deeds.written);
}

static void demolish(soak *own, const player *who) {
    karst_box box = somewhere(own, who, 14);
    assert_ok(karst_world_load(own->rig->world, box, NULL));
    assert_ok(karst_world_demolish(own->rig->world, box, KARST_FIXED_ONE / 2, own->report));
    assert_ok(karst_world_unload(own->rig->world, box));
    note_edit(own, own->report, &own->deeds.demolished);
}

static void weather(soak *own, const player *who) {
    karst_rain rain = karst_rain_on(site_box(who));
    rain.rate = 256;
    rain.sky = 32;
    assert_ok(karst_world_rain(own->rig->world, &rain, 8, NULL, own->report));
    note_edit(own, own->report, &own->deeds.weathered);
}

static void edit(soak *own) {
    static void (*const edits[])(soak *, const player *) = {
        fell_an_overhang, fell_an_overhang, stamp, apply_field, write_noise, demolish, weather};
    karst_world *world = own->rig->world;
    const player *near = &own->players[random_next(&own->random) % PLAYERS];
    own->hash_before_stroke = karst_world_hash(world);
    own->can_rewind = true;
    karst_world_begin_stroke(world);
    edits[random_next(&own->random) % COUNT_OF(edits)](own, near);
    karst_world_end_stroke(world);
}

// The clients' shapes depend on the hardness, and meshes and colliders on the rest.
static void redefine_material(soak *own) {
    karst_material_desc desc = karst_material_defaults();
    assert_ok(karst_world_get_material(own->rig->world,
                                       soak_chance(own, 2) ? KARST_WOOD : KARST_ORE, &desc));
    desc.hardness = (uint32_t)random_between(&own->random, 5, 25);
    desc.opacity = (karst_opacity)random_between(&own->random, KARST_OPAQUE, KARST_TRANSLUCENT);
    desc.flags ^= soak_chance(own, 2) ? KARST_MATERIAL_COLLIDES : KARST_MATERIAL_LOOSE;
    assert_ok(karst_world_set_material(own->rig->world, &desc, NULL));
    own->deeds.redefined++;
}

// Taking back -------------------------------------------------------------------------------------

// An undo takes the ticks since the edit along, so the whole world must be as it was.
void acts_undo(soak *own) {
    karst_world *world = own->rig->world;
    uint64_t hash = karst_world_hash(world);
    int32_t depth = 0;
    for (; history_of(world).undo != 0 && (depth == 0 || soak_chance(own, 2)); depth++) {
        assert_ok(karst_world_undo(world, own->report));
        audit_book(own, own->report);
        own->deeds.undone++;
        if (own->can_rewind) {
            audit_expect(own, FAULT_UNDO, "an undo", karst_world_hash(world),
                         own->hash_before_stroke);
        }
        own->can_rewind = false;
    }
    if (soak_chance(own, 2)) {
        for (; depth > 0; depth--, own->deeds.redone++) {
            assert_ok(karst_world_redo(world, own->report));
            audit_book(own, own->report);
        }
        audit_expect(own, FAULT_UNDO, "a redo", karst_world_hash(world), hash);
    }
}

static void revert(soak *own) {
    own->hash_before_stroke = karst_world_hash(own->rig->world);
    own->can_rewind = true;
    assert_ok(karst_world_revert(own->rig->world, own->last_edit, own->report));
    note_edit(own, own->report, &own->deeds.reverted);
}

void acts_as_host(soak *own) {
    if (soak_chance(own, 8)) {
        edit(own);
    } else if (soak_chance(own, 30)) {
        acts_undo(own);
    } else if (own->last_edit != 0 && soak_chance(own, 30)) {
        revert(own);
    } else if (soak_chance(own, 100)) {
        redefine_material(own);
    }
}

// The simulation ----------------------------------------------------------------------------------

void acts_tick(soak *own) {
    karst_world *world = own->rig->world;
    const karst_report *report = own->report;
    karst_erosion before, after;
    assert_ok(karst_world_get_erosion(world, &before));
    assert_ok(karst_world_tick(world, 1, true, own->report));
    assert_ok(karst_world_get_erosion(world, &after));
    audit_book(own, report);
    own->deeds.eroded += after.eroded - before.eroded;
    own->deeds.sprung += karst_report_liquid(report, KARST_WATER, KARST_LIQUID_ADDED);
    own->deeds.drained += karst_report_liquid(report, KARST_WATER, KARST_LIQUID_DRAINED);
    own->deeds.reacted += karst_report_liquid(report, own->lava, KARST_LIQUID_REACTED);
    own->has_flowed = karst_report_added(report, KARST_WATER) != 0;
    own->deeds.flow_ticks += own->has_flowed;
    own->has_fallen = false;
    for (karst_fall_event event; karst_world_poll_falls(world, &event, 1, sizeof event) == 1;) {
        own->has_fallen |= event.phase == KARST_FALL_MOVED;
        own->deeds.falls += event.phase == KARST_FALL_LOOSENED || event.phase == KARST_FALL_BROKEN;
        own->deeds.landings += event.phase == KARST_FALL_LANDED;
        karst_prefab_release(event.prefab);
    }
}
