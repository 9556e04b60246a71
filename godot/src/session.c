// What hosts and guests have in common.
#include "session.h"

#include <stdlib.h>

kg_session *kg_session_open(kg_world *node, bool is_host) {
    kg_session *session = gd_allocate(1, sizeof *session);
    session->node = node;
    kg_link_open(&session->link, node->base.object, is_host);
    return session;
}

void kg_session_close(kg_session *session, bool can_send) {
    if (can_send) {
        kg_link_survey(&session->link);
    } else {
        gd_resize_ints(&session->link.present, 0);
    }
    karst_server_destroy(session->server);
    karst_client_destroy(session->client);
    kg_link_close(&session->link);
    kg_recipe_release(&session->recipe);
    gd_destroy(GD_TYPE(CALLABLE), &session->allows);
    free(session->members.items);
    free(session);
}

bool kg_is_guest(const kg_world *node) {
    return node->state->session && node->state->session->client;
}

void kg_session_step(kg_session *session) {
    kg_link_survey(&session->link);
    (session->server ? kg_host_step : kg_guest_step)(session);
    if (session->server && session->is_over) {
        session->node->state->session = NULL;
        kg_session_close(session, false);
    }
}

void kg_world_karst_receive(kg_world *self, int64_t kind, gd_packed bytes) {
    kg_session *session = self->state->session;
    kg_link_receive(session && !session->is_over ? &session->link : NULL, self->base.object, kind,
                    bytes);
}

void kg_world_karst_receive_lossy(kg_world *self, int64_t kind, gd_packed bytes) {
    kg_world_karst_receive(self, kind, bytes);
}

void kg_world_leave(kg_world *self) {
    kg_session *session = self->state->session;
    if (kg_is_guest(self)) {
        kg_world_clear_terrain(self);
    } else if (session && self->state->is_judging) { // The server is further up the stack.
        kg_link_hang_up(&session->link);
        session->is_over = true;
    } else if (session) {
        self->state->session = NULL;
        kg_session_close(session, true);
    }
}
