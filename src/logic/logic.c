// A logic's life: its inputs, a tick that happens whole or not at all, and restarts.
#include "logic/logic.h"

#include "base/floats.h"
#include "base/hash.h"
#include "base/options.h"
#include "edit/op.h"
#include "save/group.h"

#include <karst/save.h>

#define STATE_BLOB "karst.logic.state"
#define OUTCOMES_BLOB "karst.logic.outcomes"

enum { LOG_TICKS = 64 }; // How many ticks' allowance can be saved up.

void karst_logic_init(karst_logic_desc *desc, size_t size) {
    const karst_logic_desc defaults = {
        .fuel = 20000000, .memory_bytes = 64 << 20, .log_bytes = 256};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static size_t native_state_bytes(const karst_logic *logic) {
    return logic->desc.guest ? MAX(logic->desc.guest->state_bytes, 1) : 0;
}

static karst_result read_blob(karst_logic *logic, const char *name, karst_bytes *bytes) {
    size_t size;
    TRY(karst_world_get_blob(logic->host.world, name, NULL, 0, &size));
    TRY(ARRAY_RESERVE(&logic->heap, bytes, size + 1));
    TRY(karst_world_get_blob(logic->host.world, name, bytes->items, size, &bytes->count));
    bytes->count = MIN(bytes->count, size);
    return KARST_OK;
}

static karst_result set_up(karst_logic *logic, karst_world *world) {
    karst_logic_desc *desc = &logic->desc;
    karst_host *host = &logic->host;
    desc->seed = hash_pair(desc->seed, world->source.seed, 0);
    host->heap = &logic->heap;
    host->world = world;
    host->fuel = desc->fuel;
    host->log_allowance = (uint64_t)desc->log_bytes * LOG_TICKS;
    karst_map_init(&host->chunks, host->heap, sizeof(karst_chunk *));
    TRY(karst_report_create(desc->allocator, &logic->report));
    TRY(read_blob(logic, STATE_BLOB, &host->state));
    TRY(read_blob(logic, OUTCOMES_BLOB, &logic->outcomes));
    TRY(karst_outcomes_decode(world, host->heap,
                              reader_of(logic->outcomes.items, logic->outcomes.count),
                              &host->outcomes));
    if (desc->guest) {
        logic->native_state = karst_allocate(host->heap, native_state_bytes(logic));
        return logic->native_state ? KARST_OK : FAIL_MEMORY();
    }
    host->module = &logic->module;
    return karst_module_open(host->module, host, desc);
}

static karst_result check_desc(const karst_logic_desc *desc) {
    if ((desc->guest != NULL) + (desc->path != NULL) + (desc->module != NULL) != 1) {
        return FAIL(KARST_ERROR_ARGUMENT, "a logic needs just one of `guest`, `path` and `module`");
    }
    if (desc->fuel == 0 || desc->fuel > KARST_MAX_FUEL) {
        return FAIL(KARST_ERROR_LIMIT, "a tick's fuel must be from 1 to 2^40");
    }
    if (desc->guest && desc->guest->interface_version != KARST_GUEST_INTERFACE) {
        return FAIL(KARST_ERROR_UNSUPPORTED,
                    "the guest was built for version %u of karst/guest.h, and this is version %d",
                    desc->guest->interface_version, KARST_GUEST_INTERFACE);
    }
    return KARST_OK;
}

karst_result karst_logic_create(karst_world *world, const karst_logic_desc *desc,
                                karst_logic **logic) {
    REQUIRE(logic);
    *logic = NULL;
    REQUIRE(world);
    karst_logic_desc whole = karst_logic_defaults();
    TRY(karst_options_read(&whole, sizeof whole, desc, "karst_logic_desc"));
    TRY(check_desc(&whole));
    void *owner;
    TRY(karst_heap_create_owner(whole.allocator, sizeof **logic, &owner));
    karst_logic *made = owner;
    made->desc = whole;
    karst_result result = set_up(made, world);
    if (result != KARST_OK) {
        karst_logic_destroy(made);
        return result;
    }
    *logic = made;
    return KARST_OK;
}

void karst_logic_destroy(karst_logic *logic) {
    if (!logic) {
        return;
    }
    karst_host *host = &logic->host;
    karst_heap *heap = &logic->heap;
    karst_module_close(&logic->module);
    karst_release(heap, logic->native_state, native_state_bytes(logic));
    karst_report_destroy(logic->report);
    karst_map_release(&host->chunks);
    ARRAY_RELEASE(heap, &host->outcomes.bytes);
    ARRAY_RELEASE(heap, &host->inbox.bytes);
    ARRAY_RELEASE(heap, &host->ops);
    ARRAY_RELEASE(heap, &host->outbox.notices);
    ARRAY_RELEASE(heap, &host->outbox.texts);
    ARRAY_RELEASE(heap, &host->state);
    ARRAY_RELEASE(heap, &host->next_state);
    ARRAY_RELEASE(heap, &host->counts);
    ARRAY_RELEASE(heap, &logic->roster.bytes);
    ARRAY_RELEASE(heap, &logic->outcomes);
    karst_heap_destroy_owner(logic, sizeof *logic);
}

// Inputs ------------------------------------------------------------------------------------------

// Member by member, so that no padding carries the game's memory into a module.
static void describe_op(const karst_op *op, karst_guest_op *out) {
    out->shape = op->shape;
    out->mode = op->mode;
    out->material = op->material;
    out->power = op->power;
    out->a = op->a;
    out->b = op->b;
    out->radius = op->radius;
    out->ray.origin = op->ray.origin;
    out->ray.direction = op->ray.direction;
    out->ray.reach = op->ray.reach;
    out->depth = op->depth;
    out->energy = op->energy;
    out->blend = op->blend;
    out->strength = op->strength;
    out->plane_point = op->plane_point;
    out->plane_normal = op->plane_normal;
}

static karst_result check_input(const karst_logic *logic, const karst_logic_input *input,
                                karst_op *op) {
    if ((uint32_t)input->kind >= KARST_GUEST_OUTCOME || input->player == KARST_GUEST_EVERYONE) {
        return FAIL(KARST_ERROR_ARGUMENT, "an input needs a player, and a kind that one can cause");
    }
    if (input->byte_count > KARST_GUEST_MAX_MESSAGE) {
        return FAIL(KARST_ERROR_LIMIT, "an input of %zu bytes is past the limit of %d",
                    input->byte_count, KARST_GUEST_MAX_MESSAGE);
    }
    if (input->byte_count != 0) {
        REQUIRE(input->bytes);
    }
    if (input->kind >= KARST_GUEST_MESSAGE &&
        logic->host.inbox.bytes.count + letter_size(input->byte_count) > KARST_MAX_WAITING_INPUTS) {
        return FAIL(KARST_ERROR_LIMIT, "too many inputs are waiting for the logic");
    }
    TRY(input->kind == KARST_GUEST_REQUEST ? karst_op_read(input->op, op) : KARST_OK);
    return shape_can_cross(op->shape)
               ? KARST_OK
               : FAIL(KARST_ERROR_UNSUPPORTED, "a guest cannot be asked for a field or a prefab");
}

karst_result karst_logic_push(karst_logic *logic, const karst_logic_input *input) {
    REQUIRE(logic);
    karst_logic_input whole = {0};
    karst_op op = {0};
    TRY(karst_options_read(&whole, sizeof whole, input, "karst_logic_input"));
    TRY(check_input(logic, &whole, &op));
    karst_letter *letter;
    TRY(karst_mailbox_add(&logic->heap, &logic->host.inbox, whole.kind, whole.byte_count, &letter));
    letter->id = whole.id;
    letter->input.player = whole.player;
    letter->input.identity = whole.kind == KARST_GUEST_JOINED ? whole.identity : 0;
    letter->input.position = whole.position;
    describe_op(&op, &letter->input.op);
    letter->input.op.is_literal = whole.kind == KARST_GUEST_REQUEST;
    put_bytes((uint8_t *)(letter + 1), whole.bytes, whole.byte_count);
    return KARST_OK;
}

// Counts the players, and makes room for all of them in the roster. A guest that is about to start
// has yet to hear of any.
static karst_result prepare_mail(karst_logic *logic) {
    karst_host *host = &logic->host;
    karst_bytes *roster = &logic->roster.bytes;
    karst_bytes *inbox = &host->inbox.bytes;
    if (!logic->is_started && roster->count != 0) {
        TRY(ARRAY_RESERVE(host->heap, inbox, inbox->count + roster->count));
        memmove(inbox->items + roster->count, inbox->items, inbox->count);
        memcpy(inbox->items, roster->items, roster->count);
        inbox->count += roster->count;
        roster->count = 0;
    }
    size_t room = 0;
    host->players = 0;
    const karst_mailbox *boxes[] = {&logic->roster, &host->inbox};
    for (size_t i = 0; i < COUNT_OF(boxes); i++) {
        const karst_letter *letter;
        FOR_EACH_LETTER (letter, boxes[i]) {
            bool is_join = letter->input.kind == KARST_GUEST_JOINED;
            host->players += is_join;
            room += is_join ? letter_size(letter->input.byte_count) : 0;
        }
    }
    return ARRAY_RESERVE(host->heap, roster, room + 1);
}

static void update_roster(karst_mailbox *roster, const karst_letter *news) {
    const karst_letter *known;
    FOR_EACH_LETTER (known, roster) {
        if (known->input.player == news->input.player) {
            karst_mailbox_cut(roster, (size_t)((const uint8_t *)known - roster->bytes.items),
                              letter_size(known->input.byte_count));
            break;
        }
    }
    if (news->input.kind == KARST_GUEST_JOINED) {
        uint8_t *end = roster->bytes.items + roster->bytes.count;
        bytes_settle(&roster->bytes, put_bytes(end, news, letter_size(news->input.byte_count)));
    }
}

// The end of a tick -------------------------------------------------------------------------------

static bool goes_well(karst_logic *logic, karst_result result) {
    if (logic->failure.result == KARST_OK && result != KARST_OK) {
        karst_failure_keep(&logic->failure, result);
    }
    return result == KARST_OK;
}

static void tell(karst_logic *logic, karst_logic_event event, const char *text) {
    event.text = text;
    event.byte_count = strlen(text);
    goes_well(logic, karst_outbox_add(&logic->heap, &logic->host.outbox, event));
}

static bool is_stopped(const karst_logic *logic) {
    return logic->traps > KARST_MAX_RESTARTS;
}

// Why a request has had no op, or NULL if it has had one.
static const char *refusal(const karst_logic *logic, const karst_letter *request, bool was_taken) {
    if (logic->host.has_trapped) {
        return is_stopped(logic) ? "the game's logic has stopped" : "the game's logic has trapped";
    }
    if (!was_taken && logic->host.is_rationed) {
        return "the game's logic is too busy";
    }
    return request->has_effect ? NULL : "the game's logic does not allow it";
}

// Leaves in the inbox only what the guest could not get to, and may have later.
static void clear_inbox(karst_logic *logic) {
    karst_host *host = &logic->host;
    karst_mailbox *inbox = &host->inbox;
    bool keeps_rest = (host->is_rationed || host->has_trapped) && !is_stopped(logic);
    size_t kept = 0;
    for (size_t at = 0, size; at < inbox->bytes.count; at += size) {
        const karst_letter *letter = mailbox_at(inbox, at);
        size = letter_size(letter->input.byte_count);
        if (letter->input.kind == KARST_GUEST_REQUEST) {
            const char *reason = refusal(logic, letter, at < inbox->taken);
            karst_logic_event event = {
                .kind = KARST_LOGIC_REFUSED, .player = letter->input.player, .cause = letter->id};
            if (reason) {
                tell(logic, event, reason);
            }
        } else if (keeps_rest && at >= inbox->taken) {
            memmove(inbox->bytes.items + kept, letter, size);
            kept += size;
        } else if (letter->input.kind != KARST_GUEST_MESSAGE && !is_stopped(logic)) {
            update_roster(&logic->roster, letter);
        }
    }
    inbox->bytes.count = kept;
    inbox->taken = 0;
}

static void add_outcome(karst_logic *logic, const karst_queued_op *queued, karst_result result) {
    size_t count = 0;
    const karst_material *materials =
        result == KARST_OK ? karst_report_materials(logic->report, &count) : NULL;
    karst_letter *letter;
    if (!goes_well(logic,
                   karst_mailbox_add(&logic->heap, &logic->host.outcomes, KARST_GUEST_OUTCOME,
                                     count * sizeof(karst_guest_yield), &letter))) {
        return;
    }
    letter->input.player = queued->player;
    letter->input.tag = queued->tag;
    letter->input.result = result;
    karst_guest_yield *yields = (void *)(letter + 1);
    for (size_t i = 0; i < count; i++) {
        yields[i] =
            (karst_guest_yield){karst_report_removed(logic->report, materials[i]),
                                karst_report_added(logic->report, materials[i]), materials[i]};
    }
    logic->outcomes_changed = true;
}

static void apply(karst_logic *logic, const karst_queued_op *queued) {
    karst_result result = logic->apply
                              ? logic->apply(logic->user, queued->cause, &queued->op, logic->report)
                              : karst_world_apply(logic->host.world, &queued->op, logic->report);
    karst_logic_event event = {
        .kind = result == KARST_OK ? KARST_LOGIC_APPLIED : KARST_LOGIC_REFUSED,
        .player = queued->player,
        .cause = queued->cause,
        .sequence = result == KARST_OK ? karst_report_sequence(logic->report) : 0};
    tell(logic, event, result == KARST_OK ? "" : karst_last_error());
    if (queued->tag != 0) {
        add_outcome(logic, queued, result);
    }
}

static void drop_outcomes(karst_logic *logic, size_t size) {
    karst_mailbox_cut(&logic->host.outcomes, 0, size);
    logic->outcomes_changed |= size != 0;
}

// A state that cannot be kept is a trap, before anything else has happened.
static void commit(karst_logic *logic) {
    karst_host *host = &logic->host;
    if (host->has_next_state) {
        karst_bytes next = host->next_state;
        if (!host_accepts(host,
                          karst_world_set_blob(host->world, STATE_BLOB, next.items, next.count))) {
            return;
        }
        host->next_state = host->state;
        host->state = next;
    }
    drop_outcomes(logic, host->is_rationed ? host->outcomes.taken : host->outcomes.bytes.count);
    for (size_t i = 0; i < host->ops.count; i++) {
        apply(logic, &host->ops.items[i]);
    }
    logic->is_started = true;
}

// The saved state has not seen this tick's outcomes, so the next start gets them again. If it traps
// too, they may be the cause, and are dropped.
static void roll_back(karst_logic *logic) {
    karst_host *host = &logic->host;
    size_t kept = 0;
    for (size_t i = 0; i < host->outbox.notices.count; i++) {
        if (host->outbox.notices.items[i].event.kind == KARST_LOGIC_LOG) {
            host->outbox.notices.items[kept++] = host->outbox.notices.items[i];
        }
    }
    host->outbox.notices.count = kept;
    drop_outcomes(logic, logic->is_started || logic->traps == 0 ? 0 : host->outcomes.taken);
    logic->is_started = false;
    logic->traps++;
    karst_module_reset(&logic->module);
    tell(logic,
         (karst_logic_event){.kind = is_stopped(logic) ? KARST_LOGIC_STOPPED : KARST_LOGIC_TRAPPED},
         host->reason);
}

static karst_result save_outcomes(karst_logic *logic) {
    karst_host *host = &logic->host;
    TRY(karst_outcomes_encode(host->world, host->heap, &host->outcomes, &logic->outcomes));
    return karst_world_set_blob(host->world, OUTCOMES_BLOB, logic->outcomes.items,
                                logic->outcomes.count);
}

static void conclude(karst_logic *logic) {
    karst_host *host = &logic->host;
    karst_archive_begin_group(host->world->archive);
    if (!host->has_trapped) {
        commit(logic);
    }
    if (host->has_trapped) {
        roll_back(logic);
    }
    host->outcomes.taken = 0;
    logic->outcomes_changed = logic->outcomes_changed && !goes_well(logic, save_outcomes(logic));
    karst_archive_end_group(host->world->archive);
    karst_archive_catch_up(host->world->archive);
}

// A tick ------------------------------------------------------------------------------------------

static void run_native(karst_logic *logic) {
    const karst_guest *guest = logic->desc.guest;
    jmp_buf escape;
    logic->host.escape = &escape;
    if (setjmp(escape) == 0) {
        if (!logic->is_started) {
            memset(logic->native_state, 0, guest->state_bytes);
            guest->start(&logic->host, logic->native_state, logic->desc.seed);
        }
        guest->tick(&logic->host, logic->native_state, logic->now);
    }
    logic->host.escape = NULL;
    logic->fuel_used = MIN(logic->host.work, logic->host.fuel);
}

static void run_guest(void *context) {
    karst_logic *logic = context;
    if (logic->desc.guest) {
        run_native(logic);
    } else {
        logic->fuel_used = karst_module_run(
            &logic->module, logic->is_started ? NULL : &logic->desc.seed, logic->now);
    }
}

static void refill_log(karst_host *host, uint64_t bytes) {
    host->log_allowance = MIN(host->log_allowance + bytes, bytes * LOG_TICKS);
    host->drops_lines &= host->log_allowance < bytes * LOG_TICKS || bytes == 0;
}

karst_result karst_logic_tick(karst_logic *logic, uint64_t now) {
    REQUIRE(logic);
    karst_host *host = &logic->host;
    host->outbox.notices.count = host->outbox.texts.count = 0;
    logic->failure.result = KARST_OK;
    logic->fuel_used = 0;
    logic->now = now;
    if (!is_stopped(logic)) {
        TRY(prepare_mail(logic));
        refill_log(host, logic->desc.log_bytes);
        karst_host_begin(host, hash_pair(logic->desc.seed, now, 1));
        karst_with_standard_floats(run_guest, logic);
        conclude(logic);
        karst_host_end(host);
    }
    clear_inbox(logic);
    karst_outbox_close(&host->outbox);
    return karst_failure_raise(&logic->failure);
}

const karst_logic_event *karst_logic_event_at(const karst_logic *logic, size_t index) {
    const karst_outbox *box = &logic->host.outbox;
    return index < box->notices.count ? &box->notices.items[index].event : NULL;
}

uint64_t karst_logic_fuel_used(const karst_logic *logic) {
    return logic->fuel_used;
}
