// A track: one voice as the audio callback plays it. Its sound goes through a gain and a tone into
// a ring, from which the ears, the echoes and the tail each take it at a delay of their own.
#ifndef KARST_AUDIO_TRACK_H
#define KARST_AUDIO_TRACK_H

#include "audio/score.h"
#include "audio/sound.h"
#include "audio/tone.h"

// While its direction changes, it fades from one send to another.
typedef struct karst_echo_tap {
    uint32_t wall;
    karst_glide delay;
    uint32_t sends[2];
    karst_glide gains[2];
} karst_echo_tap;

typedef struct karst_track {
    karst_playback playback;
    karst_ring ring;
    bool has_begun, has_run_out;
    uint32_t silence; // Frames since its sound ran out or faded out.
    karst_glide gain, step, delay;
    karst_tone tone;
    karst_ears ears;
    karst_echo_tap taps[TAPS];
} karst_track;

// Starts the ring's next quantum, and has the batch filter it.
void karst_track_fill(karst_track *track, const karst_desk *desk, const karst_cue *cue,
                      karst_excerpt *scratch, karst_tone_batch *batch);

// Adds that quantum to the ears and the sends. False once nothing more will come of it.
bool karst_track_sound(karst_track *track, const karst_desk *desk, const karst_cue *cue,
                       karst_stereo *sum, float *const sends[SENDS]);

#endif
