// Requests and their verdicts, and the slips on which a tick's inputs and their effects are kept.
#include "net/server.h"

#include "edit/blast.h"

#include <inttypes.h>

// Slips -------------------------------------------------------------------------------------------

karst_slip *karst_slip_add(karst_server *server, karst_server_input_kind kind,
                           const karst_peer *peer, const void *bytes, size_t size) {
    if (ARRAY_RESERVE(server->heap, &server->slips, server->slips.count + 1) != KARST_OK ||
        ARRAY_RESERVE(server->heap, &server->inputs, server->inputs.count + 1) != KARST_OK) {
        return NULL;
    }
    karst_slip *slip = karst_allocate_zeroed(server->heap, sizeof *slip + size + 1);
    if (!slip) {
        return NULL;
    }
    put_bytes(slip->bytes, bytes, size);
    slip->input = (karst_server_input){.size = sizeof slip->input,
                                       .kind = kind,
                                       .number = ++server->last_number,
                                       .tick = server->stats.tick,
                                       .bytes = slip->bytes,
                                       .byte_count = size};
    server->slips.items[server->slips.count++] = slip;
    if (peer) {
        slip->input.player = peer->player.id;
        slip->input.identity = peer->player.identity;
        slip->input.position = peer->player.position;
        server->inputs.items[server->inputs.count++] = slip;
    }
    return slip;
}

karst_result karst_server_record(karst_server *server) {
    if (!server->desc.records_inputs) {
        return KARST_OK;
    }
    for (; server->recorded_slips < server->slips.count; server->recorded_slips++) {
        TRY(karst_input_book_add(&server->book,
                                 &server->slips.items[server->recorded_slips]->input));
    }
    return karst_input_book_save(&server->book);
}

void karst_server_clear_slips(karst_server *server) {
    for (size_t i = 0; i < server->slips.count; i++) {
        karst_slip *slip = server->slips.items[i];
        ARRAY_RELEASE(server->heap, &slip->yields);
        karst_release(server->heap, slip, sizeof *slip + slip->input.byte_count + 1);
    }
    server->slips.count = server->inputs.count = server->recorded_slips = 0;
}

const karst_server_input *karst_server_input_at(const karst_server *server, size_t index) {
    return index < server->inputs.count ? &server->inputs.items[index]->input : NULL;
}

// Without the memory for them, the verdict goes without.
static void note_yields(karst_server *server, karst_slip *slip, const karst_report *report) {
    size_t count;
    const karst_material *materials = karst_report_materials(report, &count);
    uint8_t *out;
    slip->yields.count = 0;
    if (bytes_extend(server->heap, &slip->yields, count * 3 * VARINT_MAX_BYTES, &out) != KARST_OK) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t removed = karst_report_removed(report, materials[i]);
        uint64_t added = karst_report_added(report, materials[i]);
        if (removed != 0 || added != 0) {
            out = put_varint(put_varint(put_varint(out, materials[i]), removed), added);
        }
    }
    bytes_settle(&slip->yields, out);
}

// The server's own limits -------------------------------------------------------------------------

static bool is_within(karst_point from, karst_point to, karst_fixed reach) {
    const karst_fixed steps[3] = {to.x - from.x, to.y - from.y, to.z - from.z};
    karst_fixed squared = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        if (steps[axis] > reach || steps[axis] < -reach) {
            return false;
        }
        squared += steps[axis] * steps[axis];
    }
    return squared <= reach * reach;
}

static karst_verdict verdict_of(karst_result result) {
    if (result == KARST_ERROR_ARGUMENT || result == KARST_ERROR_LIMIT) {
        return KARST_REFUSED_INVALID;
    }
    return result == KARST_OK ? KARST_ACCEPTED : KARST_REFUSED_FAILED;
}

static karst_result cast_loading(karst_world *world, const karst_ray *ray, karst_hit *hit) {
    karst_claims claims = {0};
    karst_result result = karst_world_cast_loading(world, &claims, karst_world_aim, ray, hit);
    karst_world_unclaim(world, &claims);
    return result;
}

