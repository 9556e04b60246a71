// What crosses the wire, as docs/protocol.md describes. All that is read is untrusted.
#ifndef KARST_NET_WIRE_H
#define KARST_NET_WIRE_H

#include "base/box.h"
#include "base/bytes.h"
#include "edit/op.h"

#include <karst/net.h>

// A packet's first byte. Messages follow, and the reliable ones of a tick or an update are a batch.
enum {
    PACKET_LAST,   // The end of a batch.
    PACKET_PACKED, // The end of one that is a zstd frame.
    PACKET_MORE,
    PACKET_LOOSE, // Unreliable.
};

// A message's first byte. The first of each list, and the start of a hello up to its version, stay
// the same in every version, so that any two can part with a clear word.
enum { SAY_HELLO, SAY_GOODBYE, SAY_POSE, SAY_REQUEST, SAY_FETCH, SAY_MESSAGE };

enum {
    TELL_GOODBYE,
    TELL_PARAMETERS,
    TELL_WELCOME,
    TELL_MATERIAL,
    TELL_VIEW,
    TELL_ZONE,
    TELL_CHUNK,
    TELL_STALE,
    TELL_SHAPE,
    TELL_PATCH,
    TELL_VERDICT,
    TELL_ARRIVAL,
    TELL_DEPARTURE,
    TELL_MESSAGE, // This and those after it may be loose.
    TELL_CLOCK,
    TELL_POSE,
};

#define PROTOCOL_MAGIC "karst"

enum {
    POINT_MAX_BYTES = 3 * VARINT_MAX_BYTES,
    POSE_MAX_BYTES = POINT_MAX_BYTES + 4,
    OP_MAX_BYTES = 24 * VARINT_MAX_BYTES,
    HEAD_MAX_BYTES = 320, // Of any message, without its strings and lists.
    BATCH_MAX_BYTES = 32 << 20,
    REASON_SIZE = 256, // With the final zero.
    MAX_TICK_RATE = 1000,
};

// Zones -------------------------------------------------------------------------------------------
//
// Clients follow the world in zones of 4³ chunks, so that one word has a bit for each chunk.

enum { ZONE_SHIFT = 2, ZONE_CHUNKS = 64 };

static inline karst_chunk_key zone_key(karst_int3 zone) {
    return chunk_key(zone, ZONE_SHIFT);
}

static inline karst_chunk_key zone_over(karst_chunk_key chunk) {
    return zone_key(int3_shift_down(chunk_key_place(chunk), ZONE_SHIFT));
}

static inline uint32_t index_in_zone(karst_chunk_key chunk) {
    return (uint32_t)((chunk.x & 3) | (chunk.y & 3) << 2 | (chunk.z & 3) << 4);
}

static inline uint64_t bit_in_zone(karst_chunk_key chunk) {
    return (uint64_t)1 << index_in_zone(chunk);
}

static inline karst_chunk_key chunk_in_zone(karst_chunk_key zone, uint32_t index) {
    karst_int3 local = {(int32_t)index & 3, (int32_t)index >> 2 & 3, (int32_t)index >> 4};
    return chunk_key(int3_add(int3_scale(chunk_key_place(zone), 1 << ZONE_SHIFT), local), 0);
}

static inline karst_int3 chunk_of_point(karst_point point) {
    const int shift = KARST_FIXED_BITS + CHUNK_SHIFT;
    return (karst_int3){(int32_t)(point.x >> shift), (int32_t)(point.y >> shift),
                        (int32_t)(point.z >> shift)};
}

// The zones that hold the chunks of a world's `bounds` within a radius of a point.
static inline karst_box zones_around(karst_point point, uint32_t radius, karst_box bounds) {
    karst_box chunks = box_grow(box_cube(chunk_of_point(point), 1), (int32_t)radius);
    return box_coarsen(box_intersection(chunks, box_coarsen(bounds, CHUNK_SHIFT)), ZONE_SHIFT);
}

static inline bool view_covers(karst_box view, karst_box zones) {
    return box_is_empty(zones) || box_covers(view, zones);
}

// Values ------------------------------------------------------------------------------------------

static inline uint8_t *put_word(uint8_t *out, uint64_t word) {
    return put_bytes(out, &word, sizeof word);
}

static inline uint64_t take_word(karst_reader *reader) {
    uint64_t word;
    take_bytes(reader, &word, sizeof word);
    return word;
}

uint8_t *karst_put_point(uint8_t *out, karst_point point);

// A point within the coordinate limits.
karst_point karst_take_point(karst_reader *reader);

uint8_t *karst_put_place(uint8_t *out, karst_int3 place);

// A key of that level, within the coordinate limits.
karst_chunk_key karst_take_key(karst_reader *reader, int32_t level);

// The position and the angles of a player.
uint8_t *karst_put_pose(uint8_t *out, const karst_player *player);
void karst_take_pose(karst_reader *reader, karst_player *player);

// Whether text is UTF-8 without control characters.
bool karst_is_plain_text(const char *text);

// Plain text, into `capacity` bytes with the final zero.
void karst_take_plain_text(karst_reader *reader, char *text, size_t capacity);

// Copies as much of any text as is UTF-8 and fits, with spaces for its control characters.
void karst_copy_reason(char reason[REASON_SIZE], const char *text);

static inline bool op_can_travel(const karst_op *op) {
    return op->shape != KARST_SHAPE_FIELD && op->shape != KARST_SHAPE_PREFAB;
}

// Whether a client can work an op out from each chunk alone. All others reach it as patches.
static inline bool op_travels_as_shape(const karst_op *op) {
    return op->shape <= KARST_SHAPE_CAPSULE && op->mode <= KARST_REPLACE && !op_is_patch(op);
}

// A checked op that can travel. One that is read is checked, but for its material.
uint8_t *karst_put_op(uint8_t *out, const karst_op *op);
void karst_take_op(karst_reader *reader, karst_op *op);

// Reads a caller's transport into a whole one, and checks it.
karst_result karst_transport_read(const karst_transport *theirs, karst_transport *transport);

karst_result karst_message_check(const void *bytes, size_t size, bool is_reliable);

// Sends a game's checked message by itself, unreliably, and gives the packet's length.
size_t karst_send_loose_message(const karst_transport *transport, uint32_t peer, uint8_t tag,
                                const void *bytes, size_t size);

#endif
