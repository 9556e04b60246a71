// A KarstWorld as the server.
#include "session.h"

static kg_member *find_member(kg_session *session, uint32_t player) {
    for (size_t i = 0; i < session->members.count; i++) {
        if (session->members.items[i].player == player) {
            return &session->members.items[i];
        }
    }
    return NULL;
}

static uint32_t peer_of(const karst_server *server, uint32_t id) {
    const karst_player *player;
    for (size_t i = 0; (player = karst_server_player_at(server, i)); i++) {
        if (player->id == id) {
            return player->peer;
        }
    }
    return 0;
}

void kg_host_announce(kg_session *session, const karst_report *report, int64_t peer) {
    uint8_t bytes[KARST_MAX_MESSAGE_BYTES];
    size_t size = kg_bulletin_write(report, peer, bytes);
    karst_box seen_from =
        kg_box_grown(karst_report_bounds(report), KG_VIEW_RADIUS * KARST_CHUNK_SIZE);
    const karst_player *player;
    for (size_t i = 0; (player = karst_server_player_at(session->server, i)); i++) {
        if (kg_box_covers(seen_from, kg_box_around(kg_voxel_of(player->position), 0))) {
            (void)karst_server_send(session->server, player->id, bytes, size, true);
        }
    }
}

// Whatever is not `true` refuses, such as the nil from a script with an error.
static bool allows(void *user, karst_server *server, const karst_server_input *input,
                   karst_op *op) {
    kg_session *session = user;
    if (session->is_over || !op || gd_callable_is_null(&session->allows)) {
        return !session->is_over;
    }
    kg_world_state *state = session->node->state;
    kg_edit *edit = kg_edit_of(state->land, op);
    gd_variant arguments[] = {GD_INT(peer_of(server, input->player)),
                              gd_from_object(edit->base.object)};
    state->is_judging = true;
    gd_variant verdict = gd_call(gd_wrap(GD_TYPE(CALLABLE), &session->allows), "call", arguments,
                                 COUNT_OF(arguments));
    state->is_judging = false;
    bool is_allowed =
        gd.variant_get_type(&verdict) == GD_TYPE(BOOL) && gd.variant_booleanize(&verdict);
    gd.variant_destroy(&verdict);
    gd_release(edit->base.object);
    return is_allowed && !session->is_over;
}

static void applied(void *user, karst_server *server, const karst_server_input *input,
                    const karst_report *report) {
    kg_session *session = user;
    gd_release(kg_publish(session->node->state->land, report, peer_of(server, input->player))
                   ->base.object);
}

static void follow_members(kg_session *session) {
    const karst_server_input *input;
    for (size_t i = 0; (input = karst_server_input_at(session->server, i)); i++) {
        kg_member *member = find_member(session, input->player);
        uint32_t peer =
            input->kind == KARST_INPUT_JOIN ? peer_of(session->server, input->player) : 0;
        if (peer && !member) {
            APPEND(&session->members, (kg_member){input->player, peer});
            KG_SIGNAL(session->node, "peer_joined", GD_INT(peer));
        } else if (input->kind == KARST_INPUT_LEAVE && member) {
            KG_SIGNAL(session->node, "peer_left", GD_INT(member->peer));
            *member = session->members.items[--session->members.count];
        }
    }
}

void kg_host_step(kg_session *session) {
    kg_land_note(session->node->state->land, karst_server_tick(session->server));
    follow_members(session);
}

bool kg_world_host(kg_world *self, gd_callable allows_edit) {
    if (self->state->session) {
        return GD_ERROR("this KarstWorld already hosts or has joined: call leave() first");
    }
    if (!self->state->is_in_world || !gd_node_is_multiplayer_authority(self->base.object)) {
        return GD_ERROR(
            "only a KarstWorld that is in the tree, on its multiplayer authority, can host");
    }
    if (!self->state->land && !kg_world_generate_terrain(self)) {
        return false;
    }
    kg_land *land = self->state->land;
    const kg_settings *settings = &land->recipe.settings;
    kg_session *session = kg_session_open(self, true);
    gd_assign(GD_TYPE(CALLABLE), &session->allows, &allows_edit);
    karst_server_desc desc = karst_server_defaults();
    desc.transport = &session->link.transport;
    desc.rules = &(karst_rules){
        .size = sizeof(karst_rules), .user = session, .allows = allows, .applied = applied};
    desc.tick_rate = (uint32_t)gd_engine_get_physics_ticks_per_second();
    desc.simulation_interval = 0;
    desc.view_radius = KG_VIEW_RADIUS;
    desc.reach = KARST_VOXELS(settings->request_reach);
    desc.max_op_size = settings->request_size;
    desc.requests_per_second = settings->requests_per_second;
    if (!KG_CHECK(karst_server_create(land->world, &desc, &session->server))) {
        kg_session_close(session, false);
        return false;
    }
    self->state->session = session;
    return true;
}
