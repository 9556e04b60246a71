// An edit script on its way into a world.
#ifndef KARST_APPS_EDITS_H
#define KARST_APPS_EDITS_H

#include "common/program.h"

#include <karst/format.h>
#include <karst/world.h>

// Zero it to start. It is then a script of no ops.
typedef struct edits {
    const char *name; // For messages.
    karst_script *script;
    bool has_ticked;
} edits;

// Parses a whole script; "-" is the standard input. Release it whether or not that works.
status edits_load(edits *list, const char *path);
void edits_release(edits *list);

// Fails if the script names a material that the world lacks. Call it before the first op.
status edits_check(const edits *list, karst_world *world);

// Gives the op of a line that is no `tick`, with the world's id of its material.
status edits_make_op(const edits *list, size_t index, karst_world *world, karst_op *op);

// Applies one op, and loads what it needs. All of a script's go to one world.
status edits_apply(edits *list, size_t index, karst_world *world, karst_report *report);

// Starts the simulation, or goes on with the one that was saved. Nothing here would catch what a
// game has it detach, so from now on that falls instead.
karst_result simulate_in_place(karst_world *world, bool looks_back);

// A material's description. The id must be one of the world's.
karst_material_desc describe_material(karst_world *world, karst_material material);

#endif
