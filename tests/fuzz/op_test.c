// Fuzzes the two readers of ops, the wire's and the log's, and applies what they take.
#include "fuzz/fuzz.h"
#include "net/wire.h"
#include "support/worlds.h"
#include "world/world.h"

const size_t most_held_bytes = 32 << 20;

static const karst_id_map ids = {.count = KARST_WATER + 1};

size_t write_seed(uint64_t *random, uint8_t *bytes) {
    const karst_box box = box_cube(int3_splat(24), 16);
    karst_ray ray = {random_point(random, box), {1, -2, 3}, KARST_VOXELS(50)};
    const karst_op ops[] = {random_op(random, box, 3), random_mould(random, box, 2),
                            karst_carve_along(ray, KARST_VOXELS(1), KARST_VOXELS(2)),
                            karst_explode(ray.origin, KARST_ENERGY(1))};
    const karst_op *op = &ops[random_next(random) % COUNT_OF(ops)];
    bytes[0] = random_next(random) & 1;
    if (bytes[0] == 0) {
        return (size_t)(karst_put_op(bytes + 1, op) - bytes);
    }
    karst_world *world = make_world(&karst_solid_generator, box_grow(box, 24));
    must_apply(world, *op);
    karst_run run = {0};
    karst_reader record;
    assert_ok(karst_archive_read(world->archive, TAPE_RECORDS, 1, &run, &record));
    size_t size = MIN(record.left, MOST_INPUT_BYTES - 1);
    memcpy(bytes + 1, record.next, size);
    ARRAY_RELEASE(&world->heap, &run.bytes);
    karst_world_destroy(world);
    return 1 + size;
}

// What was read is written again, and must then read the same.
static karst_result read_from_wire(karst_reader reader, karst_op *op) {
    karst_take_op(&reader, op);
    if (!reader_is_done(&reader)) {
        return FAIL(KARST_ERROR_FORMAT, "the op is malformed");
    }
    uint8_t first[OP_MAX_BYTES], second[OP_MAX_BYTES];
    karst_reader again = reader_of(first, (size_t)(karst_put_op(first, op) - first));
    size_t size = again.left;
    karst_op same;
    karst_take_op(&again, &same);
    assert_true(reader_is_done(&again));
    assert_int_equal(karst_put_op(second, &same) - second, size);
    assert_memory_equal(first, second, size);
    return KARST_OK;
}

static bool is_small(const karst_op *op) {
    if (op->shape == KARST_SHAPE_TOOL) {
        return op->radius + op->depth < KARST_VOXELS(32);
    }
    return op_can_travel(op) && box_volume(box_grow(karst_op_bounds(op), 8)) < 1 << 19;
}

karst_result read_input(const uint8_t *bytes, size_t size, const karst_allocator *allocator) {
    karst_reader reader = reader_of(bytes, size);
    karst_entry entry = {.kind = KARST_RECORD_SHAPE};
    bool is_record = take_byte(&reader) & 1;
    TRY(is_record ? karst_record_decode(reader, &ids, &entry) : read_from_wire(reader, &entry.op));
    if (entry.kind == KARST_RECORD_SHAPE && !is_small(&entry.op)) {
        return KARST_OK;
    }
    karst_world *world =
        make_world_of(&karst_solid_generator, around_zero(0), allocator, !is_record);
    entry.op.load_first = true;
    karst_result result = is_record ? karst_world_follow(world, &entry, &ids)
                                    : karst_world_apply(world, &entry.op, NULL);
    karst_world_destroy(world);
    return result;
}
