// The `terrain` world: its promises, its proofs, and the seams between its chunks and levels.
#include "generate/sites.h"

static bool is_tree(karst_material material) {
    return material == KARST_WOOD || material == KARST_LEAVES || material == KARST_NEEDLES;
}

static bool is_ground(karst_material material) {
    return material != KARST_AIR && material != KARST_WATER && !is_tree(material);
}

// The highest cell of ground in a column.
static karst_int3 find_ground(fixture *f, int32_t x, int32_t z, int32_t level) {
    karst_int3 at = {x, (LAND_HIGHEST >> level) | 63, z};
    for (;;) {
        karst_chunk *chunk = fixture_make(f, chunk_key(int3_shift_down(at, CHUNK_SHIFT), level));
        int32_t floor = at.y - 63;
        while (at.y >= floor && !is_ground(chunk_get(chunk, at))) {
            at.y--;
        }
        karst_chunk_release(chunk);
        if (at.y >= floor) {
            return at;
        }
    }
}

// A box of chunks of level 0, voxel by voxel.
typedef struct volume {
    karst_box box;
    uint8_t *voxels;
    uint64_t counts[KARST_NEEDLES + 1];
} volume;

static volume read_volume(fixture *f, karst_box chunks) {
    volume v = {.box = box_scale(chunks, KARST_CHUNK_SIZE)};
    v.voxels = calloc(MAX(box_volume(v.box), 1), 1);
    FOR_EACH_IN_BOX (place, chunks) {
        karst_chunk *chunk = fixture_make(f, chunk_key(place, 0));
        FOR_EACH_BIT (index, &chunk->occupied) {
            karst_material brick[BRICK_VOXELS];
            karst_brick_read(chunk_brick(chunk, index), brick);
            karst_int3 first = int3_scale(int3_add(int3_scale(place, 8), place_at(index)), 8);
            for (uint32_t i = 0; i < BRICK_VOXELS; i++) {
                v.voxels[box_index(v.box, int3_add(first, place_at(i)))] = (uint8_t)brick[i];
                v.counts[brick[i]]++;
            }
        }
        karst_chunk_release(chunk);
    }
    return v;
}

static karst_material voxel_at(const volume *v, karst_int3 at) {
    return v->voxels[box_index(v->box, at)];
}

TEST(the_origin_is_on_open_dry_ground_for_any_seed) {
    for (uint32_t round = 0; round < 12; round++) {
        fixture f;
        fixture_open(&f, &karst_terrain_generator, round < 6 ? round : round * 0x9E3779B1U);
        karst_chunk *above = fixture_make(&f, (karst_chunk_key){0, 0, 0, 0});
        karst_chunk *below = fixture_make(&f, (karst_chunk_key){0, -1, 0, 0});
        FOR_EACH_IN_BOX (at, ((karst_box){{0, -40, 0}, {1, 64, 1}})) {
            karst_material material = chunk_get(at.y < 0 ? below : above, at);
            assert_true(at.y < 0 ? is_ground(material) : material == KARST_AIR);
        }
        assert_in_range(chunk_get(below, (karst_int3){0, -1, 0}), KARST_GRASS, KARST_MEADOW);
        karst_chunk_release(above);
        karst_chunk_release(below);
        fixture_close(&f);
    }
}

// How much more often trees end on chunk borders than on the other planes across an axis.
static double border_excess(const volume *v, int axis) {
    karst_int3 step = {axis == 0, axis == 1, axis == 2};
    double ends[2] = {0};
    double pairs[2] = {0};
    FOR_EACH_IN_BOX (at, ((karst_box){int3_add(v->box.min, step), v->box.max})) {
        karst_material here = voxel_at(v, at);
        karst_material before = voxel_at(v, int3_subtract(at, step));
        if (is_tree(here) || is_tree(before)) {
            bool on_border = ((at.x * step.x + at.y * step.y + at.z * step.z) & 63) == 0;
            ends[on_border] += here == KARST_AIR || before == KARST_AIR;
            pairs[on_border]++;
        }
    }
    assert_true(pairs[1] > 1000);
    return ends[1] / pairs[1] / (ends[0] / pairs[0]);
}

