// The tail: a feedback delay network (Jot and Chaigne, 1991), and a second to change over to.
#ifndef KARST_AUDIO_TAIL_H
#define KARST_AUDIO_TAIL_H

#include "audio/score.h"
#include "audio/tone.h"

typedef struct karst_delay_line {
    float *samples;
    uint32_t length, place;
} karst_delay_line;

typedef struct karst_network {
    float *memory;
    float free_path;       // That its lines were cut for. 0 while it is idle.
    karst_delay_line wait; // Before the lines, so that the tail follows the first echoes.
    karst_delay_line lines[TAIL_LINES];
    karst_tone losses[TAIL_LINES];
    karst_glide input, output;
} karst_network;

// Zero it to start.
typedef struct karst_tail {
    karst_network networks[2];
    size_t current;
    float level;   // The root of the energy.
    float fade;    // How much is left of the other's crossfade, from 1 to 0.
    bool has_rung; // Until a chamber is known, nothing sounds that could click.
    float outputs[TAIL_LINES][QUANTUM], inputs[TAIL_LINES][QUANTUM];
} karst_tail;

// The floats that one network's `memory` holds.
size_t karst_network_floats(double rate);

// Adds each line to one bus.
void karst_tail_ring(karst_tail *tail, const karst_desk *desk, const karst_tail_cue *cue,
                     const float *input, float *const buses[BUSES]);

#endif
