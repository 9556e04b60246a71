// A run's figures, for people and for scripts.
#ifndef KARST_SANDBOX_FIGURES_H
#define KARST_SANDBOX_FIGURES_H

#include "sandbox/session.h"

// Prints what a run came to on stdout: as JSON if that was asked for, and otherwise in words.
void print_figures(const session *run);

// Adds a line of JSON about the frame that has just ended to the trace.
status trace_frame(const session *run);

#endif
