// Prospector: a small game for the terminal. Dig for ore in endless caves, alone or with friends.
#ifndef PROSPECTOR_GAME_H
#define PROSPECTOR_GAME_H

#include <karst/audio.h>
#include <karst/karst.h>
#include <karst/net.h>
#include <karst/udp.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        karst_result result_ = (call);                                                             \
        if (result_ != KARST_OK) {                                                                 \
            return result_;                                                                        \
        }                                                                                          \
    } while (0)

enum { FRAME_RATE = 60, ORE_TO_WIN = 2000 };

typedef struct options {
    const char *file; // The world of a solo game or of a host. NULL for a guest.
    const char *recording;
    karst_udp_desc udp;
    bool is_online;
} options;

// What a host tells everyone when something lands.
typedef struct crash {
    karst_box bounds;
    uint32_t kilograms;
} crash;

// session.c: the world, and who plays in it -------------------------------------------------------

// Every game has a client, and only a guest's has no server.
typedef struct session {
    karst_world *file;
    karst_transport *transport;
    karst_server *server;
    karst_client *client;
} session;

karst_result session_open(session *self, const options *asked);
karst_result session_step(session *self);
void session_close(session *self);

// miner.c: the player -----------------------------------------------------------------------------

// All that is saved of a player.
typedef struct progress {
    float yaw, pitch; // In degrees.
    uint64_t ore;
    karst_character body; // Last, so that old saves still read if a later Karst makes it longer.
} progress;

typedef struct miner {
    karst_world *world;
    karst_viewer *viewer;
    karst_controller *controller;
    karst_material ore;
    progress state;
} miner;

karst_result miner_open(miner *self, karst_world *world);
karst_result miner_step(miner *self, bool walks);
karst_result miner_save(const miner *self);
void miner_close(miner *self);

karst_point miner_eye(const miner *self);
void miner_facing(const miner *self, float facing[3]);
karst_op miner_swing(const miner *self);
karst_result miner_look(const miner *self);

// ears.c: sound -----------------------------------------------------------------------------------

typedef struct ears {
    karst_mixer *mixer;
    karst_sound *thud;
    float *pairs; // What has been recorded, or NULL.
    size_t frames;
} ears;

karst_result ears_open(ears *self, karst_world *world, bool records);
karst_result ears_step(ears *self, const miner *listener);
karst_result ears_hear_pick(ears *self, karst_point place);
karst_result ears_hear_crash(ears *self, const crash *news, const miner *listener);
karst_result ears_save(const ears *self, const char *path);
void ears_close(ears *self);

#endif
