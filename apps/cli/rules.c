// Between a server's tick and a logic's.
#include "cli/rules.h"

#include <inttypes.h>

// The server's record then says which input caused the op, and a player gets the yields.
static karst_result apply(void *user, uint64_t cause, const karst_op *op, karst_report *report) {
    const module_rules *self = user;
    return karst_server_apply(self->server, cause, op, report);
}

// What the logic has no room for is dropped, and the server refuses a request that has no answer.
static void pass_on(const module_rules *self, const karst_input *input) {
    static const karst_guest_input_kind kinds[] = {[KARST_INPUT_JOIN] = KARST_GUEST_JOINED,
                                                   [KARST_INPUT_LEAVE] = KARST_GUEST_LEFT,
                                                   [KARST_INPUT_REQUEST] = KARST_GUEST_REQUEST,
                                                   [KARST_INPUT_MESSAGE] = KARST_GUEST_MESSAGE};
    bool has_missed = input->op && input->op->shape == KARST_SHAPE_TOOL;
    if (input->verdict != KARST_ACCEPTED || has_missed) {
        return;
    }
    karst_logic_input copy = {.size = sizeof copy,
                              .kind = kinds[input->kind],
                              .player = input->player,
                              .id = input->number,
                              .position = input->position,
                              .op = input->op,
                              .bytes = input->bytes,
                              .byte_count = input->byte_count};
    const karst_player *player;
    for (size_t i = 0;
         input->kind == KARST_INPUT_JOIN && (player = karst_server_player(self->server, i)); i++) {
        copy.identity = player->id == input->player ? player->identity : copy.identity;
    }
    (void)karst_logic_push(self->logic, &copy);
}

static void act_on(module_rules *self, const karst_logic_event *event, uint64_t now) {
    if (event->kind == KARST_LOGIC_MESSAGE) {
        // The player may have left.
        (void)karst_server_send(self->server, event->player, event->text, event->byte_count,
                                event->is_reliable);
    } else if (event->kind == KARST_LOGIC_LOG) {
        note("%s: %s", self->path, event->text);
    } else if (event->kind == KARST_LOGIC_TRAPPED) {
        note("%s trapped in tick %" PRIu64 ": %s. Restart %u of %d", self->path, now, event->text,
             ++self->traps, KARST_MAX_RESTARTS);
    } else if (event->kind == KARST_LOGIC_STOPPED) {
        note("%s trapped in tick %" PRIu64 ": %s. It stays stopped, and all requests are refused",
             self->path, now, event->text);
        self->traps++;
    }
}

static void tick(void *user, karst_server *server, uint64_t now) {
    module_rules *self = user;
    self->server = server;
    const karst_input *input;
    for (size_t i = 0; (input = karst_server_input(server, i)); i++) {
        pass_on(self, input);
    }
    (void)check(karst_logic_tick(self->logic, now));
    for (karst_logic_event event = {.size = sizeof event}; karst_logic_poll(self->logic, &event);) {
        act_on(self, &event, now);
    }
}

status rules_open(module_rules *self, const char *path, karst_server_desc *desc) {
    if (!path) {
        return STATUS_OK;
    }
    *self = (module_rules){path, .hooks = {.size = sizeof self->hooks, .user = self, .tick = tick}};
    desc->rules = &self->hooks;
    desc->defers_requests = true;
    karst_logic_desc logic = karst_logic_defaults();
    logic.path = path;
    logic.apply = apply;
    logic.user = self;
    return check(karst_logic_create(desc->world, &logic, &self->logic));
}

void rules_close(module_rules *self) {
    karst_logic_destroy(self->logic);
    *self = (module_rules){0};
}