// Turns a tool into the capsule that it digs, unless it misses.
static karst_verdict aim(karst_server *server, karst_point player, karst_op *op) {
    karst_fixed reach = server->desc.reach;
    if (!is_within(player, op->ray.origin, reach)) {
        return KARST_REFUSED_REACH;
    }
    karst_ray ray = op->ray;
    ray.reach = MIN(ray.reach, 2 * reach); // Past that, nothing is within reach.
    karst_hit hit;
    karst_verdict verdict = verdict_of(cast_loading(server->world, &ray, &hit));
    if (verdict != KARST_ACCEPTED) {
        return verdict;
    }
    if (hit.outcome == KARST_RAY_MISSED) {
        return ray.reach == op->ray.reach ? KARST_ACCEPTED : KARST_REFUSED_REACH;
    }
    karst_op capsule = *op;
    verdict = verdict_of(karst_op_resolve(&capsule, &hit));
    *op = verdict == KARST_ACCEPTED ? capsule : *op;
    return verdict;
}

// A blast counts as the ball of air that its energy pays for. In a tunnel it runs further, but
// never through more voxels.
static bool is_too_large(const karst_server *server, const karst_op *op) {
    int32_t most = (int32_t)server->desc.max_op_size;
    if (op->shape == KARST_SHAPE_BLAST) {
        return karst_blast_reach(op->energy) > most;
    }
    karst_box bounds = karst_op_bounds(op);
    karst_int3 span = int3_subtract(bounds.max, bounds.min);
    // A round shape holds the centres on its skin, so one of the largest size may span one more.
    return MAX(span.x, MAX(span.y, span.z)) > most + shape_is_round(op->shape);
}

static bool is_protected(const karst_server *server, karst_box box) {
    for (size_t i = 0; i < server->protected_boxes.count; i++) {
        if (!box_is_empty(box_intersection(box, server->protected_boxes.items[i]))) {
            return true;
        }
    }
    return false;
}

// A crater is mostly far smaller than the reach, so a blast is tried out. That says nothing of one
// that is deferred, as other ops may open a way for it first.
static karst_verdict check_protection(karst_server *server, const karst_op *op) {
    if (!is_protected(server, box_grow(karst_op_bounds(op), karst_op_halo(op, false)))) {
        return KARST_ACCEPTED;
    }
    if (op->shape != KARST_SHAPE_BLAST || server->rules.defers_requests) {
        return KARST_REFUSED_PROTECTED;
    }
    karst_op trial = *op;
    trial.load_first = true;
    karst_verdict verdict = verdict_of(karst_world_dry_run(server->world, &trial, server->report));
    return verdict == KARST_ACCEPTED && is_protected(server, karst_report_bounds(server->report))
               ? KARST_REFUSED_PROTECTED
               : verdict;
}

static karst_verdict check_limits(karst_server *server, karst_peer *peer, karst_slip *slip) {
    karst_op *op = &slip->op;
    karst_point player = slip->input.position;
    if (!spend(server, &peer->requests, 1)) {
        return KARST_REFUSED_RATE;
    }
    if (op->material >= karst_world_material_count(server->world)) {
        return KARST_REFUSED_INVALID;
    }
    bool has_two_ends = op->shape == KARST_SHAPE_BOX || op->shape == KARST_SHAPE_CAPSULE;
    karst_verdict verdict =
        op->shape == KARST_SHAPE_TOOL ? aim(server, player, op) : KARST_ACCEPTED;
    if (verdict != KARST_ACCEPTED || op->shape == KARST_SHAPE_TOOL) {
        return verdict;
    }
    if (!is_within(player, op->a, server->desc.reach) ||
        (has_two_ends && !is_within(player, op->b, server->desc.reach))) {
        return KARST_REFUSED_REACH;
    }
    return is_too_large(server, op) ? KARST_REFUSED_SIZE : check_protection(server, op);
}

// Verdicts ----------------------------------------------------------------------------------------

// The record has the op that was applied, unless that is one which only the log can hold.
static void keep_op(karst_slip *slip, const karst_op *theirs) {
    karst_op op;
    if (karst_op_read(theirs, &op) == KARST_OK && op_can_travel(&op)) {
        slip->op = op;
        slip->input.op = &slip->op;
    }
}

