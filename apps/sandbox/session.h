// One run of the program: what the command line asked for, and all that the frame loop works on.
#ifndef KARST_SANDBOX_SESSION_H
#define KARST_SANDBOX_SESSION_H

#include "sandbox/controls.h"
#include "sandbox/sounds.h"
#include "sandbox/stage.h"
#include "sandbox/view.h"

#include <stdio.h>

typedef enum hud_level { HUD_FULL, HUD_BRIEF, HUD_OFF, HUD_LEVELS } hud_level;

typedef struct settings {
    stage_plan plan;
    view_options view;
    sound_options sound;
    image_size size;
    const char *script, *screenshot, *trace, *stamp; // Paths, or NULL.
    uint32_t frames;                                 // 0 for no limit.
    uint32_t hud;                                    // A hud_level.
    bool autopilot, offscreen, json;
} settings;

typedef struct file_name {
    char text[64];
} file_name;

// Zero it, and fill `settings`.
typedef struct session {
    settings settings;
    display screen;
    stage set;
    view view;
    sound_card card;
    sounds sounds;
    karst_overlay *overlay;
    FILE *trace;
    const scene *first_scene; // The one that settings.plan leads to.
    file_name own_file;       // That session_save() has made.
    char *dropped;            // The path that settings.plan leads to, if a drop has brought it.

    controls input;
    tape tape;        // The commands of a run with no player.
    uint64_t ticks;   // Since the scene was entered.
    double tick_part; // How far time has run into the next tick, from 0 to 1.
    karst_point last_eye;
    command last_command;
    karst_camera start; // Where the scene was entered.
    karst_light lights[MAX_SCENE_LIGHTS];
    karst_view halves[2]; // Of a frame that has two views.

    uint64_t frames;
    double device_ready;   // When, in seconds.
    double first_frame_ms; // From then until the first frame was finished.

    bool shows_help, wants_screenshot, is_over;
    bool was_warned;  // That quitting would lose what is not saved.
    bool shows_knobs; // The menu that is open is the picture's.
    size_t menu_row;
    char message[MESSAGE_SIZE], last_failure[MESSAGE_SIZE];
    double message_until;
} session;

// Plays until the run ends in any way, saves, and prints the figures.
status session_run(session *run);

// Whether the commands come from a tape, and not from a player.
static inline bool is_unattended(const settings *asked) {
    return asked->autopilot || asked->script || asked->plan.replay;
}

// Shared by the parts of a session ----------------------------------------------------------------

// Shows the player a message for a few seconds.
void session_tell(session *run, const char *message);
void session_tell_saved(session *run, const char *path);

// For what the game can go on without, such as one chunk or one save. It may recur every frame.
void session_tell_failure(session *run, karst_result result);

// For a new file in the working folder.
file_name session_name_file(const session *run, const char *extension);

// Close it whether or not it has opened. Closing saves nothing.
status session_open_scene(session *run, const stage_plan *plan);
void session_close_scene(session *run);

// When a failure ends the run, the player gets a file for edits that have none.
status session_save_at_end(session *run, bool has_failed);

// False, with a message, while the world is shared with other players.
bool session_may_leave(session *run);

// Saves and leaves the scene that is being played, and enters another.
status session_enter(session *run, const scene *next);

// Leaves the scene without saving, and takes over another that is open. What is in the hand stays.
status session_change_stage(session *run, const stage *next);

// Saves any edits, to a new file if need be, and puts where in a buffer of MESSAGE_SIZE bytes.
status session_keep(session *run, char *news);

// Hands the player a .vox file or a mesh to stamp.
status session_hold(session *run, const char *path);

// With the stamp's kit, a model goes to the hand. Otherwise the file is opened in the world's
// place. A bad one only gives a message.
status session_drop(session *run, const char *path);

// Saves the world. One that has no file moves into a new one, named after the time, or while it
// is hosted, is copied to one.
status session_save(session *run);

// Ends the run at the player's wish. If the world cannot be saved, it only warns the first time.
void session_quit(session *run);

// Handles the events that have come since the last frame.
status session_listen(session *run);

// Runs the ticks that a frame owes, after `seconds` of real time.
void session_advance(session *run, double seconds);

// Describes the picture for this moment, HUD and all. It points to `brush` and to the session.
karst_frame_desc session_frame(session *run, karst_op *brush);

#endif
