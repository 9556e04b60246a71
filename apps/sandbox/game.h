// The rules of the sandbox: a player in a world, advanced by one command a tick.
//
// A tick loads whatever it has to read. So its outcome follows from the commands alone, and never
// from the frame rate or from how far streaming has come.
#ifndef KARST_SANDBOX_GAME_H
#define KARST_SANDBOX_GAME_H

#include "common/program.h"
#include "sandbox/player.h"
#include "sandbox/rigid.h"

#include <karst/karst.h>
#include <karst/net.h>

enum {
    REACH = 400, // Of the brush, in voxels.
    MESSAGE_SIZE = 320,
};

// The largest region that did something in a tick. It has no voxels if none did.
typedef struct fall_news {
    karst_box bounds;
    uint64_t voxels;
} fall_news;

// The player's latest edit, here or on a server.
typedef struct edit_news {
    uint64_t number; // Counts the edits.
    karst_box bounds;
    uint64_t removed, added;
} edit_news;

// Zero it to start.
typedef struct game {
    karst_world *world;   // The caller's.
    karst_world *shelf;   // Whose blobs hold the prefabs: `world`, or the file of a replay.
    karst_client *client; // The caller's. Set if the world is a copy of a server's.
    karst_controller_desc person;
    karst_controller *controller;
    karst_material slots[MATERIAL_SLOTS]; // The materials to build with.
    uint32_t slot_count;
    karst_box borrowed; // What it last had to load for moving, ahead of streaming.
    player player;
    karst_prefab *prefab; // In the player's hand, or NULL.
    bool shoots;          // Digging sends pieces flying,
    bool explodes;        // and does so with a charge.
    rigid_world wrecks;   // Those pieces.

    fall_news loosened, landed; // In the last tick.
    edit_news edited;
    karst_report *report;       // Of the last edit.
    const char *edit_name;      // What that was, or NULL before the first.
    char message[MESSAGE_SIZE]; // For the player. Whoever shows it empties it.
} game;

// Stop it whether or not this works. Then place the player, or restore one.
status game_start(game *play, karst_world *world);
void game_stop(game *play);

// Makes a new player. Angles are in degrees.
status game_place(game *play, karst_point eye, float yaw, float pitch, bool flies);

// Takes over a player from a file. False if no game could have left it so.
bool game_restore(game *play, const player *saved);

// What goes wrong here, such as an op that is refused, ends up in `message`.
void game_tick(game *play, const command *order);

karst_point game_eye(const game *play);

// In parts of FULL_TURN, at most half of one either way.
int32_t angle_of(float degrees);

// Shared by the parts of a tick -------------------------------------------------------------------

// Sets the message.
void game_say(game *play, const char *format, ...) FORMATTED(2);

// True for KARST_OK. A failure becomes the message.
bool game_accepts(game *play, karst_result result);

// Applies an op and takes note of it, or asks the server for it.
void game_edit(game *play, karst_op op, const char *name);

// False, with a message, in a copy of a server's world.
bool game_owns_world(game *play, const char *deed);

// Counts what the latest edit did to a material.
void game_tally(game *play, karst_material material, uint64_t removed, uint64_t added);

// Takes note of the edit that has filled `report`.
void game_count_edit(game *play, const char *name);

// Brings the material ids below `count` into play, and fills the slots from them.
void game_find_slots(game *play, uint64_t count);

// Walks or flies.
void move_player(game *play, const command *order);

#endif
