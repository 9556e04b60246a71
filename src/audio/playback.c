// Reading a sound at a pitch, round its loop or its ring.
#include "audio/sound.h"

#include <string.h>

karst_playback karst_playback_start(karst_sound *sound) {
    int64_t first = counter_get(&sound->spent);
    return (karst_playback){.sound = sound, .first = first, .frame = first};
}

// Gives `count` frames from `from`, with silence from `end`. Where they lie in a row, it copies
// none.
static const float *fetch(const karst_playback *playback, int64_t from, int64_t count, int64_t end,
                          float *scratch) {
    const int64_t length = (int64_t)playback->sound->frames;
    for (int64_t done = 0, run; done < count; done += run) {
        const int64_t at = from + done;
        if (at < playback->first || at >= end) {
            run = at < playback->first ? 1 : count - done;
            memset(scratch + done, 0, (size_t)run * sizeof *scratch);
            continue;
        }
        const float *samples = playback->sound->samples + at % length;
        run = MIN(count - done, MIN(end - at, length - at % length));
        if (run == count) {
            return samples;
        }
        memcpy(scratch + done, samples, (size_t)run * sizeof *scratch);
    }
    return scratch;
}

// The step runs evenly from the last one to the new one.
static void read_until(karst_playback *playback, const karst_audio_kernels *kernels,
                       karst_excerpt *scratch, double step, int64_t end, float *out) {
    const double slope = playback->step * QUANTUM, bend = (step - playback->step) * QUANTUM / 2;
    const int64_t count = (int64_t)(slope + bend) + 6;
    const float *samples = fetch(playback, playback->frame - 1, count, end, scratch->samples) + 1;
    if (slope == QUANTUM && bend == 0 && playback->phase == 0) {
        memcpy(out, samples, QUANTUM * sizeof *out);
    } else {
        kernels->resample(out, samples, (karst_curve){playback->phase, (float)slope, (float)bend});
    }
    playback->step = step;
    playback->phase += slope + bend;
    playback->frame += (int64_t)playback->phase;
    playback->phase -= (double)(int64_t)playback->phase;
}

// A stream that is about to run dry fades out over the last quantum that it has, unless it has
// been ended. False once it has run out.
static bool read_stream(karst_playback *playback, const karst_audio_kernels *kernels,
                        karst_excerpt *scratch, double step, float *out) {
    const bool is_ended = counter_get(&playback->sound->is_ended); // First, or `fed` may be stale.
    const int64_t fed = counter_get(&playback->sound->fed);
    const bool was_flowing = playback->is_flowing;
    playback->is_flowing = is_ended || (double)(fed - playback->frame) >= STREAM_LEAD * step;
    if (!was_flowing && !playback->is_flowing) {
        memset(out, 0, QUANTUM * sizeof *out);
        return true;
    }
    read_until(playback, kernels, scratch, step, fed, out);
    for (size_t i = 0; was_flowing != playback->is_flowing && i < QUANTUM; i++) {
        out[i] *= ease((float)(was_flowing ? QUANTUM - i : i) / QUANTUM);
    }
    playback->frame = MIN(playback->frame, fed);
    const bool has_run_out = is_ended && playback->frame == fed;
    counter_set(&playback->sound->spent,
                has_run_out ? fed : MAX(playback->frame - 1, playback->first));
    return !has_run_out;
}

bool karst_playback_read(karst_playback *playback, const karst_audio_kernels *kernels,
                         karst_excerpt *scratch, double step, bool loops, float *out) {
    if (playback->sound->is_stream) {
        return read_stream(playback, kernels, scratch, step, out);
    }
    // A loop that is let go plays to the end of its round.
    const int64_t length = (int64_t)playback->sound->frames;
    const int64_t end = loops ? INT64_MAX : (playback->frame / length + 1) * length;
    read_until(playback, kernels, scratch, step, end, out);
    return playback->frame < end;
}
