// A mixer whose output is kept, and the sounds to try it with.
#ifndef KARST_TESTS_STUDIO_H
#define KARST_TESTS_STUDIO_H

#include "base/vector.h"
#include "support/chambers.h"
#include "support/listening.h"

#include <karst/audio.h>

enum { RATE = 48000, FRAME = RATE / 60 }; // A game's frame.

typedef struct studio {
    karst_mixer *mixer;
    float *pairs;
    size_t frames;
} studio;

static inline karst_mixer_desc offline(karst_world *world, karst_audio_output output) {
    karst_mixer_desc desc = karst_mixer_defaults();
    desc.world = world;
    desc.output = output;
    desc.voices = 4;
    desc.is_offline = true;
    return desc;
}

static inline studio open_studio(karst_mixer_desc desc) {
    studio made = {0};
    assert_ok(karst_mixer_create(&desc, &made.mixer));
    return made;
}

static inline void close_studio(studio *set) {
    karst_mixer_destroy(set->mixer);
    free(set->pairs);
}

// Updates the mixer, and adds to the recording. Gives the frame at which that starts.
static inline size_t record(studio *set, size_t frames) {
    float *grown = realloc(set->pairs, 2 * (set->frames + frames) * sizeof *grown);
    assert_non_null(grown);
    set->pairs = grown;
    assert_ok(karst_mixer_update(set->mixer));
    karst_mixer_render(set->mixer, set->pairs + 2 * set->frames, frames);
    set->frames += frames;
    return set->frames - frames;
}

// The mean energy of a frame, once all has settled.
static inline double steady_power(studio *set, size_t settling, size_t frames) {
    size_t start = record(set, settling + frames) + settling;
    return energy_between(set->pairs, start, set->frames) / (double)frames;
}

static inline void stand(studio *set, karst_point at, double yaw) {
    const float facing[3] = {(float)sin(yaw), 0, (float)-cos(yaw)};
    assert_ok(karst_mixer_listen(set->mixer, at, facing, NULL));
}

// Takes over the description's reference to its sound.
static inline karst_voice play(studio *set, karst_voice_desc desc) {
    karst_voice voice;
    assert_ok(karst_mixer_play(set->mixer, &desc, &voice));
    karst_sound_release(desc.sound);
    return voice;
}

static inline karst_voice_desc clip(const float *samples, size_t frames, uint32_t rate,
                                    karst_point at) {
    karst_sound *sound;
    assert_ok(karst_sound_create(samples, frames, rate, NULL, &sound));
    return karst_voice_defaults(sound, at);
}

static inline karst_voice_desc impulse(karst_point at) {
    return clip((float[]){0.25F}, 1, RATE, at);
}

// A tone of amplitude 0.1. It loops, as the noise does.
static inline karst_voice_desc tone_at_rate(double hertz, uint32_t rate, karst_point at) {
    float *samples = calloc(rate, sizeof *samples);
    assert_non_null(samples);
    for (size_t i = 0; i < rate; i++) {
        samples[i] = (float)(0.1 * sin(2 * PI * hertz * (double)i / rate));
    }
    karst_voice_desc desc = clip(samples, rate, rate, at);
    desc.loops = true;
    free(samples);
    return desc;
}

static inline karst_voice_desc tone(double hertz, karst_point at) {
    return tone_at_rate(hertz, RATE, at);
}

static inline karst_voice_desc noise(karst_point at) {
    static float samples[RATE];
    uint64_t random = 1;
    for (size_t i = 0; i < RATE; i++) {
        samples[i] = (float)random_between(&random, -1000, 1000) / 50000;
    }
    karst_voice_desc desc = clip(samples, RATE, RATE, at);
    desc.loops = true;
    return desc;
}

// The amplitude of one frequency in one ear, over whole periods of it.
static inline double amplitude_of(const float *samples, size_t stride, size_t count,
                                  double cycles) {
    double real = 0, imaginary = 0;
    for (size_t i = 0; i < count; i++) {
        real += samples[i * stride] * cos(2 * PI * cycles * (double)i);
        imaginary += samples[i * stride] * sin(2 * PI * cycles * (double)i);
    }
    return 2 * hypot(real, imaginary) / (double)count;
}

// The first frame from `from` at which either ear is past a level, or the recording's end.
static inline size_t first_past(const studio *set, size_t from, double level) {
    while (from < set->frames && energy_between(set->pairs, from, from + 1) <= level * level) {
        from++;
    }
    return from;
}

static inline double decibels(double energy) {
    return 10 * log10(energy);
}

#endif
