// Records and images to bytes and back.
#include "edit/entry.h"

#include <inttypes.h>

// A record's first byte. New kinds of op take new tags, and the version stays.
enum { TAG_MASK = 0x1F, JOINS_STROKE = 0x20, VERSION_SHIFT = 6, RECORD_VERSION = 1 };

enum {
    TAG_SPHERE,
    TAG_BOX,
    TAG_CAPSULE,
    TAG_MATERIAL,
    TAG_WRITE,
    TAG_UNDO,
    TAG_REDO,
    TAG_REVERT,
    TAG_FIELD,
    TAG_PREFAB,
    TAG_SIMULATION,
    TAG_BLAST,
    TAG_COUNT,
};

// From a field or a prefab to its tag.
enum { LATER_SHAPES = TAG_FIELD - KARST_SHAPE_FIELD };

_Static_assert(KARST_SHAPE_CAPSULE - TAG_CAPSULE == 0, "the shapes are in the order of their tags");
_Static_assert(KARST_RECORD_REVERT - KARST_RECORD_MATERIAL == TAG_REVERT - TAG_MATERIAL,
               "the other kinds are in the order of their tags");

// The byte that starts a shape.
enum { MODE_MASK = 3, HAS_POWER = 4, LATER_MODE = 8, HAS_BLEND = 16, ALL_FLAGS = 31 };

enum { IMAGE_MISSING, IMAGE_BEFORE, IMAGE_BEFORE_AND_AFTER };

// The longest is a field that flattens, with 23 numbers and an asset.
enum { RECORD_HEAD_MAX_BYTES = 2 + 23 * VARINT_MAX_BYTES + sizeof(karst_asset_id) };

_Static_assert(RECORD_HEAD_MAX_BYTES >= 1 + 3 * VARINT_MAX_BYTES + CODED_MATERIAL_MAX_BYTES,
               "a material fits too");

// Far enough for any op, and near enough that sums cannot overflow.
#define FIXED_LIMIT ((int64_t)1 << 48)

uint64_t karst_stacks_advance(karst_stacks *stacks, const karst_entry *entry) {
    karst_stacks old = *stacks;
    if (entry->kind == KARST_RECORD_SIMULATION && !entry->joins_stroke) {
        return 0; // It changed no voxel.
    }
    switch (entry->kind) {
    case KARST_RECORD_MATERIAL:
        return 0;
    case KARST_RECORD_UNDO:
        *stacks = (karst_stacks){entry->uncovered, entry->sequence};
        return old.redo;
    case KARST_RECORD_REDO:
        *stacks = (karst_stacks){entry->sequence, entry->uncovered};
        return old.undo;
    default:
        *stacks = (karst_stacks){entry->sequence, 0};
        return old.undo;
    }
}

static uint8_t *put_offset(uint8_t *out, karst_point point, karst_point origin) {
    out = put_signed(out, point.x - origin.x);
    out = put_signed(out, point.y - origin.y);
    return put_signed(out, point.z - origin.z);
}

static karst_point take_offset(karst_reader *reader, karst_point origin) {
    origin.x += take_signed(reader, FIXED_LIMIT);
    origin.y += take_signed(reader, FIXED_LIMIT);
    origin.z += take_signed(reader, FIXED_LIMIT);
    return origin;
}

static const karst_point zero;

// All of an op but its shape.
static uint8_t *put_brush(uint8_t *out, const karst_op *op, const karst_id_map *map) {
    bool has_power = op->power != KARST_FULL_POWER;
    *out++ = (uint8_t)((op->mode & MODE_MASK) | (op->mode > KARST_REPLACE ? LATER_MODE : 0) |
                       (has_power ? HAS_POWER : 0) | (op->blend != 0 ? HAS_BLEND : 0));
    out = op_has_material(op) ? put_varint(out, map_id(map, op->material)) : out;
    out = has_power ? put_varint(out, op->power) : out;
    out = op->blend != 0 ? put_varint(out, (uint64_t)op->blend) : out;
    out = op->mode > KARST_REPLACE ? put_varint(out, (uint64_t)op->strength) : out;
    if (op->mode == KARST_FLATTEN) {
        karst_int3 normal = op->plane_normal;
        out = put_offset(out, op->plane_point, zero);
        out = put_offset(out, (karst_point){normal.x, normal.y, normal.z}, zero);
    }
    return out;
}

