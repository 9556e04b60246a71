// Hosting, joining, and what the other players' news means for the game.
#include "sandbox/company.h"

#include "common/address.h"
#include "common/printing.h"
#include "common/signals.h"
#include "common/source.h"

#include <SDL.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PATIENCE_SECONDS = 10, // For a server to answer.
    FETCH_SECONDS = 60,    // For it to send the surroundings. Then play starts without them.
    VIEW_RADIUS = 16,      // As far as the best quality has full detail.
    NAP_MS = 4,
    // Between the brush's reach and its size, and for the many boxes of one fast stroke.
    SERVER_REACH = REACH + 256,
    SERVER_OP_SIZE = 512,
    SERVER_REQUESTS = 4 * TICK_RATE,
};

void company_close(company *party) {
    if (party) {
        karst_client_destroy(party->client);
        karst_server_destroy(party->server);
        karst_transport_destroy(party->transport);
        free(party);
    }
}

// Hosting -----------------------------------------------------------------------------------------

static karst_result greet(void *user, karst_server *server, uint64_t tick) {
    (void)tick;
    const company *party = user;
    const karst_server_input *input;
    for (size_t i = 0; (input = karst_server_input_at(server, i)); i++) {
        if (input->kind == KARST_INPUT_JOIN) {
            // Without it they only start somewhere else.
            (void)karst_server_send(server, input->player, &party->start, sizeof party->start,
                                    true);
        }
    }
    return KARST_OK;
}

status company_host(company **made, const company_options *asked, const game *play,
                    const scene *show) {
    company *party = *made = allocate(1, sizeof *party);
    party->start = greeting_for(show->name);
    karst_udp_desc way = karst_udp_defaults();
    way.address = asked->bind ? asked->bind : way.address;
    way.port = (uint16_t)asked->port;
    way.key = key_or_default(asked->key);
    STEP(check(karst_udp_listen(&way, &party->transport, &party->port)));

    const karst_rules rules = {.size = sizeof rules, .user = party, .tick = greet};
    karst_server_desc server = karst_server_defaults();
    server.transport = party->transport;
    server.rules = &rules;
    server.tick_rate = TICK_RATE;
    server.simulation_interval = 0; // The game's tick sees to that.
    server.reach = KARST_VOXELS(SERVER_REACH);
    server.max_op_size = SERVER_OP_SIZE;
    server.requests_per_second = SERVER_REQUESTS;
    STEP(check(karst_server_create(play->world, &server, &party->server)));
    note("hosting on %s:%u", way.address, party->port);

    karst_client_desc self = karst_client_defaults();
    self.server = party->server;
    self.name = asked->name ? asked->name : "host";
    self.position = game_eye(play);
    return check(karst_client_create(&self, &party->client));
}

void company_tick(company *party, game *play) {
    if (party && party->server) {
        party->start.eye = game_eye(play);
        party->start.yaw = play->player.yaw;
        party->start.flies = play->player.flies;
        game_accepts(play, karst_server_tick(party->server));
    }
}

// Joining -----------------------------------------------------------------------------------------

static void take_greeting(company *party, const karst_client_event *event, bool follows_host) {
    greeting heard;
    if (greeting_read(event->bytes, event->byte_count, &heard) &&
        (!follows_host || karst_client_move(party->client, heard.eye, 0, 0) == KARST_OK)) {
        party->start = heard;
        party->is_greeted = true;
    }
}

static status wait_for_world(company *party, bool follows_host) {
    double start = seconds_now(), told = start;
    while (!karst_client_world(party->client) ||
           (!karst_client_is_settled(party->client) && told < start + FETCH_SECONDS)) {
        if (is_told_to_stop()) {
            return FAILED("cannot join %s: interrupted", party->address);
        }
        SDL_Delay(NAP_MS);
        uint32_t elapsed = (uint32_t)((seconds_now() - told) * 1e3);
        told += elapsed / 1e3;
        STEP(check(karst_client_update(party->client, elapsed)));
        const karst_client_event *event;
        for (size_t i = 0; (event = karst_client_event_at(party->client, i)); i++) {
            if (event->kind == KARST_EVENT_CLOSED) {
                return FAILED("cannot join %s: %s", party->address, (const char *)event->bytes);
            }
            if (event->kind == KARST_EVENT_MESSAGE) {
                take_greeting(party, event, follows_host);
            }
        }
    }
    return STATUS_OK;
}

