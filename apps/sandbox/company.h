// Playing together: as the host, who has the server and the world, or as one who has joined it.
//
// The host edits the world directly, and is also a client of its own server, so that it sees the
// others as they see it.
#ifndef KARST_SANDBOX_COMPANY_H
#define KARST_SANDBOX_COMPANY_H

#include "sandbox/game.h"
#include "sandbox/greeting.h"
#include "sandbox/scene.h"

#include <karst/udp.h>

typedef struct company_options {
    bool hosts;
    const char *join;              // ADDRESS:PORT, or NULL.
    const char *bind, *key, *name; // Each may be NULL.
    uint32_t port;
} company_options;

typedef struct company {
    karst_transport *transport;
    karst_server *server; // NULL unless it hosts.
    karst_client *client;
    uint16_t port;       // That it hosts on.
    const char *address; // That it has joined.
    double unspent_ms;   // The client's time passes in whole ones.

    greeting start; // The host's next one, or the one that was heard.
    bool is_greeted;
    scene visited; // For one who has joined: the light of the host's scene, and none of its show.
} company;

// Each of these two makes a company, which is to be closed whether or not they work.

// Serves the world of a game whose player has been placed.
status company_host(company **made, const company_options *asked, const game *play,
                    const scene *show);

// Waits until a server has let the player in, and has sent what lies around them. `eye` is where
// they want to start, or NULL. The world is then the client's.
status company_join(company **made, const company_options *asked, const karst_point *eye,
                    uint32_t threads);

// Waits in the same way for another place.
status company_move(company *party, karst_point eye);

// NULL is allowed.
void company_close(company *party);

// Follows each of the game's ticks. NULL is allowed.
void company_tick(company *party, game *play);

// Tells the others where the player is, and takes their news. Once a frame.
void company_update(company *party, game *play, double seconds);

// For one who has joined, waits a while for the verdicts that are still out. NULL is allowed.
void company_settle(company *party, game *play);

#endif