static int32_t take_int32(karst_reader *reader) {
    int64_t value = take_signed(reader, -(int64_t)INT32_MIN);
    return reader_expect(reader, value <= INT32_MAX) ? (int32_t)value : 0;
}

static karst_int3 take_any_int3(karst_reader *reader) {
    int32_t x = take_int32(reader), y = take_int32(reader);
    return (karst_int3){x, y, take_int32(reader)};
}

static void take_brush(karst_reader *reader, const karst_id_map *map, karst_op *op) {
    uint32_t flags = take_bounded(reader, ALL_FLAGS);
    op->mode = (karst_mode)((flags & MODE_MASK) + (flags & LATER_MODE ? KARST_SMOOTHEN : 0));
    if (op_has_material(op)) {
        op->material = map_id(map, (karst_material)take_bounded(reader, map->count - 1));
    }
    if (flags & HAS_POWER) {
        op->power = take_bounded(reader, KARST_FULL_POWER - 1);
    }
    if (flags & HAS_BLEND) {
        op->blend = take_bounded(reader, UINT32_MAX);
        reader_expect(reader, op->blend != 0);
    }
    if (op->mode > KARST_REPLACE) {
        op->strength = take_bounded(reader, UINT32_MAX);
    }
    if (op->mode == KARST_FLATTEN) {
        op->plane_point = take_offset(reader, zero);
        op->plane_normal = take_any_int3(reader);
    }
}

static uint8_t *put_shape(uint8_t *out, const karst_entry *entry, const karst_id_map *map) {
    const karst_op *op = &entry->op;
    out = put_offset(put_brush(out, op, map), op->a, zero);
    if (op->shape == KARST_SHAPE_BLAST) {
        return put_varint(out, (uint64_t)op->energy);
    }
    if (op->shape != KARST_SHAPE_SPHERE) {
        out = put_offset(out, op->b, op->a);
    }
    if (op->shape == KARST_SHAPE_PREFAB) {
        karst_int3 at = op->placement.at;
        out = put_offset(out, (karst_point){at.x, at.y, at.z}, zero);
        out = put_varint(out, (uint64_t)op->placement.rotation << 1 | op->placement.keeps_air);
        return put_bytes(out, &entry->asset, sizeof entry->asset);
    }
    if (op->shape == KARST_SHAPE_FIELD) {
        out = put_varint(put_offset(out, op->field_origin, op->a), (uint64_t)op->field_scale);
        return put_bytes(out, &entry->asset, sizeof entry->asset);
    }
    return op->shape == KARST_SHAPE_BOX ? out : put_varint(out, (uint64_t)op->radius);
}

static void take_shape(karst_reader *reader, karst_shape shape, const karst_id_map *map,
                       karst_entry *entry) {
    karst_op *op = &entry->op;
    *op = karst_op_defaults();
    op->shape = shape;
    take_brush(reader, map, op);
    op->a = take_offset(reader, zero);
    if (shape != KARST_SHAPE_SPHERE && shape != KARST_SHAPE_BLAST) {
        op->b = take_offset(reader, op->a);
    }
    if (shape == KARST_SHAPE_FIELD) {
        op->field_origin = take_offset(reader, op->a);
        op->field_scale = take_bounded(reader, UINT32_MAX);
        take_bytes(reader, &entry->asset, sizeof entry->asset);
    } else if (shape == KARST_SHAPE_PREFAB) {
        karst_int3 at = take_any_int3(reader);
        uint32_t manner = take_bounded(reader, 2 * KARST_ROTATIONS - 1);
        op->placement = (karst_placement){at, (karst_rotation)(manner >> 1), manner & 1};
        take_bytes(reader, &entry->asset, sizeof entry->asset);
    } else if (shape == KARST_SHAPE_BLAST) {
        op->energy = take_bounded(reader, UINT32_MAX);
    } else if (shape != KARST_SHAPE_BOX) {
        op->radius = take_bounded(reader, UINT32_MAX);
    }
    reader_expect(reader, karst_op_check_values(op) == KARST_OK);
    if (op_is_patch(op)) {
        entry->pieces = karst_take_patch(reader);
    }
}

