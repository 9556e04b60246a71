// A KarstWorld's state, and its land: the Karst world and all that follows it, from when it is
// generated until it is cleared.
#ifndef KG_LAND_H
#define KG_LAND_H

#include "bodies.h"
#include "eyes.h"

enum { KG_TICK_RATE = 30, KG_MAX_ASKED = 16, KG_MAX_SIGNAL_ARGUMENTS = 4 };

// A box that is_area_ready() has been asked about.
typedef struct kg_asked {
    karst_box box;
    uint64_t step; // When that last was.
} kg_asked;

typedef struct kg_stroke {
    size_t start;  // In the text.
    uint64_t undo; // Its newest op, or 0 if it has none.
} kg_stroke;

// The part of the node's `edits` that has been applied, and its strokes since it was generated.
typedef struct kg_sculpture {
    char *text;
    LIST(kg_stroke) strokes;
} kg_sculpture;

typedef struct kg_land {
    kg_world *node;
    kg_recipe recipe;
    karst_world *world;
    karst_report *report; // Of the latest op.
    karst_feed *feed;
    kg_holds holds;
    karst_air *air;             // Or NULL, while nobody asks.
    karst_acoustics *acoustics; // Likewise.
    uint64_t air_step;

    kg_stage stage;
    kg_looks looks;
    kg_scenery scenery;
    kg_ground ground; // Has no colliders without collision.
    kg_eyes eyes;
    kg_boxes near, ahead; // As of the latest physics step.
    kg_asked asked[KG_MAX_ASKED];
    LIST(kg_debris *) debris;
    kg_sculpture sculpture;

    int64_t attended_until; // On Godot's clock. Until then, frames wait for the workers.
    uint64_t steps;         // Of the physics.
    uint64_t undo_floor;    // The last op of the node's `edits`.
    double tick_debt;       // In ticks.
    uint32_t reported;      // A bit for each kind of failure that a frame has already reported.
    bool is_borrowed;       // The world is a client's copy.
    bool has_file, has_loaded;
} kg_land;

typedef struct kg_session kg_session;

// A call of the node's that scripts can hear.
typedef struct kg_signal {
    const char *method;
    gd_variant arguments[1 + KG_MAX_SIGNAL_ARGUMENTS];
    size_t count;
} kg_signal;

typedef struct kg_world_state {
    kg_land *land;
    kg_session *session; // While it hosts or is a guest.
    bool is_judging;     // A script is deciding on a guest's edit, within the server's tick.
    kg_paints paints;
    kg_bodies bodies;
    LIST(kg_signal) signals;
    uint64_t revision; // Of what it last tried to generate.
    bool has_tried;    // Or has been cleared. Either way it does not generate by itself.
    bool is_cleared;
    bool is_in_world;
    bool is_hurried;
    bool has_position; // From update_from_gdscript().
    gd_vector3 position;
    struct {
        uint64_t revision;
        int64_t since;
    } draft; // What the editor last saw, which it previews once it has stood for a moment.
    int64_t busy_microseconds;
} kg_world_state;

// The node, in world.c ----------------------------------------------------------------------------

// The land, generated first if that is due. Otherwise it reports an error, and is NULL.
kg_land *kg_land_of(kg_world *self);

// The same for what a guest may not do.
kg_land *kg_own_land_of(kg_world *self);

// Where the grid is, with or without a land.
kg_space kg_space_now(kg_world *self);

// Has the workers start on this frame's edits before the next, which can then show them.
void kg_hurry(kg_world *self);

// A script that hears a signal may clear the land. So signals wait in a queue, and whatever Godot
// has called sends them as its last step.
void kg_queue_signal(kg_world *self, const gd_variant *name_and_arguments, size_t count);
void kg_queue_child(kg_world *self, gd_object *child); // Scripts hear of those too.
void kg_send_signals(kg_world *self);

#define KG_SIGNAL(self, name, ...)                                                                 \
    kg_queue_signal(self, GD_VARIANTS(gd_from_text(name), __VA_ARGS__),                            \
                    sizeof(GD_VARIANTS(__VA_ARGS__)) / sizeof(gd_variant) + 1)

