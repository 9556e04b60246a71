// A play-through: the player at some op of a world's log, and every command since. It lives in the
// world's own file, as blobs, so it is saved in order with the ops and survives what they survive.
#ifndef KARST_SANDBOX_PLAYTHROUGH_H
#define KARST_SANDBOX_PLAYTHROUGH_H

#include "sandbox/game.h"

enum { PAGE_TICKS = 256, SCENE_NAME_SIZE = 32 };

// Where a game stood between two ticks.
typedef struct moment {
    player player;
    uint64_t sequence, hash; // The world's.
} moment;

// The blob that says what the pages of commands lead to.
typedef struct synopsis {
    uint64_t version;
    char scene[SCENE_NAME_SIZE];
    moment start, end;
    uint64_t ticks;
    uint64_t commands_checksum;
    uint64_t checksum; // Of all that comes before it.
} synopsis;

// Zero it to start.
typedef struct playthrough {
    synopsis synopsis;
    command page[PAGE_TICKS]; // The last one.
} playthrough;

// Reads the play-through of the world in the file `name`, and adds its commands to a tape. Gives
// false, and the cause in a buffer of CAUSE_SIZE bytes, if it is missing or damaged.
enum { CAUSE_SIZE = 400 };
bool playthrough_read(playthrough *record, karst_world *world, tape *commands, char *cause);

// Whether the world holds a play-through at all, sound or not.
bool playthrough_exists(karst_world *world);

// Starts anew from where a game stands, in place of any play-through that its world has.
karst_result playthrough_begin(playthrough *record, const game *play, const char *scene);

// Adds the command of the tick that has just run.
karst_result playthrough_add(playthrough *record, const game *play, const command *order);

// Hands the world all that has been added. It goes to the disk with the world's next save.
karst_result playthrough_store(playthrough *record, const game *play);

// Whether a game stands exactly where the play-through ends.
bool playthrough_matches(const playthrough *record, const game *play);

#endif
