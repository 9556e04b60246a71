// Sound. A terminal has no speaker, so the game says what it hears, and can record it.
#include "game.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { RATE = 48000, BLOCK = RATE / FRAME_RATE, THUD = RATE / 4, MOST_FRAMES = 120 * RATE };

static karst_result make_thud(karst_sound **sound) {
    static float samples[THUD];
    uint32_t noise = 1;
    for (size_t i = 0; i < THUD; i++) {
        noise = noise * 1664525 + 1013904223;
        samples[i] = ((float)(noise >> 16) / 65536 - 0.5F) * expf(-8.F * (float)i / THUD);
    }
    return karst_sound_create(samples, THUD, RATE, NULL, sound);
}

karst_result ears_open(ears *self, karst_world *world, bool records) {
    karst_mixer_desc desc = karst_mixer_defaults();
    desc.world = world;
    desc.rate = RATE;
    desc.is_offline =
        true; // A game with a sound card leaves this off, and renders in its callback.
    TRY(karst_mixer_create(&desc, &self->mixer));
    self->pairs = records ? calloc(MOST_FRAMES, 2 * sizeof(float)) : NULL;
    if (records && !self->pairs) {
        return karst_plug_in_error(KARST_ERROR_MEMORY, "there is no room for a recording");
    }
    return make_thud(&self->thud);
}

karst_result ears_step(ears *self, const miner *listener) {
    float facing[3], unheard[2 * BLOCK];
    miner_facing(listener, facing);
    TRY(karst_mixer_listen(self->mixer, miner_eye(listener), facing, NULL));
    TRY(karst_mixer_update(self->mixer));
    bool is_kept = self->pairs && self->frames < MOST_FRAMES;
    karst_mixer_render(self->mixer, is_kept ? self->pairs + 2 * self->frames : unheard, BLOCK);
    self->frames += is_kept ? BLOCK : 0;
    return KARST_OK;
}

karst_result ears_hear_pick(ears *self, karst_point place) {
    karst_voice_desc desc = karst_voice_defaults(self->thud, place);
    desc.pitch = 3;
    return karst_mixer_play(self->mixer, &desc, NULL);
}

// A sound that started inside what fell would be muffled by it.
static double nearest(int32_t to, int32_t low, int32_t high) {
    return fmin(fmax(to + 0.5, low - 0.5), high + 0.5);
}

karst_result ears_hear_crash(ears *self, const crash *news, const miner *listener) {
    const karst_int3 low = news->bounds.min, high = news->bounds.max;
    const karst_int3 ear = karst_voxel_of(miner_eye(listener));
    const karst_point side =
        karst_point_at(nearest(ear.x, low.x, high.x), nearest(ear.y, low.y, high.y),
                       nearest(ear.z, low.z, high.z));
    karst_voice_desc desc = karst_voice_defaults(self->thud, side);
    desc.pitch = 0.25F;
    desc.gain = 8;
    karst_voice voice;
    TRY(karst_mixer_play(self->mixer, &desc, &voice));
    TRY(karst_mixer_update(self->mixer));

    karst_hearing heard = {.size = sizeof heard};
    if (karst_voice_get_hearing(self->mixer, voice, &heard) == KARST_OK && heard.gain[0] > 0.001F) {
        float facing[3];
        miner_facing(listener, facing);
        float ahead = heard.direction[0] * facing[0] + heard.direction[2] * facing[2];
        printf("You hear %u kg crash down %s you%s.\n", news->kilograms,
               ahead > 0 ? "ahead of" : "behind", heard.gain[2] < 0.5F ? ", muffled by rock" : "");
    }
    return KARST_OK;
}

karst_result ears_save(const ears *self, const char *path) {
    return karst_wav_save(path, self->pairs, self->frames, RATE, KARST_WAV_PCM16);
}

void ears_close(ears *self) {
    karst_mixer_destroy(self->mixer);
    karst_sound_release(self->thud);
    free(self->pairs);
}
