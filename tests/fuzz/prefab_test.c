// Fuzzes the reader of prefabs' bytes, and stamps what it takes.
#include "fuzz/fuzz.h"
#include "support/prefabs.h"

const size_t most_held_bytes = 32 << 20;

size_t write_seed(uint64_t *random, uint8_t *bytes) {
    const karst_box box = {{-3, 0, 6}, {2, 4, 11}};
    karst_prefab *prefab = random_prefab(random, box, (size_t)random_between(random, 1, 9), NULL);
    karst_world *world = make_prefab_world(prefab, random_next(random) & 1);
    karst_prefab_release(prefab);
    assert_ok(karst_world_copy(world, box, box.min, &prefab));
    const void *coded;
    size_t size;
    assert_ok(karst_prefab_bytes(prefab, &coded, &size));
    size = MIN(size, MOST_INPUT_BYTES);
    memcpy(bytes, coded, size);
    karst_prefab_release(prefab);
    karst_world_destroy(world);
    return size;
}

static void stamp(const karst_prefab *prefab, size_t choice) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_empty_generator;
    desc.workers = 0;
    desc.smooth = choice / KARST_ROTATIONS % 2;
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    karst_placement place = {{1, 2, 3}, (karst_rotation)(choice % KARST_ROTATIONS), choice % 5 < 2};
    karst_op op = karst_stamp_prefab(prefab, place);
    op.load_first = true;
    assert_ok(karst_world_apply(world, &op, NULL));
    karst_world_destroy(world);
}

karst_result read_input(const uint8_t *bytes, size_t size, const karst_allocator *allocator) {
    karst_prefab *prefab;
    karst_result result = karst_prefab_decode(bytes, size, allocator, &prefab);
    if (result == KARST_OK && box_covers(around_zero(128), karst_prefab_bounds(prefab))) {
        stamp(prefab, size);
    }
    karst_prefab_release(prefab);
    return result;
}
