// Clips and streams, and a voice's place in one.
#ifndef KARST_AUDIO_SOUND_H
#define KARST_AUDIO_SOUND_H

#include "audio/kernels.h"
#include "base/heap.h"

#include <karst/audio.h>

enum {
    LONGEST_STEP = 64,         // Frames of a sound, for one of the mixer's.
    STREAM_LEAD = 2 * QUANTUM, // The mixer's frames that must be waiting, for a stream to flow.
};

struct karst_sound {
    karst_heap heap;
    karst_atomic references;
    uint32_t rate;
    size_t frames;
    bool is_stream;
    // A stream's samples are a ring. These count frames since it began.
    karst_atomic fed, spent;
    karst_atomic is_ended; // `fed` is final.
    karst_atomic is_taken; // By a voice.
    float samples[];
};

static inline double sound_step(const karst_sound *sound, float pitch, double rate) {
    return MIN((double)pitch * sound->rate / rate, LONGEST_STEP);
}

karst_result karst_rate_check(uint32_t rate);

typedef struct karst_playback {
    karst_sound *sound;
    int64_t first; // Before this frame there is silence.
    int64_t frame;
    double phase, step;
    bool is_flowing; // A stream has faded in.
} karst_playback;

// What a quantum may read of a sound.
typedef struct karst_excerpt {
    float samples[QUANTUM * LONGEST_STEP + 8];
} karst_excerpt;

karst_playback karst_playback_start(karst_sound *sound);

// Gives the next quantum, at `step` frames of the sound for each. False once it has run out.
bool karst_playback_read(karst_playback *playback, const karst_audio_kernels *kernels,
                         karst_excerpt *scratch, double step, bool loops, float *out);

#endif
