// The loops over fill levels, against a look at each voxel.
#include "support/random.h"
#include "support/test.h"
#include "voxel/levels.h"

// Levels that are mostly the defaults of their mask, so that some rows say nothing.
static void make_brick(uint64_t *random, int32_t odd_ones, karst_mask *solid, uint8_t *levels) {
    *solid = mask_all(false);
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        levels[voxel] = random_between(random, 0, 1) ? 255 : 0;
        solid->words[voxel / 64] |= (uint64_t)(levels[voxel] != 0) << voxel % 64;
    }
    for (int32_t i = 0; i < odd_ones; i++) {
        uint8_t level = (uint8_t)(i % 4 == 0 ? 0 : random_between(random, 0, 255));
        levels[random_between(random, 0, BRICK_VOXELS - 1)] = level;
    }
}

static void check_brick(const karst_mask *solid, const uint8_t *levels) {
    const karst_level_kernels *kernels = level_kernels();
    uint8_t usual[BRICK_VOXELS], kept[BRICK_VOXELS];
    uint64_t defaults[BRICK_ROWS], rows = 0;
    kernels->mask_to_bytes(solid, usual);
    bool says_something = kernels->encode(levels, solid, kept);
    karst_mask differing = differing_voxels(levels, usual), others = levels_other_than(levels, 255);
    uint32_t sum = 0;
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        bool is_solid = mask_get(solid, voxel);
        assert_int_equal(usual[voxel], is_solid ? 255 : 0);
        assert_int_equal(kept[voxel], is_solid ? MAX(levels[voxel], 1) : 0);
        assert_int_equal(mask_get(&differing, voxel), levels[voxel] != usual[voxel]);
        assert_int_equal(mask_get(&others, voxel), levels[voxel] != 255);
        rows |= (uint64_t)(levels[voxel] != usual[voxel]) << voxel / 8;
        sum += is_solid ? levels[voxel] : 0;
    }
    assert_int_equal(says_something, memcmp(kept, usual, sizeof kept) != 0);
    assert_int_equal(kernels->sum(levels, solid), sum);
    assert_int_equal(kernels->telling_rows(levels, solid, defaults), rows);
    assert_memory_equal(defaults, usual, sizeof usual);
}

TEST(each_loop_agrees_with_a_look_at_each_voxel) {
    uint64_t random = 1;
    for (int32_t odd_ones = 0; odd_ones < 200; odd_ones++) {
        karst_mask solid;
        uint8_t levels[BRICK_VOXELS];
        make_brick(&random, odd_ones, &solid, levels);
        check_brick(&solid, levels);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_loop_agrees_with_a_look_at_each_voxel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
