// Bricks, chunks and materials to bytes and back.
#include "support/test.h"

#include "voxel/codec.h"

enum { MATERIALS = 700 };

static const karst_id_map SAME_IDS = {.count = MATERIALS};

static karst_brick_parts parts;

// Any number of materials from none to 512, with air or without, and any set of channels.
static karst_brick random_brick(uint64_t *random, karst_brick_room *room) {
    int32_t first = random_between(random, 0, 1);
    int32_t last = first + (1 << random_between(random, 0, 9)) - 1;
    karst_material voxels[BRICK_VOXELS];
    const void *channels[CHANNEL_COUNT];
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        voxels[voxel] = (karst_material)random_between(random, first, last);
    }
    for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        channels[channel] = random_next(random) % 5 == 0 ? parts.values[channel] : NULL;
        for (uint32_t voxel = 0; voxel < BRICK_VOXELS && channels[channel]; voxel++) {
            parts.values[channel][voxel] = (uint16_t)random_next(random);
        }
    }
    int8_t *distances = (int8_t *)parts.values[KARST_CHANNEL_DISTANCE];
    uint64_t rows = random_next(random);
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        int32_t size = rows >> voxel / 8 & 1 ? random_between(random, 1, 64) : 64;
        distances[voxel] = (int8_t)(voxels[voxel] == KARST_AIR ? size : -size);
    }
    return karst_brick_encode(parts.layers, karst_brick_split(voxels, parts.layers), channels,
                              room->bytes);
}

// The brick that has the same voxels and channels, made from scratch.
static karst_brick rebuilt(karst_brick brick, const karst_id_map *map, karst_brick_room *room) {
    karst_material voxels[BRICK_VOXELS];
    const void *channels[CHANNEL_COUNT];
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        voxels[voxel] = map_id(map, brick_get(brick, voxel));
        assert_true(voxels[voxel] < MATERIALS);
    }
    karst_brick_read_channels(brick, parts.values, channels);
    return karst_brick_encode(parts.layers, karst_brick_split(voxels, parts.layers), channels,
                              room->bytes);
}

TEST(a_chunk_comes_back_with_its_channels_under_other_material_ids) {
    karst_material reversed[300] = {KARST_AIR};
    for (size_t id = 1; id < COUNT_OF(reversed); id++) {
        reversed[id] = (karst_material)(COUNT_OF(reversed) - id);
    }
    const karst_id_map map = {reversed, COUNT_OF(reversed), MATERIALS};
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    karst_writer *writer;
    karst_chunk *chunks[2];
    karst_brick_room room;
    uint64_t random = 1;
    assert_ok(karst_writer_create(&heap, &writer));
    karst_writer_begin(writer, NULL);
    for (uint32_t index = 0; index < CHUNK_BRICKS; index++) {
        karst_write_brick(writer, index, random_brick(&random, &room));
    }
    assert_ok(karst_writer_finish(writer, &chunks[0]));
    uint8_t *bytes = malloc(coded_chunk_bound(chunks[0]));
    for (int maps_on_reading = 0; maps_on_reading < 2; maps_on_reading++) {
        size_t size = karst_put_chunk(bytes, chunks[0], maps_on_reading ? &SAME_IDS : &map) - bytes;
        const karst_id_map *reading = maps_on_reading ? &map : &SAME_IDS;
        karst_reader reader = reader_of(bytes, size);
        assert_ok(karst_take_chunk(&reader, reading, &heap, writer, &chunks[1]));
        for (uint32_t index = 0; index < CHUNK_BRICKS; index++) {
            assert_true(karst_brick_equal(chunk_brick(chunks[1], index),
                                          rebuilt(chunk_brick(chunks[0], index), &map, &room)));
        }
        karst_chunk_release(chunks[1]);
        reader = reader_of(bytes, size - 1);
        assert_fails(karst_take_chunk(&reader, reading, &heap, writer, &chunks[1]),
                     KARST_ERROR_FORMAT, "malformed");
    }
    free(bytes);
    karst_chunk_release(chunks[0]);
    karst_writer_destroy(writer);
    assert_int_equal(counter_get(&heap.bytes), 0);
}

// A brick's fields, with only the first word of each mask set.
typedef struct fields {
    uint8_t palette_size;
    karst_material palette[3];
    uint64_t solid, planes[2];
    uint8_t channels;
} fields;

static bool is_accepted(fields brick) {
    uint8_t bytes[BRICK_MAX_BYTES] = {(uint8_t)(2 * brick.palette_size + 1), brick.channels};
    uint8_t *out = put_bytes(bytes + 2, &(karst_mask){{brick.solid}}, sizeof(karst_mask));
    out = put_bytes(out, brick.palette, brick.palette_size * sizeof *brick.palette);
    for (uint32_t p = 0; p < bits_for(brick.palette_size); p++) {
        out = put_bytes(out, &(karst_mask){{brick.planes[p]}}, sizeof(karst_mask));
    }
    karst_reader reader = reader_of(bytes, out - bytes + channels_bytes(brick.channels, NULL));
    karst_brick_room room;
    karst_take_brick(&reader, &SAME_IDS, &parts, &room);
    return reader_is_done(&reader);
}

