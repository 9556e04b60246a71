// Two views side by side: a split screen, or a stereo pair.
#ifndef KARST_SANDBOX_LAYOUT_H
#define KARST_SANDBOX_LAYOUT_H

#include "sandbox/session.h"

// The one in force.
layout layout_of(const session *run);

// Gives a frame that has its camera the views of the layout, which the session holds.
void lay_out_views(session *run, karst_frame_desc *frame);

#endif
