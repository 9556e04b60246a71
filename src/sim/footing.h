// The ground, which is not weighed, and what stands on it.
//
// A mass is a great many whole bricks that lie close together, and join up through sections of at
// least two bricks each way. It is sturdy if its materials are firm, as rock is and soil is not.
#ifndef KARST_SIM_FOOTING_H
#define KARST_SIM_FOOTING_H

#include "sim/stress.h"

// Whether a brick belongs to a sturdy mass.
bool karst_is_sturdy(karst_scales *scales, karst_site site);

// Whether a piece is ground, or has a stack of pieces down to it. Those in a stack are listed in
// `uprights`. Unless the scales are exact, all of a sturdy mass is ground, with its crust.
bool karst_stands(karst_scales *scales, uint32_t piece);

// Has the pieces judged afresh.
void karst_forget_footings(karst_scales *scales);

#endif