// The tree voxels that are joined, face to face, neither to the ground nor to the volume's sides.
static uint64_t count_adrift(volume *v) {
    karst_box inner = {int3_add(v->box.min, int3_splat(1)), int3_add(v->box.max, int3_splat(-1))};
    uint64_t adrift = v->counts[KARST_WOOD] + v->counts[KARST_LEAVES] + v->counts[KARST_NEEDLES];
    karst_int3 *stack = malloc(adrift * sizeof *stack);
    size_t depth = 0;
    FOR_EACH_IN_BOX (at, v->box) {
        if (is_tree(voxel_at(v, at)) &&
            (!box_holds(inner, at) || is_ground(voxel_at(v, (karst_int3){at.x, at.y - 1, at.z})))) {
            v->voxels[box_index(v->box, at)] = KARST_AIR;
            stack[depth++] = at;
        }
    }
    for (; depth != 0; adrift--) {
        karst_int3 at = stack[--depth];
        for (int face = 0; face < 6; face++) {
            karst_int3 step = {face / 2 == 0, face / 2 == 1, face / 2 == 2};
            karst_int3 next = int3_add(at, int3_scale(step, face % 2 ? 1 : -1));
            if (box_holds(v->box, next) && is_tree(voxel_at(v, next))) {
                v->voxels[box_index(v->box, next)] = KARST_AIR;
                stack[depth++] = next;
            }
        }
    }
    free(stack);
    return adrift;
}

TEST(trees_stand_on_the_ground_and_are_not_cut_at_chunk_borders) {
    fixture f;
    fixture_open(&f, &karst_terrain_generator, 1);
    karst_box site = find_site(&f, is_mixed_forest, (karst_box){{0, -1, 0}, {4, 4, 4}});
    volume v = read_volume(&f, site);
    assert_true(v.counts[KARST_LEAVES] > 10000 && v.counts[KARST_NEEDLES] > 10000);
    for (int axis = 0; axis < 3; axis++) {
        assert_true(border_excess(&v, axis) < 1.3);
    }
    assert_int_equal(count_adrift(&v), 0);
    free(v.voxels);

    // Both checks notice one chunk of the canopy missing.
    v = read_volume(&f, site);
    FOR_EACH_IN_BOX (at, chunk_key_cells(chunk_key(int3_add(site.min, (karst_int3){1, 2, 1}), 0))) {
        karst_material material = voxel_at(&v, at);
        v.counts[material]--;
        v.voxels[box_index(v.box, at)] = KARST_AIR;
    }
    assert_true(MAX(border_excess(&v, 0), border_excess(&v, 2)) > 1.3);
    assert_int_not_equal(count_adrift(&v), 0);
    free(v.voxels);
    fixture_close(&f);
}

TEST(water_fills_all_that_is_open_under_the_sea_and_sand_lines_the_shore) {
    fixture f;
    fixture_open(&f, &karst_terrain_generator, 2);
    volume v = read_volume(&f, find_site(&f, is_shore, (karst_box){{-1, -3, -1}, {2, 2, 2}}));
    uint64_t wrong = 0;
    uint64_t sandy_beds = 0;
    FOR_EACH_IN_BOX (at, v.box) {
        karst_material material = voxel_at(&v, at);
        wrong += material == (at.y < KARST_SEA_LEVEL ? KARST_AIR : KARST_WATER);
        wrong += at.y < KARST_SEA_LEVEL && (material == KARST_GRASS || material == KARST_MEADOW);
        sandy_beds += at.y == KARST_SEA_LEVEL && material == KARST_SAND;
    }
    assert_int_equal(wrong, 0);
    assert_true(v.counts[KARST_WATER] > 1000 && sandy_beds > 1000);
    free(v.voxels);
    fixture_close(&f);
}

TEST(cliffs_have_overhangs_with_caves_and_ore_behind_them) {
    fixture f;
    fixture_open(&f, &karst_terrain_generator, 1);
    volume v = read_volume(&f, find_site(&f, is_cliff, (karst_box){{-1, -3, -1}, {2, 3, 2}}));
    uint64_t ceilings[KARST_NEEDLES + 1] = {0};
    FOR_EACH_IN_BOX (at, v.box) {
        if (at.y > v.box.min.y && voxel_at(&v, (karst_int3){at.x, at.y - 1, at.z}) == KARST_AIR) {
            ceilings[voxel_at(&v, at)]++;
        }
    }
    assert_true(ceilings[KARST_SANDSTONE] > 100 && ceilings[KARST_ROCK] > 1000);
    assert_true(v.counts[KARST_CLAY] > 1000 && v.counts[KARST_ORE] > 1000);
    free(v.voxels);
    fixture_close(&f);
}

