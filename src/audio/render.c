// The audio callback.
#include "audio/mixer.h"

#ifdef KARST_X86_64
#include <xmmintrin.h>
#endif

static void sound_tracks(karst_mixer *mixer, const karst_score *score, karst_stereo *sum,
                         float *const sends[SENDS]) {
    const karst_desk *desk = &mixer->desk;
    for (size_t next = 0; next < mixer->slot_count;) {
        // Eight at a time, while their newest quanta are still in the cache.
        karst_tone_batch batch = {0};
        size_t taken[LANES], count = 0;
        for (; next < mixer->slot_count && count < LANES; next++) {
            karst_slot *slot = &mixer->slots[next];
            if ((int64_t)score->cues[next].voice > counter_get(&slot->over)) {
                karst_track_fill(&slot->track, desk, &score->cues[next], &mixer->excerpt, &batch);
                taken[count++] = next;
            }
        }
        karst_tone_filter(&batch, desk, 0, QUANTUM);
        for (size_t i = 0; i < count; i++) {
            karst_slot *slot = &mixer->slots[taken[i]];
            const karst_cue *cue = &score->cues[taken[i]];
            if (slot->track.has_run_out) {
                counter_set(&slot->run_out, (int64_t)cue->voice);
            }
            if (!karst_track_sound(&slot->track, desk, cue, sum, sends)) {
                counter_set(&slot->over, (int64_t)cue->voice);
            }
        }
    }
}

static void sound_buses(karst_mixer *mixer, const karst_score *score, karst_stereo *sum,
                        float *const sends[SENDS]) {
    const karst_desk *desk = &mixer->desk;
    karst_tail_ring(&mixer->tail, desk, &score->tail, sends[TAIL_SEND], sends);
    for (size_t first = 0; first < BUSES; first += LANES) {
        karst_tone_batch batch = {0};
        for (size_t i = first; i < first + LANES; i++) {
            karst_tone_join(&batch, desk, &mixer->buses[i].colour, score->colour, sends[i]);
        }
        karst_tone_filter(&batch, desk, 0, QUANTUM);
    }
    for (karst_bus *bus = mixer->buses; bus < mixer->buses + BUSES; bus++) {
        ring_seal(&bus->ring);
        karst_ears_hear(&bus->ears, desk, &bus->aim, 1, &bus->ring, curve_steady(LEAST_DELAY), sum);
    }
}

static void mix_quantum(karst_mixer *mixer) {
    if (counter_get(&mixer->middle) & FRESH_SCORE) {
        mixer->played = swap_score(mixer, (int64_t)mixer->played);
    }
    const karst_score *score = &mixer->scores[mixer->played];
    karst_stereo sum = {0};
    float tail_input[QUANTUM] = {0}, *sends[SENDS] = {[TAIL_SEND] = tail_input};
    for (size_t i = 0; i < BUSES && mixer->acoustics; i++) {
        sends[i] = ring_advance(&mixer->buses[i].ring);
    }
    sound_tracks(mixer, score, &sum, sends);
    if (mixer->acoustics) {
        sound_buses(mixer, score, &sum, sends);
    }
    karst_stereo_finish(&sum, &mixer->desk);
    karst_limiter_pass(&mixer->limiter, mixer->desk.rate, &sum, mixer->pairs);
}

void karst_mixer_render(karst_mixer *mixer, float *pairs, size_t frames) {
#ifdef KARST_X86_64
    // All that dies away passes through denormals, which are many times slower on some processors.
    enum { WITHOUT_DENORMALS = 0x9FC0 };
    const unsigned their_mode = _mm_getcsr();
    _mm_setcsr(WITHOUT_DENORMALS);
#endif
    for (size_t run; frames > 0; frames -= run, pairs += 2 * run) {
        if (mixer->frames_left == 0) {
            mix_quantum(mixer);
            mixer->frames_left = QUANTUM;
        }
        run = MIN(frames, mixer->frames_left);
        memcpy(pairs, mixer->pairs + 2 * (QUANTUM - mixer->frames_left), 2 * run * sizeof *pairs);
        mixer->frames_left -= run;
    }
#ifdef KARST_X86_64
    _mm_setcsr(their_mode);
#endif
}
