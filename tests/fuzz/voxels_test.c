// Fuzzes the readers of bytes that stand for voxels: prefabs, chunks, and generators' parameters.
#include "fuzz/fuzz.h"
#include "support/prefabs.h"
#include "voxel/mip.h"
#include "world/world.h"

#include <karst/format.h>

// Prefabs -----------------------------------------------------------------------------------------

static uint8_t *put_prefab(uint8_t *out, uint64_t *random) {
    const karst_box box = {{-3, 0, 6}, {2, 4, 11}};
    karst_prefab *prefab = random_prefab(random, box, (size_t)random_between(random, 1, 6), NULL);
    karst_world *world = make_prefab_world(prefab, random_next(random) & 1);
    karst_prefab_release(prefab);
    assert_ok(karst_world_copy(world, box, box.min, &prefab));
    const void *coded;
    size_t size;
    assert_ok(karst_prefab_bytes(prefab, &coded, &size));
    out = put_bytes(out, coded, MIN(size, MOST_SEED_BYTES - 8));
    karst_prefab_release(prefab);
    karst_world_destroy(world);
    return out;
}

static void stamp(const karst_prefab *prefab, size_t choice) {
    karst_world *world =
        make_world_of(&karst_empty_generator, around_zero(0), NULL, choice / KARST_ROTATIONS % 2);
    karst_placement place = {{1, 2, 3}, (karst_rotation)(choice % KARST_ROTATIONS), choice % 5 < 2};
    karst_op op = karst_stamp_prefab(prefab, place);
    op.load_first = true;
    must_apply(world, op);
    karst_world_destroy(world);
}

static karst_result read_prefab(karst_reader input, const karst_allocator *allocator) {
    karst_prefab *prefab;
    TRY(karst_prefab_decode(input.next, input.left, allocator, &prefab));
    if (box_covers(around_zero(64), karst_prefab_bounds(prefab))) {
        stamp(prefab, input.left);
    }
    karst_prefab_release(prefab);
    return KARST_OK;
}

// Chunks ------------------------------------------------------------------------------------------
//
// An input is the first bricks of a chunk, and air follows them.

static const karst_material swapped_ids[] = {KARST_AIR, KARST_CRYSTAL, KARST_ORE, KARST_ROCK};
static const karst_id_map ids = {swapped_ids, COUNT_OF(swapped_ids), KARST_WATER + 1};

static uint8_t *put_bricks(uint8_t *out, uint64_t *random) {
    const karst_box box = {{0, 0, 0}, {16, 8, 8}};
    karst_world *world =
        make_world_of(&karst_empty_generator, around_zero(1), NULL, random_next(random) & 1);
    for (int i = 0; i < 4; i++) {
        must_apply(world, random_op(random, box, 3));
    }
    karst_sim_desc desc = karst_sim_defaults();
    desc.looks_back = true;
    assert_ok(karst_world_simulate(world, &desc));
    assert_ok(karst_world_tick(world, 1, true, NULL)); // It gives water its levels.
    const karst_chunk *chunk = store_find(&world->store, (karst_chunk_key){0});
    out = put_brick(put_brick(out, chunk_brick(chunk, 0), &ids), chunk_brick(chunk, 1), &ids);
    karst_world_destroy(world);
    return out;
}

static karst_reader pad_with_air(karst_reader bricks, uint8_t *padded) {
    static karst_brick_parts parts;
    karst_brick_room room = {{0}};
    uint8_t *end = put_bytes(padded, bricks.next, bricks.left);
    size_t missing = CHUNK_BRICKS;
    for (; missing > 0 && bricks.left != 0; missing--) {
        karst_take_brick(&bricks, &ids, &parts, &room);
    }
    memset(end, 0, missing);
    return reader_of(padded, (size_t)(end - padded) + missing);
}

// A brick has one form, so a chunk that is written and read again has the same bricks.
static void assert_canonical(const karst_chunk *chunk, karst_heap *heap, karst_writer *writer) {
    uint8_t *bytes = malloc(coded_chunk_bound(chunk));
    karst_reader written = reader_of(bytes, (size_t)(karst_put_chunk(bytes, chunk, &ids) - bytes));
    karst_chunk *same;
    assert_ok(karst_take_chunk(&written, &ids, heap, writer, &same));
    for (uint32_t i = 0; i < CHUNK_BRICKS; i++) {
        karst_brick a = chunk_brick(chunk, i), b = chunk_brick(same, i);
        assert_true(a.data ? b.data && brick_bytes(a) == brick_bytes(b) &&
                                 memcmp(a.data, b.data, brick_bytes(a)) == 0
                           : !b.data && a.uniform == b.uniform);
    }
    karst_chunk_release(same);
    free(bytes);
}

