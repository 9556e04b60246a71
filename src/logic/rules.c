// A logic as a server's rules: inputs go to it, and its ops and messages come back.
#include "logic/logic.h"

// The server's record then says which input caused the op, and a player gets the yields.
static karst_result apply(void *server, uint64_t cause, const karst_op *op, karst_report *report) {
    return karst_server_apply(server, cause, op, report);
}

// What the logic has no room for is dropped, and the server refuses a request that has no answer.
static void pass_on(karst_logic *logic, const karst_server_input *input) {
    static const karst_guest_input_kind kinds[] = {[KARST_INPUT_JOIN] = KARST_GUEST_JOINED,
                                                   [KARST_INPUT_LEAVE] = KARST_GUEST_LEFT,
                                                   [KARST_INPUT_REQUEST] = KARST_GUEST_REQUEST,
                                                   [KARST_INPUT_MESSAGE] = KARST_GUEST_MESSAGE};
    bool has_missed = input->op && input->op->shape == KARST_SHAPE_TOOL;
    if (input->verdict != KARST_ACCEPTED || has_missed) {
        return;
    }
    const karst_logic_input copy = {.size = sizeof copy,
                                    .kind = kinds[input->kind],
                                    .player = input->player,
                                    .id = input->number,
                                    .identity = input->identity,
                                    .position = input->position,
                                    .op = input->op,
                                    .bytes = input->bytes,
                                    .byte_count = input->byte_count};
    (void)karst_logic_push(logic, &copy);
}

static void send_messages(const karst_logic *logic, karst_server *server) {
    const karst_logic_event *event;
    for (size_t i = 0; (event = karst_logic_event_at(logic, i)); i++) {
        if (event->kind == KARST_LOGIC_MESSAGE) {
            // The player may have left.
            (void)karst_server_send(server, event->player, event->text, event->byte_count,
                                    event->is_reliable);
        }
    }
}

static karst_result tick(void *user, karst_server *server, uint64_t now) {
    karst_logic *logic = user;
    const karst_server_input *input;
    for (size_t i = 0; (input = karst_server_input_at(server, i)); i++) {
        pass_on(logic, input);
    }
    logic->apply = apply;
    logic->user = server;
    karst_failure failure;
    karst_failure_keep(&failure, karst_logic_tick(logic, now));
    logic->apply = NULL;
    send_messages(logic, server);
    return karst_failure_raise(&failure);
}

const karst_rules *karst_logic_rules(karst_logic *logic) {
    logic->rules = (karst_rules){
        .size = sizeof logic->rules, .user = logic, .tick = tick, .defers_requests = true};
    return &logic->rules;
}
