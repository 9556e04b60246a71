// A mixer has three sides. The game's calls change what is wished for, under the lock. A worker
// measures the acoustics, and keeps the results under the same lock. Either then writes a score,
// and swaps it with the middle one of three. The audio callback swaps its own for that, and answers
// only through each slot's two counters.
#ifndef KARST_AUDIO_MIXER_H
#define KARST_AUDIO_MIXER_H

#include "acoustics/detour.h"
#include "audio/limiter.h"
#include "audio/tail.h"
#include "audio/track.h"
#include "base/error.h"

enum { FRESH_SCORE = 4 }; // Beside the middle score's index, until the callback takes it.

// There are more slots than voices, so that a stolen one can fade out beside its successor.
typedef struct karst_slot {
    // Under the lock.
    karst_voice voice; // 0 while it is free.
    karst_voice_desc desc;
    karst_voice_state state;
    bool is_heard; // It has a hearing, and is in the scores from now on.
    bool is_in_score;
    bool holds_stream; // No other voice may play it meanwhile.
    karst_hearing hearing;
    float loudness;

    // The worker's.
    karst_voice detour_voice;
    karst_detour detour;

    // The callback's, from the voice's first score until it is over.
    karst_track track;
    karst_atomic run_out, over; // The last voice that did, and that is.
} karst_slot;

typedef struct karst_bus {
    karst_vector direction; // In the head's axes.
    karst_ear_aim aim;
    karst_ring ring;
    karst_tone colour;
    karst_ears ears;
} karst_bus;

typedef struct karst_listener {
    karst_point position;
    karst_vector right, up, back;
} karst_listener;

struct karst_mixer {
    // These do not change.
    karst_heap heap;
    karst_desk desk;
    karst_mixer_desc desc;
    karst_slot *slots;
    size_t slot_count;
    karst_cue *cues; // Of all three scores.
    float *samples;  // Of all rings and lines.
    size_t sample_count;
    uint32_t longest_delay;

    karst_mutex lock;
    karst_listener listener;
    karst_balance balance;
    karst_chamber chamber;
    uint64_t voices_started;
    size_t written; // The score that is written next.
    bool is_measuring;
    karst_condition has_measured;
    karst_failure failure;

    // Whoever has set `is_measuring` uses these.
    karst_job job;
    karst_acoustics *acoustics; // NULL without a world.

    karst_score scores[3];
    karst_atomic middle;

    // The callback's.
    size_t played; // Its score.
    karst_bus buses[BUSES];
    karst_tail tail;
    karst_limiter limiter;
    karst_excerpt excerpt;
    float pairs[2 * QUANTUM];
    size_t frames_left; // Of those.
};

// Puts a score in the middle, and gives the one that was there.
static inline size_t swap_score(karst_mixer *mixer, int64_t score) {
    for (;;) {
        int64_t middle = counter_get(&mixer->middle);
        if (counter_swap_if(&mixer->middle, middle, score)) {
            return (size_t)(middle & ~(int64_t)FRESH_SCORE);
        }
    }
}

static inline karst_point slot_position(const karst_mixer *mixer, const karst_slot *slot) {
    return slot->desc.is_at_listener ? mixer->listener.position : slot->desc.position;
}

// Hold the lock for these.

// Writes a score, and hands it over.
void karst_mixer_plan(karst_mixer *mixer);

// Frees a slot that the callback does not use.
void karst_slot_free(karst_slot *slot);

// Frees the slots whose voices are over, and the streams that are no longer read.
void karst_mixer_reap(karst_mixer *mixer);

// Takes the measuring off its worker, or waits for it.
void karst_mixer_halt(karst_mixer *mixer);

#endif
