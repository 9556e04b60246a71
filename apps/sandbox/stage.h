// A scene that is being played: its world, the game in it, and the file that keeps both.
#ifndef KARST_SANDBOX_STAGE_H
#define KARST_SANDBOX_STAGE_H

#include "common/source.h"
#include "sandbox/company.h"
#include "sandbox/playthrough.h"
#include "sandbox/scene.h"

// What to play. A world comes from the first of a server, `replay`, `file` and `source`.
typedef struct stage_plan {
    const scene *scene; // NULL leaves it to the world.
    company_options online;
    const char *replay;
    const char *file;      // A world file to go on with.
    source_options source; // With no name, the scene's.
    const char *save;      // Optional. A file to make for a world from `source`.
    bool force;            // That file may replace another.

    // In place of the scene's own start.
    bool has_eye, has_yaw, has_pitch;
    karst_point eye;
    float yaw, pitch;
} stage_plan;

// Zero it to start.
typedef struct stage {
    const scene *scene;
    source opened;
    karst_replay *replay; // Holds the world that is played in, while `opened` has its file.
    game play;
    company *party;   // NULL while the player is alone.
    const char *file; // That the world is saved in, or NULL.
    playthrough record;
    bool is_recording; // There is a file, and `record` leads to the game as it stands.
} stage;

// Close it whether or not this works. A replay's commands are added to `commands`.
status stage_open(stage *set, const stage_plan *plan, tape *commands);

// Runs one tick, and records it if there is a file and no company.
void stage_tick(stage *set, const command *order);

// Hands the player a prefab to stamp, in a tick of its own.
karst_result stage_hold(stage *set, const karst_prefab *prefab);

// Waits until the world and the play-through would survive a crash.
status stage_save(stage *set);

// Writes a world that has no file to a new one, from which the game can go on.
status stage_copy(stage *set, const char *path);

void stage_close(stage *set);

#endif