void karst_server_judge(karst_server *server, karst_peer *peer, karst_slip *slip) {
    const karst_rules *rules = &server->rules;
    karst_server_input *input = &slip->input;
    input->verdict = check_limits(server, peer, slip);
    if (input->verdict != KARST_ACCEPTED || slip->op.shape == KARST_SHAPE_TOOL) {
        return; // A tool that has missed is done with.
    }
    karst_op op = slip->op;
    op.load_first = true;
    if (rules->allows && !rules->allows(rules->user, server, input, &op)) {
        input->verdict = KARST_REFUSED_RULES;
        return;
    }
    keep_op(slip, &op);
    slip->is_open = server->rules.defers_requests;
    if (slip->is_open) {
        return;
    }
    input->verdict = verdict_of(karst_world_apply(server->world, &op, server->report));
    if (input->verdict == KARST_ACCEPTED) {
        input->sequence = karst_report_sequence(server->report);
        note_yields(server, slip, server->report);
        if (rules->applied) {
            rules->applied(rules->user, server, input, server->report);
        }
    }
}

void karst_server_give_verdicts(karst_server *server) {
    for (size_t i = 0; i < server->inputs.count; i++) {
        karst_slip *slip = server->inputs.items[i];
        karst_server_input *input = &slip->input;
        if (input->kind != KARST_INPUT_REQUEST) {
            continue;
        }
        input->verdict = slip->is_open ? KARST_REFUSED_RULES : input->verdict;
        slip->is_open = false;
        server->stats.accepted += input->verdict == KARST_ACCEPTED;
        server->stats.refused += input->verdict != KARST_ACCEPTED;
        uint8_t *out = slip->peer
                           ? karst_peer_begin(server, slip->peer, TELL_VERDICT, slip->yields.count)
                           : NULL;
        if (out) {
            out = put_varint(put_varint(out, slip->request), input->verdict);
            out = put_varint(out, input->sequence);
            bytes_settle(&slip->peer->batch,
                         put_string(out, slip->yields.items, slip->yields.count));
        }
    }
}

// The game's own ops ------------------------------------------------------------------------------

// Slips have consecutive numbers.
static karst_slip *find_slip(const karst_server *server, uint64_t number) {
    uint64_t age = server->last_number - number;
    return age < server->slips.count ? server->slips.items[server->slips.count - 1 - age] : NULL;
}

static karst_result add_effect(karst_server *server, uint64_t cause, karst_slip **effect) {
    const karst_slip *source = find_slip(server, cause);
    *effect = karst_slip_add(server, KARST_INPUT_EFFECT, NULL, NULL, 0);
    if (!*effect) {
        return FAIL_MEMORY();
    }
    (*effect)->input.cause = cause;
    (*effect)->input.player = source ? source->input.player : 0;
    return KARST_OK;
}

static void answer(karst_server *server, karst_slip *slip, karst_verdict verdict, uint64_t sequence,
                   const karst_report *report) {
    slip->is_open = false;
    slip->input.verdict = verdict;
    slip->input.sequence = sequence;
    if (report && slip->peer) {
        note_yields(server, slip, report);
    }
}

static karst_result apply_for(karst_server *server, uint64_t cause, const karst_op *op,
                              karst_report *report) {
    karst_slip *slip = find_slip(server, cause);
    if (!slip || !slip->is_open) {
        TRY(add_effect(server, cause, &slip));
    }
    keep_op(slip, op);
    karst_result result = karst_world_apply(server->world, op, report);
    answer(server, slip, verdict_of(result), karst_report_sequence(report), report);
    return result;
}

karst_result karst_server_apply(karst_server *server, uint64_t cause, const karst_op *op,
                                karst_report *report) {
    REQUIRE(server);
    karst_report *own = NULL; // The rules may be reading the server's.
    TRY(report ? KARST_OK : karst_report_create(&server->heap->allocator, &own));
    karst_result result = apply_for(server, cause, op, report ? report : own);
    karst_report_destroy(own);
    return result;
}

karst_result karst_server_answer(karst_server *server, uint64_t input, karst_verdict verdict,
                                 uint64_t sequence, const karst_report *report) {
    REQUIRE(server);
    karst_slip *slip = server->is_ticking ? find_slip(server, input) : NULL;
    if (!slip) {
        return FAIL(KARST_ERROR_NOT_FOUND, "input %" PRIu64 " is not one of a tick that is running",
                    input);
    }
    if ((uint32_t)verdict > KARST_REFUSED_FAILED) {
        return FAIL(KARST_ERROR_ARGUMENT, "the verdict is not one that a server gives");
    }
    if (slip->input.sequence != 0) {
        TRY(add_effect(server, input, &slip));
    }
    answer(server, slip, verdict, sequence, report);
    return KARST_OK;
}
