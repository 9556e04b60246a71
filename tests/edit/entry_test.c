// The bytes of the log.
#include "support/worlds.h"

#include "edit/entry.h"
#include "world/world.h"

static const karst_id_map SAME_IDS = {.count = KARST_WATER + 1};

static size_t encode(const karst_entry *entry, uint8_t *bytes) {
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    karst_bytes record = {0};
    assert_ok(karst_record_encode(&heap, &record, entry, NULL, 0, &SAME_IDS));
    size_t size = put_bytes(bytes, record.items, record.count) - bytes;
    ARRAY_RELEASE(&heap, &record);
    return size;
}

TEST(a_carve_has_the_bytes_that_the_format_page_shows) {
    const uint8_t expected[] = {0x40, 0xAC, 0x02, 0x07, 0x00, 0x80, 0x82,
                                0x14, 0x80, 0x02, 0xFF, 0x01, 0x80, 0x14};
    karst_entry entry = {.sequence = 7, .tick = 300};
    entry.op = karst_carve_sphere(karst_voxel_centre(640, 0, -1), KARST_VOXELS(10));
    uint8_t bytes[256];
    assert_int_equal(encode(&entry, bytes), sizeof expected);
    assert_memory_equal(bytes, expected, sizeof expected);
}

TEST(a_carve_50_km_out_after_50_days_of_play_takes_24_bytes) {
    karst_entry entry = {.sequence = 250000000, .tick = 50 * 86400 * 60};
    entry.op = karst_carve_sphere(karst_voxel_centre(-500000, 500000, 500000), KARST_VOXELS(63));
    uint8_t bytes[256];
    assert_true(encode(&entry, bytes) <= 24);
}

TEST(every_shape_and_mode_comes_back_from_anywhere_in_the_world) {
    uint64_t random = 1;
    for (int round = 0; round < 5000; round++) {
        int32_t reach = (KARST_COORDINATE_LIMIT >> round % 20) - 1024;
        karst_box near = box_cube(random_voxel(&random, around_zero(reach)), 1024);
        karst_entry entry = {.joins_stroke = round & 1, .op = random_op(&random, near, 400)};
        entry.sequence = random_next(&random) >> round % 64;
        entry.tick = random_next(&random) >> round % 61;
        karst_op *op = &entry.op;
        op->power = round % 3 == 0 ? (uint32_t)random_next(&random) : KARST_FULL_POWER;
        uint8_t bytes[256];
        karst_entry back;
        assert_ok(karst_record_decode(reader_of(bytes, encode(&entry, bytes)), &SAME_IDS, &back));
        assert_true(back.sequence == entry.sequence && back.tick == entry.tick);
        assert_true(back.kind == KARST_RECORD_SHAPE && back.joins_stroke == entry.joins_stroke);
        assert_true(back.op.shape == op->shape && back.op.mode == op->mode);
        assert_true(back.op.material == op->material || op->mode == KARST_CARVE);
        assert_true(back.op.radius == op->radius || op->shape == KARST_SHAPE_BOX);
        assert_int_equal(back.op.power, op->power);
        assert_memory_equal(&back.op.a, &op->a, sizeof op->a);
        assert_true(op->shape == KARST_SHAPE_SPHERE || !memcmp(&back.op.b, &op->b, sizeof op->b));
    }
}

// Stages an op from bytes that have been tampered with, both ways, and says whether they were read.
static bool try_bytes(karst_world *world, karst_reader record, karst_reader image_bytes) {
    karst_editor *editor = world->editor;
    karst_reversal reversal = {0};
    karst_missing missing = {0};
    karst_entry entry;
    karst_image image;
    karst_result result =
        karst_reversal_add(&reversal, &world->heap, record, image_bytes, &SAME_IDS, &entry, &image);
    if (result == KARST_OK) {
        assert_ok(karst_editor_begin(editor, NULL, POWER_TO_UNDO));
        result =
            karst_editor_end(editor, karst_stage_reversal(editor, &reversal, &SAME_IDS, &missing));
        missing.count = 0;
        assert_ok(karst_editor_begin(editor, NULL, POWER_TO_UNDO));
        karst_editor_end(editor, karst_stage_patch(editor, entry.pieces, &SAME_IDS, &missing));
    }
    karst_reversal_release(&reversal, &world->heap);
    ARRAY_RELEASE(&world->heap, &missing);
    return result == KARST_OK;
}

static void corrupt_a_log(bool smooth) {
    enum { OPS = 40 };
    karst_world *world = make_world_of(&karst_cave_generator, around_zero(64), NULL, smooth);
    uint64_t random = 2;
    for (int i = 0; i < OPS / 2; i++) {
        karst_op op = (i % 4 == 1 ? random_mould : random_op)(&random, around_zero(9), 5);
        op.power = i % 3 == 0 ? 0 : KARST_FULL_POWER;
        must_apply(world, op);
        assert_ok(karst_world_revert(world, 1 + random_next(&random) % (2 * i + 1), NULL));
    }
    karst_run runs[TAPE_COUNT] = {0};
    size_t refused = 0;
    for (int round = 0; round < 3000; round++) {
        karst_reader strings[TAPE_COUNT];
        for (karst_tape_kind tape = 0; tape < TAPE_COUNT; tape++) {
            assert_ok(karst_archive_read(world->archive, tape, 1 + round % OPS, &runs[tape],
                                         &strings[tape]));
        }
        assert_true(round >= OPS || try_bytes(world, strings[0], strings[1]));
        karst_reader *victim = &strings[random_next(&random) % TAPE_COUNT];
        uint8_t *byte = (uint8_t *)victim->next + random_next(&random) % MIN(victim->left, 60);
        uint8_t kept = *byte;
        *byte = (uint8_t)random_next(&random);
        victim->left -= round % 16 == 0;
        refused += !try_bytes(world, strings[0], strings[1]);
        *byte = kept;
    }
    assert_in_range(refused, 750, 2750);
    ARRAY_RELEASE(&world->heap, &runs[TAPE_RECORDS].bytes);
    ARRAY_RELEASE(&world->heap, &runs[TAPE_IMAGES].bytes);
    karst_world_destroy(world);
}

TEST(corrupted_records_and_images_are_refused_or_staged_safely) {
    corrupt_a_log(false);
    corrupt_a_log(true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_carve_has_the_bytes_that_the_format_page_shows),
        cmocka_unit_test(a_carve_50_km_out_after_50_days_of_play_takes_24_bytes),
        cmocka_unit_test(every_shape_and_mode_comes_back_from_anywhere_in_the_world),
        cmocka_unit_test(corrupted_records_and_images_are_refused_or_staged_safely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
