// The simulation's focus: the boxes around a world's viewers and players.
#ifndef KARST_WORLD_FOCUS_H
#define KARST_WORLD_FOCUS_H

#include "sim/settings.h"
#include "world/world.h"

// Replaces `focus` with the boxes of this moment, each listed once. Hold the turn.
karst_result karst_world_find_focus(karst_world *world, karst_boxes *focus);

#endif
