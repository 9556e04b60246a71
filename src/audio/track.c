// Following a cue. A delay glides after what moves. Where it would have to leap, its gain fades out
// first, and fades in again at the new place.
#include "audio/track.h"

#define ECHO_LEAP 0.04 // Seconds.
#define DIRECT_LEAP 0.15

// The ring is silent, so all can start where it belongs.
static void begin(karst_track *track, const karst_cue *cue) {
    track->has_begun = true;
    track->gain = glide_at(cue->gain);
    track->step = glide_at(cue->step);
    track->playback.step = cue->step;
    track->delay = glide_at(cue->delay);
    track->tone = karst_tone_of(cue->bands);
    track->ears = karst_ears_at(&cue->aim);
    for (size_t i = 0; i < TAPS; i++) {
        const karst_tap_cue *wish = &cue->taps[i];
        track->taps[i] = (karst_echo_tap){
            wish->wall, glide_at(wish->delay), {wish->send, wish->send}, {glide_at(wish->gain)}};
    }
}

void karst_track_fill(karst_track *track, const karst_desk *desk, const karst_cue *cue,
                      karst_excerpt *scratch, karst_tone_batch *batch) {
    if (!track->has_begun) {
        begin(track, cue);
    }
    float *newest = ring_advance(&track->ring);
    const bool is_playing = cue->state == VOICE_PLAYING;
    track->has_run_out |= !is_playing && glide_is_zero(&track->gain);
    if (track->has_run_out) {
        track->silence += QUANTUM;
    } else {
        _Alignas(32) float signal[QUANTUM];
        glide_gain(&track->step, cue->step, desk->gain_pace);
        track->has_run_out = !karst_playback_read(&track->playback, &desk->kernels, scratch,
                                                  track->step.now, cue->loops, signal);
        desk->kernels.add(newest, signal,
                          is_playing ? glide_gain(&track->gain, cue->gain, desk->gain_pace)
                                     : glide_on(&track->gain, 0));
    }
    karst_tone_join(batch, desk, &track->tone, cue->bands, newest);
}

// Gives its delay if it still sounds, and otherwise 0.
static double sound_tap(karst_echo_tap *tap, const karst_desk *desk, const karst_tap_cue *wish,
                        bool is_stolen, const karst_ring *ring, float *const sends[SENDS]) {
    if (glide_is_zero(&tap->gains[0]) && glide_is_zero(&tap->gains[1])) {
        if (wish->gain == 0 || is_stolen) {
            return 0;
        }
        *tap =
            (karst_echo_tap){wish->wall, glide_at(wish->delay), .sends = {wish->send, wish->send}};
    }
    const bool follows = !is_stolen && wish->gain > 0 && wish->wall == tap->wall &&
                         fabs(wish->delay - tap->delay.now) < ECHO_LEAP * desk->rate;
    if (follows && wish->send != tap->sends[0] &&
        (wish->send == tap->sends[1] || glide_is_zero(&tap->gains[1]))) {
        *tap = (karst_echo_tap){
            tap->wall, tap->delay, {wish->send, tap->sends[0]}, {tap->gains[1], tap->gains[0]}};
    }
    karst_curve delay =
        glide_delay(&tap->delay, follows ? wish->delay : tap->delay.lead, desk->path_pace);
    for (size_t i = 0; i < 2; i++) {
        karst_curve gain = glide_gain(&tap->gains[i], follows && i == 0 ? wish->gain : 0,
                                      is_stolen ? 1 : desk->gain_pace);
        ring_tap(desk, ring, delay, gain, sends[tap->sends[i]]);
    }
    return tap->delay.now;
}

bool karst_track_sound(karst_track *track, const karst_desk *desk, const karst_cue *cue,
                       karst_stereo *sum, float *const sends[SENDS]) {
    enum { SETTLING = 2 * QUANTUM }; // For the filters to empty.
    const bool is_stolen = cue->state == VOICE_STOLEN;
    ring_seal(&track->ring);
    if (ears_are_silent(&track->ears)) {
        track->delay = glide_at(cue->delay);
    }
    karst_ear_aim aim = cue->aim;
    const bool fades = is_stolen || fabs(cue->delay - track->delay.now) > DIRECT_LEAP * desk->rate;
    if (fades) {
        aim.gains[0] = aim.gains[1] = 0;
    }
    karst_curve delay =
        glide_delay(&track->delay, fades ? track->delay.lead : cue->delay, desk->path_pace);
    karst_ears_hear(&track->ears, desk, &aim, fades ? 1 : desk->gain_pace, &track->ring, delay,
                    sum);
    double longest = is_stolen && ears_are_silent(&track->ears) ? 0 : track->delay.now;
    for (size_t i = 0; i < TAPS; i++) {
        double late =
            sound_tap(&track->taps[i], desk, &cue->taps[i], is_stolen, &track->ring, sends);
        longest = MAX(longest, late);
    }
    return track->silence < longest + LONGEST_EAR_DELAY * desk->rate + SETTLING;
}
