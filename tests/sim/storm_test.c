// All that the tick does, at once: blasts bring rock and sand down into water and lava, in the
// rain.
#include "sim/tanks.h"

enum { SIZE = 48, ROUNDS = 24, EDGE = KARST_COORDINATE_LIMIT };

typedef struct storm {
    karst_world *world;
    karst_report *report;
    karst_box pit;
    karst_material sand, lava;
    census held; // What the reports say that it holds.
    uint64_t blasted, reacted;
} storm;

static karst_material add_soft_sand(karst_world *world) {
    karst_material_desc desc = karst_material_defaults();
    strcpy(desc.name, "sand");
    desc.flags |= KARST_MATERIAL_LOOSE;
    desc.hardness = 1;
    karst_material id;
    assert_ok(karst_world_set_material(world, &desc, &id));
    return id;
}

static void build(storm *own, karst_box box, karst_material material) {
    put(own->world, box_move(box, own->pit.min), material);
}

// A shelf of crystal on pillars, with sand on it, stands in a lake beside a pool of lava.
static storm open_storm(karst_int3 corner, bool smooth, bool has_sand_first) {
    storm own = {.pit = box_cube(corner, SIZE), .report = make_report()};
    own.world = make_world_of(&karst_solid_generator, own.pit, NULL, smooth);
    own.sand = has_sand_first ? add_soft_sand(own.world) : KARST_AIR;
    own.lava = add_liquid(own.world, "lava", 4);
    own.sand = has_sand_first ? own.sand : add_soft_sand(own.world);
    karst_rain rain = karst_rain_on(box_of(corner.x, corner.y, corner.z, SIZE, SIZE - 4, SIZE));
    rain.sky = 0;
    rain.rate = 1000;
    karst_sim_desc desc = karst_sim_defaults();
    desc.rain = &rain;
    assert_ok(karst_world_simulate(own.world, &desc));
    build(&own, box_of(0, 0, 0, SIZE, SIZE, SIZE), KARST_AIR);
    build(&own, box_of(0, 0, 0, 30, 7, SIZE), KARST_WATER);
    build(&own, box_of(30, 0, 0, 2, 9, SIZE - 4), KARST_CRYSTAL);
    build(&own, box_of(32, 0, 0, 16, 8, SIZE), own.lava);
    build(&own, box_of(20, 0, 20, 5, 18, 5), KARST_CRYSTAL);
    build(&own, box_of(12, 18, 12, 24, 3, 24), KARST_CRYSTAL);
    build(&own, box_of(16, 21, 16, 16, 14, 16), own.sand);
    own.held = count_in(own.world, own.pit);
    return own;
}

static void book(storm *own) {
    const karst_material liquids[] = {KARST_WATER, own->lava};
    for (size_t i = 0; i < COUNT_OF(liquids); i++) {
        const uint64_t reacted = karst_report_liquid(own->report, liquids[i], KARST_LIQUID_REACTED);
        own->held.volumes[liquids[i]] -= reacted;
        own->reacted += reacted;
        assert_int_equal(karst_report_liquid(own->report, liquids[i], KARST_LIQUID_ADDED), 0);
        assert_int_equal(karst_report_liquid(own->report, liquids[i], KARST_LIQUID_DESTROYED), 0);
    }
}

// A charge that would reach past the coordinate limits is refused.
static void set_off(storm *own, karst_int3 at) {
    at = int3_add(own->pit.min, at);
    karst_op op = karst_explode(karst_voxel_centre(at.x, at.y, at.z), KARST_ENERGY(40));
    op.load_first = true;
    assert_ok(karst_world_apply(own->world, &op, own->report));
    own->blasted += karst_report_removed(own->report, own->sand) +
                    karst_report_removed(own->report, KARST_CRYSTAL);
    book(own);
}

static uint64_t run_storm(karst_int3 corner, bool smooth, bool has_sand_first) {
    storm own = open_storm(corner, smooth, has_sand_first);
    karst_erosion erosion = {0};
    const census start = own.held;
    const karst_int3 charges[] = {{22, 21, 22}, {26, 21, 26}, {22, 24, 22}};
    for (size_t round = 0; round < ROUNDS; round++) {
        if (round < COUNT_OF(charges)) {
            set_off(&own, charges[round]);
        } else if (round == COUNT_OF(charges)) {
            const karst_box gap = box_of(20, 10, 20, 5, 2, 5);
            own.blasted += count_in(own.world, box_move(gap, corner)).of[KARST_CRYSTAL] +
                           count_in(own.world, box_move(gap, corner)).of[own.sand];
            build(&own, gap, KARST_AIR);
        }
        assert_ok(karst_world_tick(own.world, 3, true, own.report));
        book(&own);
        assert_ok(karst_world_get_erosion(own.world, &erosion));
        const census now = count_in(own.world, own.pit);
        assert_memory_equal(now.volumes, own.held.volumes, sizeof now.volumes);
        assert_int_equal(now.of[own.sand] + now.of[KARST_CRYSTAL] + own.blasted + erosion.carried,
                         start.of[own.sand] + start.of[KARST_CRYSTAL]);
    }
    assert_in_range(erosion.carried, 10, erosion.eroded);
    assert_in_range(own.reacted, FULL, UINT32_MAX);
    assert_int_equal(
        count_in(own.world, box_move(box_of(0, 20, 0, SIZE, 1, SIZE), corner)).of[KARST_CRYSTAL],
        0);
    assert_replays(own.world);
    const uint64_t hash = karst_world_hash(own.world);
    karst_report_destroy(own.report);
    karst_world_destroy(own.world);
    return hash;
}

TEST(all_is_accounted_for_and_the_order_of_the_materials_does_not_matter) {
    for (int smooth = 0; smooth < 2; smooth++) {
        const karst_int3 corner = {-20, -11, -30};
        assert_int_equal(run_storm(corner, smooth, true), run_storm(corner, smooth, false));
    }
}

TEST(all_is_accounted_for_in_the_corners_of_the_coordinates) {
    run_storm(int3_splat(-EDGE), false, true);
    run_storm(int3_splat(EDGE - SIZE), false, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_is_accounted_for_and_the_order_of_the_materials_does_not_matter),
        cmocka_unit_test(all_is_accounted_for_in_the_corners_of_the_coordinates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
