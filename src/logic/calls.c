// A guest's inputs, and what it puts out: ops, messages, lines and state.
#include "logic/host.h"

#include "base/hash.h"
#include "edit/blast.h"
#include "edit/op.h"

bool karst_host_next_input(karst_host *host, karst_guest_input *input, void *bytes,
                           uint32_t capacity) {
    bool is_outcome = host->outcomes.taken < host->outcomes.bytes.count;
    karst_mailbox *box = is_outcome ? &host->outcomes : &host->inbox;
    karst_letter *letter = mailbox_at(box, box->taken);
    host->cause = NULL;
    host->is_rationed |= letter && host->work > host->fuel / 2;
    if (!host_pay(host, PRICE_CALL) || !letter || host->is_rationed) {
        return false;
    }
    uint32_t copied = MIN(letter->input.byte_count, capacity);
    if (!host_pay(host, (sizeof *input + copied) * PRICE_BYTE)) {
        return false;
    }
    memcpy(input, &letter->input, sizeof *input);
    if (copied != 0) {
        memcpy(bytes, letter + 1, copied);
    }
    host->cause = letter;
    box->taken += letter_size(letter->input.byte_count);
    return true;
}

// Ops ---------------------------------------------------------------------------------------------

static karst_result read_op(karst_host *host, const karst_guest_op *asked, karst_op *op) {
    if (!shape_can_cross(asked->shape) ||
        asked->material >= karst_world_material_count(host->world)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the op has a shape or a material that cannot be");
    }
    for (size_t i = 0; i < COUNT_OF(asked->reserved); i++) {
        if (asked->reserved[i] != 0) {
            return FAIL(KARST_ERROR_UNSUPPORTED, "the op has an option from a later release");
        }
    }
    karst_op whole = karst_op_defaults();
    whole.shape = (karst_shape)asked->shape;
    whole.mode = (karst_mode)asked->mode;
    whole.material = (karst_material)asked->material;
    whole.load_first = true;
    whole.power = asked->power != 0 || asked->is_literal ? asked->power : whole.power;
    whole.a = asked->a;
    whole.b = asked->b;
    whole.radius = asked->radius;
    whole.ray = asked->ray;
    whole.depth = asked->depth;
    whole.energy = asked->energy;
    whole.blend = asked->blend;
    whole.strength = asked->strength != 0 || asked->is_literal ? asked->strength : whole.strength;
    whole.plane_point = asked->plane_point;
    if (!int3_equal(asked->plane_normal, int3_splat(0))) {
        whole.plane_normal = asked->plane_normal;
    }
    return karst_op_read(&whole, op);
}

// A blast may run anywhere within its reach, but through no more than a ball of half that radius.
static karst_result pay_for_op(karst_host *host, const karst_op *op) {
    uint32_t price = op_is_mould(op) ? PRICE_MOULD_BRICK : PRICE_OP_BRICK;
    if (op->shape == KARST_SHAPE_BLAST) {
        uint64_t across = (uint64_t)karst_blast_reach(op->energy) / KARST_BRICK_SIZE + 1;
        TRY(host_charge(host, across * across * across, PRICE_BLAST_BRICK));
        price = PRICE_REACH_BRICK;
    }
    karst_op footprint = karst_op_footprint(op, host->world->store.is_smooth);
    return karst_host_cover(host, karst_op_bounds(&footprint), price);
}

static karst_result queue_op(karst_host *host, const karst_guest_op *asked) {
    TRY(host_charge(host, sizeof *asked, PRICE_OP_BYTE));
    karst_queued_op queued = {.tag = asked->tag};
    karst_op *op = &queued.op;
    TRY(read_op(host, asked, op));
    if (op->shape == KARST_SHAPE_TOOL) {
        karst_hit hit;
        TRY(karst_host_follow_ray(host, karst_world_aim, op->ray, &hit));
        TRY(hit.outcome == KARST_RAY_HIT ? karst_op_resolve(op, &hit)
                                         : FAIL(KARST_ERROR_NOT_FOUND, "the tool hits nothing"));
    }
    TRY(karst_op_check_meets(&host->world->store, karst_op_bounds(op)));
    TRY(pay_for_op(host, op));
    TRY(ARRAY_RESERVE(host->heap, &host->ops, host->ops.count + 1));
    if (host->cause) {
        host->cause->has_effect = true;
        queued.cause = host->cause->id;
        queued.player = host->cause->input.player;
    }
    host->ops.items[host->ops.count++] = queued;
    return KARST_OK;
}