TEST(each_kind_of_brick_that_is_not_canonical_is_refused) {
    assert_true(is_accepted((fields){3, {9, 4, 5}, 15, {2, 4}, 0}));
    const fields wrong[] = {
        {3, {9, 4, 4}, 15, {2, 4}, 0},                        // A material twice.
        {3, {9, 0, 5}, 15, {2, 4}, 0},                        // Air in the palette.
        {3, {9, 4, MATERIALS}, 15, {2, 4}, 0},                // An unknown material.
        {3, {9, 4, 5}, 15, {2, 0}, 0},                        // An unused entry.
        {3, {9, 4, 5}, 15, {10, 12}, 0},                      // An index past the palette.
        {3, {9, 4, 5}, 15, {18, 4}, 0},                       // A plane that is set in air.
        {3, {9, 4, 5}, 15, {2, 4}, 1 << KARST_CHANNEL_PAINT}, // A channel of defaults.
        {3, {9, 4, 5}, 15, {2, 4}, 1 << CHANNEL_COUNT},       // An unknown channel.
        {0, {0}, 1, {0}, 0},                                  // Solid voxels of no material.
        {0, {0}, 0, {0}, 0},                                  // A uniform brick.
    };
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_false(is_accepted(wrong[i]));
    }
}

TEST(corrupted_bytes_give_a_canonical_brick_or_none) {
    uint64_t random = 2;
    size_t refused = 0;
    for (int round = 0; round < 4000; round++) {
        karst_brick_room rooms[2];
        uint8_t bytes[BRICK_MAX_BYTES];
        size_t size = put_brick(bytes, random_brick(&random, &rooms[0]), &SAME_IDS) - bytes;
        size_t place = random_next(&random) % MIN(size, round % 2 ? 4 : SIZE_MAX);
        bytes[place] ^= (uint8_t)(1 << random_between(&random, 0, 7));
        uint8_t *exact = memcpy(malloc(size), bytes, size); // So that a sanitizer sees overruns.
        karst_reader reader = reader_of(exact, size);
        karst_brick brick = karst_take_brick(&reader, &SAME_IDS, &parts, &rooms[0]);
        assert_true(karst_brick_equal(brick, rebuilt(brick, &SAME_IDS, &rooms[1])));
        refused += reader.failed;
        free(exact);
    }
    assert_in_range(refused, 500, 3500);
}

TEST(a_material_keeps_every_field_and_a_bad_one_is_refused) {
    karst_material_desc desc = {sizeof desc,
                                "",
                                {1, 2, 3, 4},
                                0.5F,
                                7.25F,
                                KARST_CUTOUT,
                                UINT32_MAX,
                                UINT32_MAX - 1,
                                UINT32_MAX - 2,
                                {0.1F, 0.2F, 0.3F},
                                {0.4F, 0.5F, 0.6F},
                                {1, 2, 3, 4, 5, 65535},
                                KARST_MATERIAL_LOOSE | KARST_MATERIAL_LIQUID,
                                7,
                                20,
                                {0}};
    memset(desc.name, 'n', KARST_MATERIAL_NAME_MAX);
    uint8_t bytes[CODED_MATERIAL_MAX_BYTES];
    karst_material_desc back;
    karst_reader reader = reader_of(bytes, karst_put_material(bytes, &desc) - bytes);
    karst_take_material(&reader, &back);
    assert_true(reader_is_done(&reader));
    assert_memory_equal(&back, &desc, sizeof desc);
    desc.roughness = 2;
    reader = reader_of(bytes, karst_put_material(bytes, &desc) - bytes);
    karst_take_material(&reader, &back);
    assert_true(reader.failed);
}

// A brick whose voxel 0 is solid, with these bytes as its first row of distances.
static bool takes_row(uint64_t rows, uint64_t values, bool is_coarse) {
    uint8_t bytes[BRICK_MAX_BYTES] = {3, DISTANCE_BIT};
    uint8_t *out = put_bytes(bytes + 2, &(karst_mask){{1}}, sizeof(karst_mask));
    out = put_bytes(out, &(karst_material){1}, sizeof(karst_material));
    out = put_bytes(out, (uint64_t[]){rows, values}, 2 * sizeof(uint64_t));
    karst_reader reader = reader_of(bytes, (size_t)(out - bytes));
    karst_id_map map = {NULL, 0, MATERIALS};
    karst_brick_room room;
    (is_coarse ? karst_take_coarse_brick : karst_take_brick)(&reader, &map, &parts, &room);
    return reader_is_done(&reader);
}

TEST(distances_are_refused_unless_they_agree_with_the_mask_and_say_something) {
    assert_true(takes_row(1, 0x4040404040400100U, false));
    assert_true(takes_row(1, 0x4040404040400101U, true));
    assert_false(takes_row(1, 0x4040404040400101U, false)); // Solid, and above 0.
    assert_false(takes_row(1, 0x4040404040400000U, true));  // Air at 0.
    assert_false(takes_row(1, 0x4140404040400100U, false)); // Past the limit.
    assert_false(takes_row(1, 0x40404040404001BFU, false));
    assert_false(takes_row(1, 0x40404040404040C0U, false)); // The defaults.
    assert_false(takes_row(0, 0, false));
    assert_false(takes_row(3, 0x4040404040400100U, false)); // A row is missing.
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chunk_comes_back_with_its_channels_under_other_material_ids),
        cmocka_unit_test(each_kind_of_brick_that_is_not_canonical_is_refused),
        cmocka_unit_test(corrupted_bytes_give_a_canonical_brick_or_none),
        cmocka_unit_test(a_material_keeps_every_field_and_a_bad_one_is_refused),
        cmocka_unit_test(distances_are_refused_unless_they_agree_with_the_mask_and_say_something),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
