// A KarstWorld as a client. Its land stands on the client's copy of the host's world.
#include "session.h"

static karst_result start_client(kg_session *session) {
    kg_world *node = session->node;
    kg_recipe *recipe = &session->recipe;
    if (!kg_recipe_read(recipe, node->config, node->registry)) {
        return kg_fail(KARST_ERROR_ARGUMENT, "%s", recipe->fault);
    }
    karst_world_desc copy = karst_world_defaults();
    copy.workers = recipe->desc.workers;
    copy.generator = recipe->script ? recipe->desc.generator : NULL;
    karst_client_desc desc = karst_client_defaults();
    desc.transport = &session->link.transport;
    desc.copy = &copy;
    uint32_t seen = kg_detail_radius(&recipe->settings, 0) << recipe->settings.detail_levels;
    desc.view_radius = MIN(seen + 1, KG_VIEW_RADIUS);
    session->updated_at = gd_time_get_ticks_usec();
    return karst_client_create(&desc, &session->client);
}

bool kg_world_join(kg_world *self) {
    if (!self->state->is_in_world || gd_node_is_multiplayer_authority(self->base.object)) {
        return GD_ERROR("to join, put the KarstWorld in the tree, and set "
                        "multiplayer.multiplayer_peer to a client");
    }
    if (!kg_world_clear_terrain(self)) {
        return false;
    }
    kg_session *session = kg_session_open(self, false);
    if (!KG_CHECK(start_client(session))) {
        kg_session_close(session, false);
        return false;
    }
    self->state->session = session;
    return true;
}

static void hear_bulletin(kg_land *land, const karst_client_event *event) {
    kg_bulletin heard;
    if (!kg_bulletin_read(event->bytes, event->byte_count, &heard)) {
        return;
    }
    kg_report *report = gd_new(&kg_report_class);
    report->peer = heard.peer;
    report->sequence = heard.sequence;
    report->bounds = kg_from_box(&land->stage.space, heard.bounds);
    for (const karst_yield *each = heard.yields; each < heard.yields + heard.yield_count; each++) {
        kg_report_count(report, land->world, each->material, each->removed, each->added, 0);
    }
    kg_ground_touch(&land->ground, heard.bounds);
    KG_SIGNAL(land->node, "edited", gd_from_object(report->base.object));
    gd_release(report->base.object);
}

static void hear(kg_session *session, const karst_client_event *event) {
    kg_world *node = session->node;
    if (event->kind == KARST_EVENT_JOINED && !node->state->land) {
        node->state->land = kg_land_open(node, karst_client_world(session->client));
    }
    kg_land *land = node->state->land;
    if (event->kind == KARST_EVENT_CLOSED) {
        session->is_over = true;
        KG_SIGNAL(node, "left", gd_from_text(event->bytes));
    } else if (land && event->kind == KARST_EVENT_JOINED) {
        kg_queue_signal(node, GD_VARIANTS(gd_from_text("joined")), 1);
    } else if (land && event->kind == KARST_EVENT_MESSAGE) {
        hear_bulletin(land, event);
    } else if (event->kind == KARST_EVENT_VERDICT && event->verdict != KARST_ACCEPTED) {
        KG_SIGNAL(node, "edit_refused", GD_INT(event->request),
                  gd_from_text(karst_verdict_text(event->verdict)));
    } else if (land && event->kind == KARST_EVENT_DESYNC) {
        KG_SIGNAL(node, "repaired",
                  GD_AABB(kg_from_box(&land->stage.space, kg_chunk_box(event->chunk))));
    }
}

// The host measures a request's reach from here.
static void move_player(kg_session *session) {
    kg_land *land = session->node->state->land;
    if (land && land->eyes.all.count > 0) {
        kg_land_note(
            land, karst_client_move(session->client, land->eyes.all.items[0].desc.position, 0, 0));
    }
}

void kg_guest_step(kg_session *session) {
    int64_t milliseconds = (gd_time_get_ticks_usec() - session->updated_at) / 1000;
    session->updated_at += milliseconds * 1000;
    if (session->is_over) {
        return;
    }
    move_player(session);
    // A stall of this process, such as a breakpoint, is no silence of the host's.
    (void)KG_CHECK(karst_client_update(session->client, (uint32_t)MIN(milliseconds, 250)));
    const karst_client_event *event;
    for (size_t i = 0; (event = karst_client_event_at(session->client, i)); i++) {
        hear(session, event);
    }
}

kg_report *kg_guest_request(kg_land *land, const karst_op *op) {
    kg_session *session = land->node->state->session;
    if (karst_client_get_state(session->client) != KARST_CLIENT_PLAYING) {
        return kg_refusal("the host cannot be reached");
    }
    kg_land_look(land);
    move_player(session);
    uint32_t request = 0;
    karst_result result = karst_world_dry_run(land->world, op, land->report);
    result = result == KARST_OK ? karst_client_request(session->client, op, &request) : result;
    if (result != KARST_OK) {
        return result == KARST_ERROR_BUSY ? kg_refusal(karst_last_error())
                                          : kg_conclude(land, result);
    }
    kg_report *expected = kg_report_of(land, land->report);
    expected->request = request;
    expected->peer = kg_own_peer(land->node->base.object);
    kg_ground_touch(&land->ground, karst_report_bounds(land->report));
    kg_hurry(land->node);
    return expected;
}

bool kg_guest_holds(const kg_world *node, const karst_box *box) {
    const karst_client *client = node->state->session->client;
    return box ? karst_client_holds(client, *box) : karst_client_is_settled(client);
}