karst_result karst_host_apply(karst_host *host, const karst_guest_op *op) {
    return host_answer(host, queue_op(host, op));
}

// Words -------------------------------------------------------------------------------------------

static bool is_within(karst_host *host, uint32_t size, uint32_t limit, const char *what) {
    return host_accepts(host, size <= limit ? KARST_OK
                                            : FAIL(KARST_ERROR_LIMIT,
                                                   "its %s of %u bytes is past the limit of %u",
                                                   what, size, limit));
}

void karst_host_send(karst_host *host, uint32_t player, const void *bytes, uint32_t size,
                     bool is_reliable) {
    size_t copies = player == KARST_GUEST_EVERYONE ? MAX(host->players, 1) : 1;
    uint32_t limit = is_reliable ? KARST_GUEST_MAX_MESSAGE : KARST_GUEST_MAX_UNRELIABLE;
    if (is_within(host, size, limit, "message") &&
        host_charge(host, copies, PRICE_MESSAGE + size * PRICE_MESSAGE_BYTE) == KARST_OK) {
        karst_logic_event event = {.kind = KARST_LOGIC_MESSAGE,
                                   .player = player,
                                   .is_reliable = is_reliable,
                                   .text = bytes,
                                   .byte_count = size};
        host_accepts(host, karst_outbox_add(host->heap, &host->outbox, event));
    }
}

void karst_host_log(karst_host *host, const char *text, uint32_t size) {
    enum { FRAME = 16 }; // What a line counts for beside its bytes, so that empty ones run out too.
    static const char warning[] = "(it logs too much, so lines are being dropped)";
    karst_logic_event line = {
        .kind = KARST_LOGIC_LOG, .text = text, .byte_count = MIN(size, KARST_GUEST_MAX_LINE)};
    if (host_charge(host, line.byte_count + FRAME, PRICE_LOG_BYTE) != KARST_OK) {
        return;
    }
    if (line.byte_count + FRAME <= host->log_allowance) {
        host->log_allowance -= line.byte_count + FRAME;
    } else if (!host->drops_lines) {
        host->drops_lines = true;
        line.text = warning;
        line.byte_count = sizeof warning - 1;
    } else {
        return;
    }
    host_accepts(host, karst_outbox_add(host->heap, &host->outbox, line));
}

void karst_host_fail(karst_host *host, const char *text, uint32_t size) {
    karst_set_error("%.*s", (int)MIN(size, KARST_GUEST_MAX_LINE), size != 0 ? text : "");
    karst_host_trap(host);
}

// Chance and memory -------------------------------------------------------------------------------

// A counter through a folded product, as in Wang Yi's wyrand.
uint64_t karst_host_random(karst_host *host) {
    host_pay(host, PRICE_CALL);
    host->random += HASH_STEP;
    return hash_pair(host->random, host->random, 0);
}

void karst_host_save(karst_host *host, const void *bytes, uint32_t size) {
    if (is_within(host, size, KARST_GUEST_MAX_STATE, "state") &&
        host_pay(host, PRICE_CALL + (uint64_t)size * PRICE_BYTE)) {
        host->next_state.count = 0;
        host->has_next_state =
            host_accepts(host, bytes_append(host->heap, &host->next_state, bytes, size));
    }
}

uint32_t karst_host_load(karst_host *host, void *bytes, uint32_t capacity) {
    size_t copied = MIN(host->state.count, capacity);
    if (host_pay(host, PRICE_CALL + copied * PRICE_BYTE) && copied != 0) {
        memcpy(bytes, host->state.items, copied);
    }
    return (uint32_t)host->state.count;
}
