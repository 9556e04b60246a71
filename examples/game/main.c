// The frame, and the commands that the player types.
#include "game.h"

#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "Usage: prospector play FILE [RECORDING.wav]\n"
                            "       prospector host FILE ADDRESS PORT [KEY]\n"
                            "       prospector join ADDRESS PORT [KEY]\n";
static const char help[] = "Type look, walk SECONDS, turn DEGREES, tilt DEGREES, mine TIMES,\n"
                           "wait SECONDS or quit.";

typedef struct game {
    options asked;
    session session;
    miner miner;
    ears ears;
} game;

// The frame ---------------------------------------------------------------------------------------

static void take_ore(miner *self, const karst_client_event *event) {
    for (size_t i = 0; i < event->yield_count; i++) {
        if (event->yields[i].material == self->ore) {
            bool had_won = self->state.ore >= ORE_TO_WIN;
            self->state.ore += event->yields[i].removed;
            printf("You have %" PRIu64 " ore.%s\n", self->state.ore,
                   !had_won && self->state.ore >= ORE_TO_WIN ? " You are rich!" : "");
        }
    }
}

static karst_result take_event(game *self, const karst_client_event *event) {
    if (event->kind == KARST_EVENT_CLOSED) {
        return karst_plug_in_error(KARST_ERROR_IO, event->bytes);
    }
    if (event->kind == KARST_EVENT_PLAYER_JOINED) {
        printf("Player %u is here.\n", event->player);
    } else if (event->kind == KARST_EVENT_VERDICT && event->verdict != KARST_ACCEPTED) {
        printf("Your swing was %s.\n", karst_verdict_text(event->verdict));
    } else if (event->kind == KARST_EVENT_VERDICT) {
        take_ore(&self->miner, event);
    } else if (event->kind == KARST_EVENT_MESSAGE && event->byte_count == sizeof(crash) &&
               self->ears.mixer) {
        crash news;
        memcpy(&news, event->bytes, sizeof news);
        return ears_hear_crash(&self->ears, &news, &self->miner);
    }
    return KARST_OK;
}

// Alone, time passes as fast as it can.
static karst_result keep_in_touch(game *self) {
    (void)poll(NULL, 0, self->asked.is_online ? 1000 / FRAME_RATE : 0);
    TRY(session_step(&self->session));
    const karst_client_event *event;
    for (size_t i = 0; (event = karst_client_event_at(self->session.client, i)); i++) {
        TRY(take_event(self, event));
    }
    return KARST_OK;
}

static karst_result pass_time(game *self, float seconds, bool walks) {
    miner *player = &self->miner;
    for (long frames = lroundf(seconds * FRAME_RATE); frames > 0;) {
        TRY(miner_step(player, walks));
        TRY(karst_client_move(self->session.client, miner_eye(player), player->state.yaw,
                              player->state.pitch));
        TRY(keep_in_touch(self));
        TRY(ears_step(&self->ears, player));
        frames -= !(player->state.body.flags & KARST_CHARACTER_HELD);
    }
    return KARST_OK;
}

// Commands ----------------------------------------------------------------------------------------

static karst_result mine(game *self, float times) {
    for (long left = lroundf(times); left > 0; left--) {
        const karst_op swing = miner_swing(&self->miner);
        if (karst_client_request(self->session.client, &swing, NULL) != KARST_OK) {
            printf("You cannot mine now: %s.\n", karst_last_error());
            break;
        }
        TRY(ears_hear_pick(&self->ears, miner_eye(&self->miner)));
        TRY(pass_time(self, 0.25F, false));
    }
    return KARST_OK;
}

static karst_result obey(game *self, const char *verb, float amount) {
    progress *state = &self->miner.state;
    if (strcmp(verb, "look") == 0) {
        return miner_look(&self->miner);
    }
    if (strcmp(verb, "mine") == 0) {
        return mine(self, amount);
    }
    if (strcmp(verb, "walk") == 0 || strcmp(verb, "wait") == 0) {
        return pass_time(self, amount, strcmp(verb, "walk") == 0);
    }
    if (strcmp(verb, "turn") == 0) {
        state->yaw = fmodf(state->yaw + amount, 360);
    } else if (strcmp(verb, "tilt") == 0) {
        state->pitch = fminf(fmaxf(state->pitch + amount, -85), 85);
    } else {
        (void)puts(help);
    }
    return KARST_OK;
}

// The world goes on while the player thinks.
static karst_result wait_for_typing(game *self) {
    struct pollfd keyboard = {.fd = 0, .events = POLLIN};
    while (poll(&keyboard, 1, self->asked.is_online ? 0 : 1000 / FRAME_RATE) == 0) {
        TRY(pass_time(self, 1.F / FRAME_RATE, false));
    }
    return KARST_OK;
}

static karst_result take_commands(game *self) {
    for (char line[80];;) {
        TRY(wait_for_typing(self));
        const char *verb = fgets(line, sizeof line, stdin) ? strtok(line, " \t\r\n") : "quit";
        if (verb && strcmp(verb, "quit") == 0) {
            return KARST_OK;
        }
        const char *number = verb ? strtok(NULL, " \t\r\n") : NULL;
        float amount = number ? strtof(number, NULL) : 1;
        TRY(obey(self, verb && fabsf(amount) <= 3600 ? verb : "help", amount));
        TRY(miner_save(&self->miner));
    }
}

static karst_result play(game *self) {
    TRY(session_open(&self->session, &self->asked));
    while (!karst_client_is_settled(self->session.client)) {
        TRY(keep_in_touch(self));
    }
    karst_world *world = karst_client_world(self->session.client);
    TRY(miner_open(&self->miner, world));
    TRY(ears_open(&self->ears, world, self->asked.recording));
    printf("You have %" PRIu64 " ore, and want %d. %s\n", self->miner.state.ore, ORE_TO_WIN, help);
    TRY(take_commands(self));
    TRY(miner_save(&self->miner));
    return self->asked.recording ? ears_save(&self->ears, self->asked.recording) : KARST_OK;
}

static bool read_options(int count, char **words, options *asked) {
    *asked = (options){.udp = karst_udp_defaults()};
    if (count >= 2 && count <= 3 && strcmp(words[0], "play") == 0) {
        asked->file = words[1];
        asked->recording = words[2];
        return true;
    }
    int first = count >= 1 && strcmp(words[0], "host") == 0 ? 2 : 1;
    if (count < first + 2 || count > first + 3 || (first == 1 && strcmp(words[0], "join") != 0)) {
        return false;
    }
    char *end;
    unsigned long port = strtoul(words[first + 1], &end, 10);
    asked->file = first == 2 ? words[1] : NULL;
    asked->is_online = true;
    asked->udp.address = words[first];
    asked->udp.port = (uint16_t)port;
    asked->udp.key = words[first + 2];
    return *end == '\0' && port <= UINT16_MAX;
}

int main(int argc, char **argv) {
    game self = {0};
    if (!read_options(argc - 1, argv + 1, &self.asked)) {
        (void)fputs(usage, stderr);
        return 2;
    }
    (void)setvbuf(stdin, NULL, _IONBF, 0); // So that poll() sees all that is yet to be read.
    (void)setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    karst_result result = play(&self);
    if (result != KARST_OK) {
        (void)fprintf(stderr, "prospector: %s\n", karst_last_error());
    }
    ears_close(&self.ears);
    miner_close(&self.miner);
    session_close(&self.session);
    return result == KARST_OK ? 0 : 1;
}
