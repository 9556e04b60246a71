// The picture of an impulse response.
#ifndef KARST_CLI_RESPONSE_PLOT_H
#define KARST_CLI_RESPONSE_PLOT_H

#include "common/program.h"

// Writes a PNG of at least one pair of left and right samples.
status plot_response(const char *path, const float *pairs, size_t frames, uint32_t rate);

#endif