// Reports Karst's last error unless the result is KARST_OK, and says whether it is.
#define KG_CHECK(result) ((result) == KARST_OK || GD_ERROR("%s", karst_last_error()))

#define KG_TRY(call)                                                                               \
    do {                                                                                           \
        karst_result tried = (call);                                                               \
        if (tried != KARST_OK) {                                                                   \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

// Its life, in land.c -----------------------------------------------------------------------------

// With no world to borrow, it makes one. After an error it is NULL.
kg_land *kg_land_open(kg_world *node, karst_world *borrowed);
void kg_land_close(kg_land *land);
void kg_land_restage(kg_land *land);

// The system's name for one of Godot's paths, for free(). Folders under user:// are made.
char *kg_path_to_write(gd_string path);

// Each frame and each step of the physics, in frame.c ---------------------------------------------

void kg_land_look(kg_land *land); // Moves the viewers.
void kg_land_draw(kg_land *land);
void kg_land_start_loading(kg_land *land); // These two give the workers a frame's head start.
void kg_land_start_meshing(kg_land *land);
void kg_land_begin_step(kg_land *land); // Before the game's scripts,
void kg_land_end_step(kg_land *land);   // and after them.
bool kg_land_is_settled(kg_land *land);

// For failures that would come again each frame: reports only the first of each kind.
void kg_land_note(kg_land *land, karst_result result);

// Edits, in edit.c and report.c -------------------------------------------------------------------

karst_result kg_material_of(const kg_land *land, int64_t id, karst_material *material);

// A field that the op has is the caller's to release.
karst_result kg_op_of(const kg_land *land, const kg_edit *edit, karst_op *op);

kg_edit *kg_edit_of(const kg_land *land, const karst_op *op);

// Tells the colliders, the guests and the queue of signals of what a peer has done.
kg_report *kg_publish(kg_land *land, const karst_report *report, int64_t peer);

// Publishes the land's latest op, and sends the signals. For a result
// that is a failure, it reports an error, and the report has that. The land may not survive it.
kg_report *kg_conclude(kg_land *land, karst_result result);

kg_report *kg_report_of(const kg_land *land, const karst_report *report);
void kg_report_count(kg_report *report, karst_world *world, karst_material material,
                     uint64_t removed, uint64_t added, uint64_t too_hard);
kg_report *kg_refusal(const char *why);
kg_report *kg_refusal_without_land(void);

// Checks a box that is given by its first voxel and size, and counts its voxels.
karst_result kg_box_of(karst_int3 first, karst_int3 size, karst_box *box, size_t *volume);

// For this extension's own failures to come out as Karst's do, from karst_last_error().
karst_result kg_fail(karst_result result, const char *format, ...);

// The node's `edits`, in sculpture.c --------------------------------------------------------------

karst_result kg_sculpture_start(kg_land *land);
bool kg_sculpture_follow(kg_land *land); // False if only generating again can catch up.

// Co-op, in the files of session.h ----------------------------------------------------------------

void kg_session_step(kg_session *session);
void kg_session_close(kg_session *session, bool can_send);
void kg_host_announce(kg_session *session, const karst_report *report, int64_t peer);
bool kg_is_guest(const kg_world *node);
kg_report *kg_guest_request(kg_land *land, const karst_op *op);
bool kg_guest_holds(const kg_world *node, const karst_box *box); // With NULL, all that it wants.

// Collapse, in collapse.c and debris.c ------------------------------------------------------------

karst_result kg_simulation_start(kg_land *land);
void kg_simulation_step(kg_land *land, double seconds);

// Queues debris as the node's child, and takes it over. `offset` moves its prefab to the world's
// grid.
karst_result kg_debris_launch(kg_land *land, karst_debris *piece, karst_int3 offset,
                              kg_debris **made);
void kg_debris_abandon(kg_debris *debris); // Its land is closing.

#endif
