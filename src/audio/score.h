// A score: all that the audio callback is told. It has no geometry left in it, only gains and
// delays.
#ifndef KARST_AUDIO_SCORE_H
#define KARST_AUDIO_SCORE_H

#include "audio/ears.h"

#include <karst/audio.h>

typedef enum karst_voice_state {
    VOICE_PLAYING,
    VOICE_STOPPED, // Its sound fades out, and its echoes go on.
    VOICE_STOLEN,  // All of it fades out at once.
} karst_voice_state;

// The sums that taps go to: the buses, and then the tail's input.
enum { TAIL_SEND = BUSES, SENDS, TAPS = KARST_MAX_WALLS + 1 };

typedef struct karst_tap_cue {
    uint32_t wall; // A tap glides only while this stays the same.
    uint32_t send;
    uint32_t delay; // In frames, as below.
    float gain;
} karst_tap_cue;

typedef struct karst_cue {
    karst_voice voice; // 0 for none.
    karst_voice_state state;
    bool loops;
    float gain;
    double step;
    float bands[KARST_BANDS];
    karst_ear_aim aim;
    uint32_t delay;
    karst_tap_cue taps[TAPS];
} karst_cue;

typedef struct karst_tail_cue {
    float free_path;
    float decay[KARST_BANDS];
    float energy; // In the middle band. 0 for no tail.
} karst_tail_cue;

typedef struct karst_score {
    karst_tail_cue tail;
    float colour[KARST_BANDS]; // What the walls do to each band, beside the middle one.
    karst_cue *cues;           // One for each slot.
} karst_score;

#endif
