// The values in messages, to bytes and back.
#include "net/wire.h"

#include "base/options.h"
#include "base/text.h"

#include <math.h>

#define POINT_LIMIT ((int64_t)KARST_COORDINATE_LIMIT * KARST_FIXED_ONE)

const char *karst_verdict_text(karst_verdict verdict) {
    static const char *const texts[] = {
        [KARST_ACCEPTED] = "accepted",
        [KARST_REFUSED_RULES] = "against the game's rules",
        [KARST_REFUSED_REACH] = "out of reach",
        [KARST_REFUSED_SIZE] = "too large",
        [KARST_REFUSED_RATE] = "too soon after other requests",
        [KARST_REFUSED_PROTECTED] = "in a protected region",
        [KARST_REFUSED_INVALID] = "not possible in this world",
        [KARST_REFUSED_FAILED] = "failed at the server",
        [KARST_VERDICT_LOST] = "lost with the connection",
    };
    return (size_t)verdict < COUNT_OF(texts) ? texts[verdict] : "unknown";
}

// Places ------------------------------------------------------------------------------------------

uint8_t *karst_put_point(uint8_t *out, karst_point point) {
    return put_signed(put_signed(put_signed(out, point.x), point.y), point.z);
}

static karst_point take_triple(karst_reader *reader, int64_t most) {
    karst_point point;
    point.x = take_signed(reader, most);
    point.y = take_signed(reader, most);
    point.z = take_signed(reader, most);
    return point;
}

karst_point karst_take_point(karst_reader *reader) {
    return take_triple(reader, POINT_LIMIT);
}

uint8_t *karst_put_place(uint8_t *out, karst_int3 place) {
    return karst_put_point(out, (karst_point){place.x, place.y, place.z});
}

// Each coordinate is in [-limit, limit).
static karst_int3 take_place(karst_reader *reader, int64_t limit) {
    karst_point at = take_triple(reader, limit);
    if (!reader_expect(reader, MAX(at.x, MAX(at.y, at.z)) < limit)) {
        return int3_splat(0);
    }
    return (karst_int3){(int32_t)at.x, (int32_t)at.y, (int32_t)at.z};
}

karst_chunk_key karst_take_key(karst_reader *reader, int32_t level) {
    return chunk_key(take_place(reader, KARST_COORDINATE_LIMIT >> (CHUNK_SHIFT + level)), level);
}

// In 65,536ths of a turn.
static uint8_t *put_angle(uint8_t *out, float degrees) {
    uint16_t steps = (uint16_t)lround(fmod(degrees, 360) * 65536 / 360);
    return put_bytes(out, &steps, sizeof steps);
}

static float take_angle(karst_reader *reader) {
    int16_t steps;
    take_bytes(reader, &steps, sizeof steps);
    return (float)steps * (360.0F / 65536);
}

uint8_t *karst_put_pose(uint8_t *out, const karst_player *player) {
    return put_angle(put_angle(karst_put_point(out, player->position), player->yaw), player->pitch);
}

void karst_take_pose(karst_reader *reader, karst_player *player) {
    player->position = karst_take_point(reader);
    player->yaw = take_angle(reader);
    player->pitch = take_angle(reader);
}

// Text --------------------------------------------------------------------------------------------

bool karst_is_plain_text(const char *text) {
    return text[karst_printable_prefix(text, strlen(text))] == '\0';
}

void karst_take_plain_text(karst_reader *reader, char *text, size_t capacity) {
    take_text(reader, text, capacity);
    if (!reader_expect(reader, karst_is_plain_text(text))) {
        text[0] = '\0';
    }
}

void karst_copy_reason(char reason[REASON_SIZE], const char *text) {
    size_t size = karst_utf8_prefix(text, MIN(strlen(text), REASON_SIZE - 1));
    memmove(reason, text, size);
    reason[size] = '\0';
    for (size_t done = 0; (done += karst_printable_prefix(reason + done, size - done)) < size;) {
        reason[done] = ' ';
    }
}

// Ops ---------------------------------------------------------------------------------------------

// What an op has beside its shape.
enum { HAS_MATERIAL = 1, HAS_POWER = 2, HAS_BLEND = 4, HAS_STRENGTH = 8, HAS_PLANE = 16 };
enum { ALL_EXTRAS = 2 * HAS_PLANE - 1, MODE_SHIFT = 4 };

static uint8_t *put_extras(uint8_t *out, const karst_op *op) {
    bool is_mould = op_is_mould(op);
    uint32_t extras = (op_has_material(op) ? HAS_MATERIAL : 0) |
                      (op->power != KARST_FULL_POWER ? HAS_POWER : 0) |
                      (op->blend != 0 ? HAS_BLEND : 0) |
                      (is_mould && op->mode > KARST_REPLACE ? HAS_STRENGTH : 0) |
                      (op->mode == KARST_FLATTEN ? HAS_PLANE : 0);
    out = put_varint(out, extras);
    out = extras & HAS_MATERIAL ? put_varint(out, op->material) : out;
    out = extras & HAS_POWER ? put_varint(out, op->power) : out;
    out = extras & HAS_BLEND ? put_varint(out, (uint64_t)op->blend) : out;
    out = extras & HAS_STRENGTH ? put_varint(out, (uint64_t)op->strength) : out;
    return extras & HAS_PLANE
               ? karst_put_place(karst_put_point(out, op->plane_point), op->plane_normal)
               : out;
}