// An earlier op, or 0 for none, is written as the distance back to it.
static uint64_t take_earlier(karst_reader *reader, uint64_t sequence) {
    uint64_t distance = take_varint(reader);
    return reader_expect(reader, distance != 0 && distance <= sequence) ? sequence - distance : 0;
}

static uint8_t *put_body(uint8_t *out, const karst_entry *entry, const karst_id_map *map) {
    switch (entry->kind) {
    case KARST_RECORD_SHAPE:
        return put_shape(out, entry, map);
    case KARST_RECORD_MATERIAL:
        return karst_put_material(put_varint(out, map_id(map, entry->material)), &entry->desc);
    case KARST_RECORD_SIMULATION:
        return put_string(out, entry->step.next, entry->step.left);
    case KARST_RECORD_WRITE:
        return out;
    case KARST_RECORD_REVERT:
        return put_varint(out, entry->sequence - entry->target);
    default:
        out = put_varint(out, entry->sequence - entry->target);
        return put_varint(out, entry->sequence - entry->uncovered);
    }
}

static void take_body(karst_reader *reader, uint32_t tag, const karst_id_map *map,
                      karst_entry *entry) {
    if (tag < TAG_MATERIAL || tag == TAG_FIELD || tag == TAG_PREFAB) {
        take_shape(reader, (karst_shape)(tag < TAG_FIELD ? tag : tag - LATER_SHAPES), map, entry);
        return;
    }
    if (tag == TAG_BLAST) {
        take_shape(reader, KARST_SHAPE_BLAST, map, entry);
        return;
    }
    if (tag == TAG_SIMULATION) {
        entry->kind = KARST_RECORD_SIMULATION;
        entry->step = take_string(reader);
        entry->pieces = karst_take_patch(reader);
        return;
    }
    entry->kind = (karst_record_kind)(tag - TAG_MATERIAL + KARST_RECORD_MATERIAL);
    if (tag == TAG_MATERIAL) {
        entry->material = map_id(map, (karst_material)take_bounded(reader, map->count - 1));
        karst_take_material(reader, &entry->desc);
        return;
    }
    if (tag != TAG_WRITE) {
        entry->target = take_earlier(reader, entry->sequence);
    }
    if (tag == TAG_UNDO || tag == TAG_REDO) {
        entry->uncovered = take_earlier(reader, entry->sequence);
    }
    entry->pieces = karst_take_patch(reader);
}

static uint32_t tag_of(const karst_entry *entry) {
    if (entry->kind == KARST_RECORD_SIMULATION) {
        return TAG_SIMULATION;
    }
    if (entry->kind != KARST_RECORD_SHAPE) {
        return entry->kind - KARST_RECORD_MATERIAL + TAG_MATERIAL;
    }
    if (entry->op.shape == KARST_SHAPE_BLAST) {
        return TAG_BLAST;
    }
    return entry->op.shape + (entry->op.shape < KARST_SHAPE_FIELD ? 0 : LATER_SHAPES);
}

karst_result karst_record_encode(karst_heap *heap, karst_bytes *record, const karst_entry *entry,
                                 const karst_swap *swaps, size_t count, const karst_id_map *map) {
    uint32_t tag = tag_of(entry);
    uint8_t *out;
    record->count = 0;
    TRY(bytes_extend(heap, record, RECORD_HEAD_MAX_BYTES + entry->step.left, &out));
    *out++ =
        (uint8_t)(RECORD_VERSION << VERSION_SHIFT | (entry->joins_stroke ? JOINS_STROKE : 0) | tag);
    out = put_varint(out, entry->tick);
    out = put_varint(out, entry->sequence);
    bytes_settle(record, put_body(out, entry, map));
    if (entry_has_patch(entry)) {
        TRY(karst_patch_append(heap, record, swaps, count, NULL, map));
    }
    if (record->count > ENTRY_MAX_BYTES) {
        return FAIL(KARST_ERROR_LIMIT, "the op needs %zu MiB in the log, and the limit is %d MiB",
                    record->count >> 20, ENTRY_MAX_BYTES >> 20);
    }
    return KARST_OK;
}