// Its summary is saved beside it, and must be read back too.
static void assert_summarised(const karst_chunk *chunk, bool is_smooth) {
    static karst_brick_parts parts;
    karst_brick_room room = {{0}};
    uint8_t bytes[BRICK_MAX_BYTES];
    uint8_t *end = put_brick(bytes, karst_chunk_summary(chunk, is_smooth, room.bytes), &ids);
    karst_reader written = reader_of(bytes, (size_t)(end - bytes));
    karst_take_coarse_brick(&written, &ids, &parts, &room);
    assert_true(reader_is_done(&written));
}

static karst_result read_chunk(karst_reader input, const karst_allocator *allocator) {
    uint8_t padded[MOST_INPUT_BYTES + CHUNK_BRICKS];
    karst_reader bytes = pad_with_air(input, padded);
    karst_heap heap;
    karst_writer *writer;
    karst_chunk *chunk;
    karst_heap_init(&heap, allocator);
    assert_ok(karst_writer_create(&heap, &writer));
    karst_result result = karst_take_chunk(&bytes, &ids, &heap, writer, &chunk);
    if (result == KARST_OK) {
        assert_canonical(chunk, &heap, writer);
        assert_summarised(chunk, input.left % 2);
        karst_chunk_release(chunk);
    }
    karst_writer_destroy(writer);
    return result;
}

// Parameters --------------------------------------------------------------------------------------
//
// An input chooses a generator, and a chunk for it to make.

static const karst_generator *const generators[] = {
    &karst_heightmap_generator, &karst_relief_generator, &karst_prefab_generator,
    &karst_field_generator};

static uint8_t *put_parameters(uint8_t *out, uint64_t *random) {
    static const uint16_t samples[] = {0, 9000, 65535, 40, 20000, 7};
    out = put_bytes(out, &(uint64_t){random_next(random)}, 2);
    const karst_generator *generator = generators[out[-2] % COUNT_OF(generators)];
    size_t size = MOST_SEED_BYTES;
    if (generator == &karst_heightmap_generator) {
        karst_heightmap_parameters(0.01F, 40, out);
        return out + KARST_HEIGHTMAP_PARAMETER_BYTES;
    }
    if (generator == &karst_relief_generator) {
        karst_relief_desc desc = {sizeof desc, samples, 3, 2, .spacing = 20, .height = 30};
        assert_ok(karst_relief_parameters(&desc, out, &size));
        return out + size;
    }
    if (generator == &karst_prefab_generator) {
        return put_prefab(out, random);
    }
    static const char text[] = "material(sphere(9), slate)";
    karst_field *field;
    assert_ok(karst_field_parse(text, strlen(text), "seed", NULL, &field));
    const uint8_t *bytes = karst_field_bytes(field, &size);
    out = put_bytes(out, bytes, size);
    karst_field_release(field);
    return out;
}

static karst_result read_parameters(karst_reader input, const karst_allocator *allocator) {
    enum { LAST = (KARST_COORDINATE_LIMIT >> CHUNK_SHIFT) - 1 };
    static const karst_chunk_key keys[] = {
        {0, 0, 0, 0}, {-1, -1, -1, 0}, {0, 0, 0, 3}, {LAST, 0, -LAST, 0}, {-1, 0, 0, 12}};
    karst_world_desc desc = karst_world_defaults();
    desc.generator = generators[take_byte(&input) % COUNT_OF(generators)];
    uint8_t choice = take_byte(&input);
    desc.smooth = choice % 4 == 0;
    desc.parameters = input.next;
    desc.parameter_bytes = input.left;
    desc.workers = 0;
    desc.allocator = allocator;
    karst_world *world;
    TRY(karst_world_create(&desc, &world));
    karst_writer *writer;
    karst_chunk *chunk;
    assert_ok(karst_writer_create(&world->heap, &writer));
    assert_ok(karst_source_make(&world->source, keys[choice % COUNT_OF(keys)], writer, &chunk));
    karst_chunk_release(chunk);
    karst_writer_destroy(writer);
    karst_world_destroy(world);
    return KARST_OK;
}

const fuzz_reader fuzz_readers[] = {
    {"prefabs", put_prefab, read_prefab, 32, .seeds = 72},
    {"chunks", put_bricks, read_chunk, 4, .seeds = 72},
    {"parameters", put_parameters, read_parameters, 32, .seeds = 36},
    {0},
};
