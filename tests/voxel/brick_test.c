// Bricks, chunks and mips, against plain arrays.
#include "support/worlds.h"
#include "voxel/mip.h"

typedef struct brick_room {
    uint64_t words[BRICK_MAX_BYTES / 8];
} brick_room;

static void random_voxels(uint64_t *random, int32_t materials, karst_material *voxels) {
    int32_t air_share = random_between(random, 0, 4);
    for (size_t i = 0; i < BRICK_VOXELS; i++) {
        bool is_air = random_between(random, 0, 3) < air_share;
        voxels[i] =
            is_air ? KARST_AIR : (karst_material)(65536 - random_between(random, 1, materials));
    }
}

static karst_brick encode(const karst_material *voxels, const void *const *channels,
                          brick_room *room) {
    karst_layer layers[BRICK_VOXELS];
    return karst_brick_encode(layers, karst_brick_split(voxels, layers), channels, room);
}

TEST(bricks_of_any_palette_size_read_back_and_have_one_form) {
    uint64_t random = 1;
    for (int round = 0; round < 300; round++) {
        karst_material voxels[BRICK_VOXELS];
        karst_material read[BRICK_VOXELS];
        random_voxels(&random, round % 2 ? 1 + round % 11 : 1 + round * 200, voxels);
        brick_room clean = {{0}};
        brick_room dirty;
        memset(&dirty, 0xA5, sizeof dirty);
        karst_brick brick = encode(voxels, NULL, &clean);
        assert_true(karst_brick_equal(brick, encode(voxels, NULL, &dirty)));
        karst_brick_read(brick, read);
        assert_memory_equal(read, voxels, sizeof voxels);
        uint64_t cells = 0;
        for (uint32_t i = 0; i < BRICK_VOXELS; i++) {
            karst_int3 cell = int3_shift_down(place_at(i), 1);
            assert_int_equal(brick_get(brick, i), voxels[i]);
            cells |= (uint64_t)(voxels[i] != KARST_AIR) << (cell.x + 4 * cell.y + 16 * cell.z);
        }
        assert_true(brick.data ? brick.data->cells == cells : cells == 0 || cells == UINT64_MAX);
    }
}

TEST(each_voxel_sets_its_own_cell_and_bounds) {
    for (uint32_t i = 0; i < BRICK_VOXELS; i++) {
        karst_box voxel = box_cube(place_at(i), 1);
        karst_int3 cell = int3_shift_down(voxel.min, 1);
        karst_mask mask = mask_of_box(voxel);
        karst_box bounds = mask_bounds(&mask);
        assert_int_equal(mask_next(&mask, 0), i);
        assert_int_equal(mask_cells(&mask), (uint64_t)1 << (cell.x + 4 * cell.y + 16 * cell.z));
        assert_memory_equal(&bounds, &voxel, sizeof voxel);
    }
}

TEST(a_channel_takes_room_only_where_it_differs_from_its_defaults) {
    karst_material voxels[BRICK_VOXELS] = {0};
    int8_t distances[BRICK_VOXELS];
    memset(distances, 64, sizeof distances);
    const void *channels[CHANNEL_COUNT] = {[KARST_CHANNEL_DISTANCE] = distances};
    brick_room room;
    assert_null(encode(voxels, channels, &room).data);

    distances[7] = 12;
    karst_brick brick = encode(voxels, channels, &room);
    assert_true(brick_is_air(brick));
    assert_int_equal(brick_bytes(brick), 80 + 16);
    assert_int_equal(brick_distance(brick, 7), 12);
    int8_t read[BRICK_VOXELS];
    karst_brick_read_channel(brick, KARST_CHANNEL_DISTANCE, read);
    assert_memory_equal(read, distances, sizeof distances);
    assert_null(karst_brick_channel(brick, KARST_CHANNEL_PAINT));
}

typedef karst_material chunk_voxels[CHUNK_BRICKS][BRICK_VOXELS];

static karst_chunk *rewrite_bricks(karst_writer *writer, const karst_chunk *base, int count,
                                   int32_t materials, chunk_voxels voxels, uint64_t *random) {
    karst_writer_begin(writer, base);
    for (int i = 0; i < count; i++) {
        uint32_t index = (uint32_t)random_between(random, 0, CHUNK_BRICKS - 1);
        random_voxels(random, random_between(random, 1, materials), voxels[index]);
        karst_write_voxels(writer, index, voxels[index]);
    }
    karst_chunk *chunk;
    assert_ok(karst_writer_finish(writer, &chunk));
    return chunk;
}