status company_move(company *party, karst_point eye) {
    STEP(check(karst_client_move(party->client, eye, 0, 0)));
    return wait_for_world(party, false);
}

status company_join(company **made, const company_options *asked, const karst_point *eye,
                    uint32_t threads) {
    company *party = *made = allocate(1, sizeof *party);
    party->address = asked->join;
    karst_udp_desc way = karst_udp_defaults();
    server_address server;
    STEP(parse_address(asked->join, &server));
    way.address = server.host;
    way.port = server.port;
    way.key = key_or_default(asked->key);
    karst_world_desc copy = world_with_threads(threads);
    karst_client_desc self = karst_client_defaults();
    self.copy = &copy;
    self.name = asked->name;
    self.position = eye ? *eye : self.position;
    self.view_radius = VIEW_RADIUS;
    self.patience_ms = 1000 * PATIENCE_SECONDS;
    STEP(check(karst_udp_dial(&way, &party->transport)));
    self.transport = party->transport;
    STEP(check(karst_client_create(&self, &party->client)));
    return wait_for_world(party, !eye);
}

// News --------------------------------------------------------------------------------------------

static void take_verdict(game *play, const karst_client_event *event) {
    if (event->verdict != KARST_ACCEPTED) {
        game_say(play, "The edit was %s", karst_verdict_text(event->verdict));
    }
    if (event->yield_count != 0) {
        play->edited =
            (edit_news){.number = play->edited.number + 1, .bounds = play->edited.bounds};
    }
    for (size_t i = 0; i < event->yield_count; i++) {
        const karst_yield *yield = &event->yields[i];
        game_tally(play, yield->material, (uint32_t)yield->removed, (uint32_t)yield->added);
    }
}

static void take_event(game *play, const karst_client_event *event) {
    static const char *const sayings[][2] = {
        [KARST_EVENT_DISCONNECTED] = {"Lost the server, and reconnecting: ", ""},
        [KARST_EVENT_CLOSED] = {"The game is over: ", ""},
        [KARST_EVENT_MESSAGE] = {"", ""},
        [KARST_EVENT_PLAYER_JOINED] = {"", " has joined"},
        [KARST_EVENT_PLAYER_LEFT] = {"", " has left"},
    };
    bool is_said = event->kind == KARST_EVENT_MESSAGE
                       ? is_plain_text(event->bytes, event->byte_count)
                       : event->kind < LENGTH_OF(sayings) && sayings[event->kind][0];
    if (event->kind == KARST_EVENT_VERDICT) {
        take_verdict(play, event);
    } else if (is_said) {
        game_say(play, "%s%s%s", sayings[event->kind][0],
                 event->byte_count != 0 ? (const char *)event->bytes : "Someone",
                 sayings[event->kind][1]);
    }
}

void company_update(company *party, game *play, double seconds) {
    const float degrees = 360.F / FULL_TURN;
    game_accepts(play,
                 karst_client_move(party->client, game_eye(play), (float)play->player.yaw * degrees,
                                   (float)play->player.pitch * degrees));
    double whole_ms;
    party->unspent_ms = modf(party->unspent_ms + seconds * 1e3, &whole_ms);
    game_accepts(play, karst_client_update(party->client, (uint32_t)whole_ms));
    const karst_client_event *event;
    for (size_t i = 0; (event = karst_client_event_at(party->client, i)); i++) {
        take_event(play, event);
    }
    uint32_t materials = karst_world_material_count(play->world);
    if (play->client && materials != play->player.materials) {
        game_find_slots(play, materials);
    }
}

void company_settle(company *party, game *play) {
    double end = seconds_now() + PATIENCE_SECONDS;
    while (play->client && karst_client_get_state(play->client) == KARST_CLIENT_PLAYING &&
           !karst_client_is_settled(play->client) && seconds_now() < end) {
        SDL_Delay(NAP_MS);
        company_update(party, play, NAP_MS / 1e3);
    }
}