karst_result karst_record_decode(karst_reader record, const karst_id_map *map, karst_entry *entry) {
    uint32_t first = take_byte(&record);
    *entry = (karst_entry){.joins_stroke = first & JOINS_STROKE};
    if (!reader_expect(&record, first >> VERSION_SHIFT == RECORD_VERSION &&
                                    (first & TAG_MASK) < TAG_COUNT)) {
        return FAIL(KARST_ERROR_FORMAT, "a record in the log is of an unknown kind");
    }
    entry->tick = take_varint(&record);
    entry->sequence = take_varint(&record);
    take_body(&record, first & TAG_MASK, map, entry);
    if (!reader_is_done(&record)) {
        return FAIL(KARST_ERROR_FORMAT, "a record in the log is malformed");
    }
    return KARST_OK;
}

karst_result karst_image_encode(karst_bytes *image, const karst_image *head,
                                const karst_entry *entry, const karst_store *store,
                                const karst_swap *swaps, size_t count, const karst_id_map *map) {
    bool needs_after = entry_is_plain_shape(entry) && !head->follows_shape;
    uint8_t *out;
    image->count = 0;
    TRY(bytes_extend(store->heap, image, VARINT_MAX_BYTES + 1, &out));
    out = put_varint(out, entry->sequence - head->below);
    *out++ = needs_after ? IMAGE_BEFORE_AND_AFTER : IMAGE_BEFORE;
    bytes_settle(image, out);
    size_t head_bytes = image->count;
    TRY(karst_patch_append(store->heap, image, swaps, count, store, map));
    if (needs_after) {
        TRY(karst_patch_append(store->heap, image, swaps, count, NULL, map));
    }
    if (image->count > ENTRY_MAX_BYTES) {
        image->items[head_bytes - 1] = IMAGE_MISSING;
        image->count = head_bytes;
    }
    return KARST_OK;
}

// Whether two patches name the same bricks.
static bool are_parallel(karst_reader first, karst_reader second) {
    karst_piece a;
    karst_piece b;
    while (karst_take_piece(&first, &a)) {
        if (!karst_take_piece(&second, &b) || compare_chunk_keys(a.key, b.key) != 0 ||
            memcmp(&a.bricks, &b.bricks, sizeof a.bricks) != 0) {
            return false;
        }
    }
    return second.left == 0;
}

karst_result karst_image_decode(karst_reader bytes, const karst_entry *entry, karst_image *image) {
    bool is_shape = entry_is_plain_shape(entry);
    *image = (karst_image){.below = take_earlier(&bytes, entry->sequence)};
    uint32_t form = take_bounded(&bytes, is_shape ? IMAGE_BEFORE_AND_AFTER : IMAGE_BEFORE);
    image->is_missing = form == IMAGE_MISSING;
    image->follows_shape = is_shape && form == IMAGE_BEFORE;
    reader_expect(&bytes, !image->follows_shape || entry_asset_kind(entry) == ASSET_NONE);
    if (!image->is_missing) {
        image->before = karst_take_patch(&bytes);
        image->after = form == IMAGE_BEFORE ? entry->pieces : karst_take_patch(&bytes);
        reader_expect(&bytes, image->follows_shape || are_parallel(image->before, image->after));
    }
    if (!reader_is_done(&bytes)) {
        return FAIL(KARST_ERROR_FORMAT, "the undo image of op %" PRIu64 " is malformed",
                    entry->sequence);
    }
    return KARST_OK;
}
