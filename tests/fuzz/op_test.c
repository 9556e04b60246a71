// Fuzzes the two readers of ops, the wire's and the log's, and applies what they take. An input's
// first byte chooses the kind of world.
#include "fuzz/cheap.h"
#include "fuzz/fuzz.h"
#include "net/wire.h"
#include "support/worlds.h"
#include "world/world.h"

static const karst_id_map ids = {.count = KARST_WATER + 1};

static karst_op any_op(uint64_t *random) {
    const karst_box box = box_cube(int3_splat(24), 16);
    karst_ray ray = {random_point(random, box), {1, -2, 3}, KARST_VOXELS(50)};
    const karst_op ops[] = {random_op(random, box, 3), random_mould(random, box, 2),
                            karst_carve_along(ray, KARST_VOXELS(1), KARST_VOXELS(2)),
                            karst_explode(ray.origin, KARST_ENERGY(1))};
    karst_op op = ONE_OF(random, ops);
    op.load_first = true;
    return op;
}

// Rock, blocky or smooth, and perhaps with a pond in a cave that has a floor of bedrock.
static karst_world *make_rock(uint8_t kind, const karst_allocator *allocator) {
    const karst_box cave = {{26, 27, 26}, {40, 37, 35}}, pond = {{26, 27, 26}, {40, 32, 35}};
    karst_world *world = make_world_of(&karst_solid_generator, cave, allocator, kind % 2);
    if (kind / 2 % 2) {
        must_apply(world, op_on_box(cave, KARST_CARVE, KARST_AIR));
        must_apply(world, op_on_box(pond, KARST_FILL, KARST_WATER));
        must_apply(world,
                   op_on_box((karst_box){{26, 26, 26}, {30, 27, 30}}, KARST_PAINT, KARST_BEDROCK));
    }
    return world;
}

typedef struct moment {
    uint64_t sequence, hash;
} moment;

static moment moment_of(karst_world *world) {
    return (moment){world->store.sequence, karst_world_hash(world)};
}

// An op that has been applied is undone and redone exactly.
static void assert_undoes(karst_world *world, moment before) {
    moment after = moment_of(world);
    if (after.sequence != before.sequence) {
        assert_ok(karst_world_undo(world, NULL));
        assert_int_equal(karst_world_hash(world), before.hash);
        assert_ok(karst_world_redo(world, NULL));
        assert_int_equal(karst_world_hash(world), after.hash);
    }
}

// The wire ----------------------------------------------------------------------------------------

static uint8_t *put_wire_op(uint8_t *out, uint64_t *random) {
    *out++ = (uint8_t)random_next(random);
    karst_op op = any_op(random);
    return karst_put_op(out, &op);
}

// What was read is written again, and must then read the same.
static void assert_travels(const karst_op *op) {
    uint8_t first[OP_MAX_BYTES], second[OP_MAX_BYTES];
    karst_reader again = reader_of(first, (size_t)(karst_put_op(first, op) - first));
    size_t size = again.left;
    karst_op same;
    karst_take_op(&again, &same);
    assert_true(reader_is_done(&again));
    assert_int_equal(karst_put_op(second, &same) - second, size);
    assert_memory_equal(first, second, size);
}

static karst_result read_wire_op(karst_reader input, const karst_allocator *allocator) {
    uint8_t kind = take_byte(&input);
    karst_op op;
    karst_take_op(&input, &op);
    if (!reader_is_done(&input)) {
        return FAIL(KARST_ERROR_FORMAT, "the op is malformed");
    }
    assert_travels(&op);
    if (!op_is_cheap(&op)) {
        return KARST_OK;
    }
    karst_world *world = make_rock(kind, allocator);
    moment before = moment_of(world);
    op.load_first = true;
    karst_result result = karst_world_apply(world, &op, NULL);
    assert_undoes(world, before);
    karst_world_destroy(world);
    return result;
}

// The log -----------------------------------------------------------------------------------------

static uint8_t *put_record(uint8_t *out, uint64_t *random) {
    *out = (uint8_t)random_next(random);
    karst_world *world = make_rock(*out++, NULL);
    must_apply(world, karst_carve_sphere(karst_voxel_centre(30, 30, 40), KARST_VOXELS(1)));
    must_apply(world, any_op(random));
    karst_material_desc material = karst_material_defaults();
    memcpy(material.name, "rock", sizeof "rock");
    switch (random_next(random) % 6) {
    case 0:
        assert_ok(karst_world_set_material(world, &material, NULL));
        break;
    case 1:
        assert_ok(karst_world_revert(world, world->store.sequence, NULL));
        break;
    case 2:
        assert_ok(karst_world_undo(world, NULL));
        break;
    default:
        break;
    }
    karst_run run = {0};
    karst_reader record;
    assert_ok(
        karst_archive_read(world->archive, TAPE_RECORDS, world->store.sequence, &run, &record));
    uint8_t *end = record.left < MOST_SEED_BYTES ? put_bytes(out, record.next, record.left) : NULL;
    ARRAY_RELEASE(&world->heap, &run.bytes);
    karst_world_destroy(world);
    return end ? end : put_record(out - 1, random);
}

static karst_result read_record(karst_reader input, const karst_allocator *allocator) {
    uint8_t kind = take_byte(&input);
    karst_entry entry;
    TRY(karst_record_decode(input, &ids, &entry));
    if (entry_asset_kind(&entry) != ASSET_NONE || !entry_is_cheap(&entry)) {
        return KARST_OK;
    }
    karst_world *world = make_rock(kind, allocator);
    moment before = moment_of(world);
    entry.joins_stroke = false;
    karst_result result = karst_world_follow(world, &entry, &ids);
    if (entry.kind == KARST_RECORD_SHAPE || entry.kind == KARST_RECORD_WRITE) {
        assert_undoes(world, before);
    }
    karst_world_destroy(world);
    return result;
}

const fuzz_reader fuzz_readers[] = {
    {"ops on the wire", put_wire_op, read_wire_op, 32, .seeds = 240},
    {"records", put_record, read_record, 48, .seeds = 240},
    {0},
};