static void expect_voxels(const karst_chunk *chunk, chunk_voxels voxels) {
    size_t bytes = 0;
    for (uint32_t index = 0; index < CHUNK_BRICKS; index++) {
        karst_material read[BRICK_VOXELS];
        karst_brick brick = chunk_brick(chunk, index);
        karst_brick_read(brick, read);
        assert_true(memcmp(read, voxels[index], sizeof read) == 0);
        assert_true(mask_get(&chunk->occupied, index) != brick_is_air(brick));
        bytes += brick_bytes(brick);
    }
    assert_int_equal(chunk->brick_bytes, bytes);
}

TEST(old_versions_of_a_chunk_stay_whole_and_memory_stays_bounded) {
    static chunk_voxels voxels;
    static chunk_voxels kept_voxels;
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    karst_writer *writer;
    assert_ok(karst_writer_create(&heap, &writer));
    uint64_t random = 2;
    karst_chunk *chunk = rewrite_bricks(writer, NULL, 200, 3, voxels, &random);
    for (int round = 0; round < 12; round++) {
        karst_chunk *kept = karst_chunk_retain(chunk);
        memcpy(kept_voxels, voxels, sizeof voxels);
        for (int edit = 0; edit < 20; edit++) {
            karst_chunk *next = rewrite_bricks(writer, chunk, 1 + edit, 3, voxels, &random);
            karst_chunk_release(chunk);
            chunk = next;
            assert_true(karst_chunk_bytes(chunk) < 4096 + 3 * (size_t)chunk->brick_bytes);
        }
        expect_voxels(chunk, voxels);
        expect_voxels(kept, kept_voxels);
        karst_chunk_release(kept);
    }
    karst_chunk_release(chunk);
    karst_writer_destroy(writer);
    assert_int_equal(counter_get(&heap.bytes), 0);
}

// Counts each of the few materials that random_voxels() uses under a cell.
static karst_material expected_cell(const karst_chunk *child, karst_int3 cell) {
    int counts[32] = {0};
    karst_box under = box_cube(int3_scale(cell, 2), 2);
    FOR_EACH_IN_BOX (at, under) {
        karst_material material = chunk_get(child, at);
        counts[material % 32] += material != KARST_AIR;
    }
    int best = 0;
    for (int i = 1; i < 32; i++) {
        best = counts[i] > counts[best] ? i : best;
    }
    return counts[best] == 0 ? KARST_AIR : (karst_material)(65536 - 32 + best);
}

TEST(a_mip_cell_takes_the_commonest_solid_under_it) {
    static chunk_voxels voxels;
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    karst_writer *writer;
    assert_ok(karst_writer_create(&heap, &writer));
    uint64_t random = 3;
    for (uint32_t octant = 0; octant < 8; octant++) {
        karst_chunk *levels[4] = {
            rewrite_bricks(writer, NULL, 300, 1 + 2 * (int32_t)octant, voxels, &random)};
        karst_box cells = box_cube(int3_scale(octant_at(octant), 32), 32);
        for (size_t level = 1; level < 4; level++) {
            karst_writer_begin(writer, NULL);
            karst_mip_reduce(writer, octant, levels[level - 1], false);
            assert_ok(karst_writer_finish(writer, &levels[level]));
            FOR_EACH_IN_BOX (at, cells) {
                assert_true(chunk_get(levels[level], at) == expected_cell(levels[level - 1], at));
            }
        }
        brick_room room;
        karst_brick top = chunk_brick(levels[3], place_index(int3_scale(octant_at(octant), 7)));
        assert_true(karst_brick_equal(karst_chunk_summary(levels[0], false, &room), top));
        for (size_t level = 0; level < 4; level++) {
            karst_chunk_release(levels[level]);
        }
    }
    karst_writer_destroy(writer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bricks_of_any_palette_size_read_back_and_have_one_form),
        cmocka_unit_test(each_voxel_sets_its_own_cell_and_bounds),
        cmocka_unit_test(a_channel_takes_room_only_where_it_differs_from_its_defaults),
        cmocka_unit_test(old_versions_of_a_chunk_stay_whole_and_memory_stays_bounded),
        cmocka_unit_test(a_mip_cell_takes_the_commonest_solid_under_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