static void take_extras(karst_reader *reader, karst_op *op) {
    uint32_t extras = take_bounded(reader, ALL_EXTRAS);
    if (extras & HAS_MATERIAL) {
        op->material = (karst_material)take_bounded(reader, KARST_MAX_MATERIALS - 1);
    }
    op->power = extras & HAS_POWER ? take_bounded(reader, UINT32_MAX) : op->power;
    op->blend = extras & HAS_BLEND ? take_bounded(reader, UINT32_MAX) : op->blend;
    op->strength = extras & HAS_STRENGTH ? take_bounded(reader, UINT32_MAX) : op->strength;
    if (extras & HAS_PLANE) {
        op->plane_point = karst_take_point(reader);
        op->plane_normal = take_place(reader, -(int64_t)INT32_MIN);
    }
    reader_expect(reader, op_has_material(op) || !(extras & HAS_MATERIAL));
}

uint8_t *karst_put_op(uint8_t *out, const karst_op *op) {
    out = put_extras(put_varint(out, (uint64_t)op->mode << MODE_SHIFT | op->shape), op);
    if (op->shape == KARST_SHAPE_TOOL) {
        out = karst_put_place(karst_put_point(out, op->ray.origin), op->ray.direction);
        out = put_varint(put_varint(out, (uint64_t)op->ray.reach), (uint64_t)op->depth);
    } else {
        out = karst_put_point(out, op->a);
    }
    if (op->shape == KARST_SHAPE_BOX || op->shape == KARST_SHAPE_CAPSULE) {
        karst_point span = {op->b.x - op->a.x, op->b.y - op->a.y, op->b.z - op->a.z};
        out = karst_put_point(out, span);
    }
    out = op->shape == KARST_SHAPE_BLAST ? put_varint(out, (uint64_t)op->energy) : out;
    return shape_is_round(op->shape) ? put_varint(out, (uint64_t)op->radius) : out;
}

void karst_take_op(karst_reader *reader, karst_op *op) {
    uint32_t kind = take_bounded(reader, UINT8_MAX);
    *op = karst_op_defaults();
    op->shape = (karst_shape)(kind & ((1 << MODE_SHIFT) - 1));
    op->mode = (karst_mode)(kind >> MODE_SHIFT);
    take_extras(reader, op);
    if (op->shape == KARST_SHAPE_TOOL) {
        op->ray.origin = karst_take_point(reader);
        op->ray.direction = take_place(reader, -(int64_t)INT32_MIN);
        op->ray.reach = take_bounded(reader, UINT32_MAX);
        op->depth = take_bounded(reader, UINT32_MAX);
    } else {
        op->a = karst_take_point(reader);
    }
    if (op->shape == KARST_SHAPE_BOX || op->shape == KARST_SHAPE_CAPSULE) {
        karst_point span = karst_take_point(reader);
        op->b = (karst_point){op->a.x + span.x, op->a.y + span.y, op->a.z + span.z};
    }
    op->energy = op->shape == KARST_SHAPE_BLAST ? take_bounded(reader, UINT32_MAX) : 0;
    op->radius = shape_is_round(op->shape) ? take_bounded(reader, UINT32_MAX) : 0;
    reader_expect(reader, op_can_travel(op) && karst_op_check_values(op) == KARST_OK);
}

// Transports and the game's messages --------------------------------------------------------------

karst_result karst_transport_read(const karst_transport *theirs, karst_transport *transport) {
    *transport = (karst_transport){.size = sizeof *transport};
    TRY(karst_options_read(transport, sizeof *transport, theirs, "karst_transport"));
    REQUIRE(transport->receive);
    REQUIRE(transport->send);
    return KARST_OK;
}

void karst_transport_destroy(karst_transport *transport) {
    karst_transport whole;
    if (transport && karst_transport_read(transport, &whole) == KARST_OK && whole.destroy) {
        whole.destroy(whole.user);
    }
}

karst_result karst_message_check(const void *bytes, size_t size, bool is_reliable) {
    int limit = is_reliable ? KARST_MAX_MESSAGE_BYTES : KARST_MAX_UNRELIABLE_BYTES;
    if (size > (size_t)limit) {
        return FAIL(KARST_ERROR_LIMIT, "%s message of %zu bytes is past the limit of %d",
                    is_reliable ? "a" : "an unreliable", size, limit);
    }
    if (size != 0) {
        REQUIRE(bytes);
    }
    return KARST_OK;
}

size_t karst_send_loose_message(const karst_transport *transport, uint32_t peer, uint8_t tag,
                                const void *bytes, size_t size) {
    uint8_t packet[KARST_MAX_UNRELIABLE_PACKET_BYTES] = {PACKET_LOOSE, tag};
    size_t length = (size_t)(put_string(packet + 2, bytes, size) - packet);
    transport->send(transport->user, peer, packet, length, false);
    return length;
}