TEST(proofs_hold_at_every_level_and_cover_the_sky_and_the_deep) {
    fixture f;
    fixture_open(&f, &karst_terrain_generator, 3);
    uint64_t random = 1;
    for (int32_t round = 0; round < 39; round++) {
        int32_t level = round < 26 ? round % 13 : round % 2;
        int32_t last = LAST_CHUNK >> level;
        karst_int3 at =
            round < 13 ? (karst_int3){last, 0, -last - 1} : random_place(&random, -999, 999);
        int32_t ground = find_ground(&f, at.x * 64, at.z * 64, level).y >> CHUNK_SHIFT;
        int32_t unproven = 0;
        for (at.y = ground - 13; at.y <= ground + 7; at.y++) {
            unproven += !fixture_check_proof(&f, chunk_key(at, level));
        }
        assert_in_range(unproven, 1, level <= 1 ? 17 : 7);
        at.y = last;
        assert_true(fixture_check_proof(&f, chunk_key(at, level)));
        at.y = -last - 1;
        assert_true(fixture_check_proof(&f, chunk_key(at, level)) || level <= 1);
    }
    karst_material material = KARST_ROCK;
    karst_box sky = box_everywhere();
    assert_false(karst_source_is_uniform(&f.source, sky, 0, &material));
    sky.min.y = 7000;
    assert_true(karst_source_is_uniform(&f.source, sky, 0, &material) && material == KARST_AIR);
    fixture_close(&f);
}

TEST(coarse_levels_follow_the_ground_closely) {
    fixture f;
    fixture_open(&f, &karst_terrain_generator, 1);
    uint64_t random = 5;
    int32_t misses = 0;
    for (int32_t round = 0; round < 40; round++) {
        int32_t level = 1 + round % 10;
        karst_int3 cell = int3_shift_down(random_place(&random, -30000, 30000), level);
        // Past level 6 a canopy or a sea, which are not ground, may take the top two cells.
        int32_t half = 1 << (level - 1);
        karst_int3 fine = find_ground(&f, (2 * cell.x + 1) * half, (2 * cell.z + 1) * half, 0);
        misses += abs(find_ground(&f, cell.x, cell.z, level).y - (fine.y >> level)) >
                  (level <= 6 ? 1 : 2);
    }
    assert_in_range(misses, 0, 1); // A cave's mouth may be missing from afar.
    fixture_close(&f);
}

TEST(a_forest_keeps_its_cover_from_afar) {
    fixture f;
    fixture_open(&f, &karst_terrain_generator, 1);
    karst_int3 site = find_site(&f, is_mixed_forest, box_cube(int3_splat(0), 1)).min;
    for (int32_t level = 1; level <= 8; level++) {
        // The share of a square of 51 m that is under foliage.
        karst_box square = box_cube(int3_scale(site, KARST_CHUNK_SIZE), 512);
        square.min.y = -256;
        square.max.y = 768;
        square = box_coarsen(square, level);
        uint8_t *covered = calloc(256 * 256, 1);
        FOR_EACH_IN_BOX (place, box_coarsen(square, CHUNK_SHIFT)) {
            karst_chunk *chunk = fixture_make(&f, chunk_key(place, level));
            karst_box cells = box_intersection(square, chunk_key_cells(chunk_key(place, level)));
            FOR_EACH_IN_BOX (at, chunk_is_uniform(chunk) ? (karst_box){0} : cells) {
                covered[(at.z & 255) * 256 + (at.x & 255)] |= is_tree(chunk_get(chunk, at));
            }
            karst_chunk_release(chunk);
        }
        int32_t total = 0;
        for (int32_t i = 0; i < 256 * 256; i++) {
            total += covered[i];
        }
        assert_in_range(100 * total / (square.max.x - square.min.x) / (square.max.z - square.min.z),
                        30, level < 5 ? 85 : 100);
        free(covered);
    }
    fixture_close(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_origin_is_on_open_dry_ground_for_any_seed),
        cmocka_unit_test(trees_stand_on_the_ground_and_are_not_cut_at_chunk_borders),
        cmocka_unit_test(water_fills_all_that_is_open_under_the_sea_and_sand_lines_the_shore),
        cmocka_unit_test(cliffs_have_overhangs_with_caves_and_ore_behind_them),
        cmocka_unit_test(proofs_hold_at_every_level_and_cover_the_sky_and_the_deep),
        cmocka_unit_test(coarse_levels_follow_the_ground_closely),
        cmocka_unit_test(a_forest_keeps_its_cover_from_afar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
