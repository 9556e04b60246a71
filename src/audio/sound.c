// Making sounds, and feeding streams.
#include "audio/sound.h"

#include "base/error.h"

#include <string.h>

enum { LEAST_CAPACITY = 1024 };

static size_t size_of_sound(size_t frames) {
    return sizeof(karst_sound) + frames * sizeof(float);
}

karst_result karst_rate_check(uint32_t rate) {
    if (rate < KARST_MIN_SAMPLE_RATE || rate > KARST_MAX_SAMPLE_RATE) {
        return FAIL(KARST_ERROR_LIMIT, "the sample rate of %u Hz is not from %d to %d", rate,
                    KARST_MIN_SAMPLE_RATE, KARST_MAX_SAMPLE_RATE);
    }
    return KARST_OK;
}

static karst_result check_length(size_t frames, size_t least) {
    if (frames < least || frames > KARST_MAX_SOUND_FRAMES) {
        return FAIL(KARST_ERROR_LIMIT, "the sound's length of %zu frames is not from %zu to %d",
                    frames, least, KARST_MAX_SOUND_FRAMES);
    }
    return KARST_OK;
}

static karst_result make_silence(const karst_allocator *allocator, size_t frames, uint32_t rate,
                                 karst_sound **sound) {
    TRY(karst_rate_check(rate));
    void *made;
    TRY(karst_heap_create_owner(allocator, size_of_sound(frames), &made));
    *sound = made;
    counter_set(&(*sound)->references, 1);
    (*sound)->rate = rate;
    (*sound)->frames = frames;
    return KARST_OK;
}

static bool is_sample(float value) {
    return fabsf(value) <= KARST_MAX_AMPLITUDE;
}

karst_result karst_sound_create(const float *samples, size_t frames, uint32_t rate,
                                const karst_allocator *allocator, karst_sound **sound) {
    REQUIRE(sound);
    *sound = NULL;
    TRY(check_length(frames, 1));
    REQUIRE(samples);
    for (size_t i = 0; i < frames; i++) {
        if (!is_sample(samples[i])) {
            return FAIL(KARST_ERROR_FORMAT, "sample %zu is %g, where full scale is 1", i,
                        samples[i]);
        }
    }
    TRY(make_silence(allocator, frames, rate, sound));
    memcpy((*sound)->samples, samples, frames * sizeof *samples);
    return KARST_OK;
}

karst_result karst_sound_create_stream(size_t capacity, uint32_t rate,
                                       const karst_allocator *allocator, karst_sound **sound) {
    REQUIRE(sound);
    *sound = NULL;
    TRY(check_length(capacity, LEAST_CAPACITY));
    TRY(make_silence(allocator, capacity, rate, sound));
    (*sound)->is_stream = true;
    return KARST_OK;
}

void karst_sound_release(karst_sound *sound) {
    if (sound && counter_add(&sound->references, -1) == 1) {
        karst_heap_destroy_owner(sound, size_of_sound(sound->frames));
    }
}

size_t karst_sound_feed(karst_sound *sound, const float *samples, size_t frames) {
    const int64_t fed = counter_get(&sound->fed);
    const size_t room = sound->frames - (size_t)(fed - counter_get(&sound->spent));
    frames = sound->is_stream && !counter_get(&sound->is_ended) ? MIN(frames, room) : 0;
    size_t at = (size_t)(fed % (int64_t)sound->frames);
    for (size_t i = 0; i < frames; i++) {
        sound->samples[at] = is_sample(samples[i]) ? samples[i] : 0;
        at = at + 1 < sound->frames ? at + 1 : 0;
    }
    counter_set(&sound->fed, fed + (int64_t)frames);
    return frames;
}

void karst_sound_end_stream(karst_sound *sound) {
    counter_set(&sound->is_ended, true);
}

uint32_t karst_sound_rate(const karst_sound *sound) {
    return sound->rate;
}

size_t karst_sound_frames(const karst_sound *sound) {
    return sound->frames;
}
