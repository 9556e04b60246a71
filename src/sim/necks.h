// Necks: the level sections of what stands, such as a pillar's, or all of a table's legs.
//
// A section carries all that joins up above it. Its stress is the greater of weight over area, and
// of that weight's moment about its middle over its section modulus. It is a neck if as much of its
// load overhangs as rests on it: so a heap or a tower has none, however weak it is.
#ifndef KARST_SIM_NECKS_H
#define KARST_SIM_NECKS_H

#include "sim/stress.h"

// Orders the `uprights` that karst_weigh() has listed from the top down, as the next call needs.
void karst_sort_uprights(karst_scales *scales);

// Gives a pressure to the pieces in the sections from an upright down. If one is past the breaking
// point, this gives the box of the voxels that fail, and else an empty one. The scales' `load` then
// has the pieces above the box, and their `rim` those that its top goes through.
karst_box karst_press(karst_scales *scales, uint32_t upright);

#endif
