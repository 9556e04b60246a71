// Support: which pieces reach an anchor.
//
// Pieces that bear load are held if a chain of such pieces leads to an anchor or to closed space,
// or if they join up to more than the cap. Slivers are held in the same way by chains of slivers,
// which may also end at any piece that is held.
#ifndef KARST_SIM_SUPPORT_H
#define KARST_SIM_SUPPORT_H

#include "sim/survey.h"

bool karst_is_held(karst_survey *survey, uint32_t piece);

// Lists a loose piece and the loose ones that join up with it, and marks them as taken.
void karst_take_loose(karst_survey *survey, uint32_t piece, karst_indices *region);

#endif
