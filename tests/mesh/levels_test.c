// The choice of levels of detail.
#include "base/hash.h"
#include "mesh/smooth_fixture.h"
#include "mesh/spires.h"
#include "support/allocator.h"

enum { ROOM = 4096 };

// One chunk in five is over the bar.
static karst_result patchy_loss(void *user, karst_int3 chunk, int32_t level, float *loss) {
    assert_true(level > 0);
    *loss =
        hash_bytes(*(const uint64_t *)user + level, &chunk, sizeof chunk) % 5 == 0 ? 0.2F : 0.1F;
    return KARST_OK;
}

static karst_box voxels_of(karst_chosen_chunk chosen) {
    return box_scale(box_cube(chosen.chunk, 1), KARST_CHUNK_SIZE << chosen.level);
}

// Checks a chunk against every other, and returns the faces on which it meets a finer one.
static uint32_t check_neighbours(const karst_chosen_chunk *chunks, size_t count, size_t own) {
    uint32_t faces = 0;
    karst_box mine = voxels_of(chunks[own]);
    for (size_t i = 0; i < count; i++) {
        karst_box both = box_intersection(mine, voxels_of(chunks[i]));
        karst_int3 size = int3_subtract(both.max, both.min);
        if (i == own || size.x < 0 || size.y < 0 || size.z < 0) {
            continue;
        }
        int flat_axes = (size.x == 0) + (size.y == 0) + (size.z == 0);
        assert_true(flat_axes > 0);
        assert_true(abs(chunks[i].level - chunks[own].level) <= 1);
        if (flat_axes == 1 && chunks[i].level < chunks[own].level) {
            bool is_high =
                both.min.x == mine.max.x || both.min.y == mine.max.y || both.min.z == mine.max.z;
            faces |= 1U << (2 * (size.y == 0) + 4 * (size.z == 0) + is_high);
        }
    }
    return faces;
}

TEST(chunks_cover_the_region_once_meet_the_bar_and_differ_by_one_level) {
    karst_chosen_chunk *chunks = allocate(ROOM, sizeof *chunks);
    for (uint64_t seed = 0; seed < 8; seed++) {
        uint64_t random = seed;
        karst_level_policy policy = karst_level_policy_defaults();
        policy.eye = int3_splat(seed % 2 ? (1 << 30) - 9000 : random_between(&random, -300, 300));
        policy.region = box_cube(int3_add(policy.eye, (karst_int3){-700, -100, -300}), 1100);
        policy.content_range = INFINITY;
        policy.measure = patchy_loss;
        policy.user = &seed;
        size_t count;
        assert_ok(karst_choose_levels(&policy, chunks, ROOM, &count));
        uint64_t covered = 0;
        for (size_t i = 0; i < count; i++) {
            covered += box_volume(box_intersection(voxels_of(chunks[i]), policy.region));
            assert_int_equal(chunks[i].finer_faces, check_neighbours(chunks, count, i));
            float loss = 0;
            if (chunks[i].level > 0) {
                assert_ok(patchy_loss(&seed, chunks[i].chunk, chunks[i].level, &loss));
                assert_false(box_holds(voxels_of(chunks[i]), policy.eye));
            }
            assert_true(loss <= policy.bar);
        }
        assert_int_equal(covered, box_volume(policy.region));
    }
    free(chunks);
}

TEST(content_meets_the_bar_among_spires_with_half_the_triangles_of_distance) {
    float *distances = allocate(SPIRE_SIDE * SPIRE_SIDE * SPIRE_SIDE, sizeof(float));
    karst_mesh counter = karst_mesh_defaults();
    counter.scratch_size = 1 << 20;
    counter.scratch = allocate(counter.scratch_size, 1);
    spire_outcome by_content, by_distance;
    assert_ok(compare_policies(distances, counter, &by_content, &by_distance));
    print_message("%zu triangles by content, %zu by distance\n", by_content.triangles,
                  by_distance.triangles);
    assert_true(by_content.loss <= KARST_DETAIL_BAR && by_distance.loss <= KARST_DETAIL_BAR);
    assert_true(2 * by_content.triangles <= by_distance.triangles);
    free(counter.scratch);
    free(distances);
}

TEST(a_bad_policy_a_small_buffer_and_a_lack_of_memory_are_reported) {
    karst_level_policy policy = karst_level_policy_defaults();
    size_t count;
    assert_fails(karst_choose_levels(&policy, NULL, 0, &count), KARST_ERROR_ARGUMENT, "is empty");
    policy.region = box_everywhere();
    assert_fails(karst_choose_levels(&policy, NULL, 0, &count), KARST_ERROR_LIMIT, "more than");
    policy = spire_policy();
    policy.bar = 15;
    assert_fails(karst_choose_levels(&policy, NULL, 0, &count), KARST_ERROR_ARGUMENT, "share");
    policy = spire_policy();
    assert_fails(karst_choose_levels(&policy, NULL, 0, &count), KARST_ERROR_LIMIT, "buffer");
    assert_int_equal(count, 12 + 12 + 16); // Two rings around the finest 4 x 4.

    test_allocator memory = {0};
    karst_allocator hooks = test_allocator_hooks(&memory);
    policy.allocator = &hooks;
    test_allocator_fail_at(&memory, 1);
    assert_fails(karst_choose_levels(&policy, NULL, 0, &count), KARST_ERROR_MEMORY, "memory");
    assert_int_equal(count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chunks_cover_the_region_once_meet_the_bar_and_differ_by_one_level),
        cmocka_unit_test(content_meets_the_bar_among_spires_with_half_the_triangles_of_distance),
        cmocka_unit_test(a_bad_policy_a_small_buffer_and_a_lack_of_memory_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
