// From what happens in a tick to voices.
#include "sandbox/sounds.h"

#include "common/places.h"
#include "sandbox/geometry.h"

#include <math.h>

#define STRIDE_METRES 1.5F

enum { VOICES = 32, SPEECH_FRAMES = 4096, KNOCK_TICKS = 3 * TICK_RATE, HARD_FALL = TICK_RATE / 4 };

// The largest sounds are at full level farther out, and are the last to be stolen.
static const struct {
    float gain, full_within;
    uint32_t rest; // In ticks.
} manners[EFFECT_COUNT] = {
    [EFFECT_STEP] = {0.2F, 1, 8},      [EFFECT_DIG] = {0.3F, 2, 7},
    [EFFECT_BUILD] = {0.35F, 2, 7},    [EFFECT_CRACK] = {0.3F, 4, 12},
    [EFFECT_COLLAPSE] = {0.5F, 6, 12}, [EFFECT_KNOCK] = {0.4F, 2, 0},
};

status sounds_open(sounds *self, sound_card *card, const scene *show, const game *play) {
    if (!sound_card_is_on(card)) {
        return STATUS_OK;
    }
    *self = (sounds){card, show, .feet = play->player.body.position};
    karst_mixer_desc desc = karst_mixer_defaults();
    desc.world = play->world;
    desc.rate = SOUND_RATE;
    desc.voices = VOICES;
    desc.output = card->options->has_speakers ? KARST_SPEAKERS : KARST_HEADPHONES;
    desc.head = card->options->head;
    desc.is_offline = card->options->recording != NULL;
    STEP(check(karst_mixer_create(&desc, &self->mixer)));
    karst_balance balance = karst_balance_defaults(KARST_BALANCE_PLAY);
    STEP(check(karst_mixer_set_balance(self->mixer, &balance)));
    for (uint32_t i = 0; i < EFFECT_COUNT * TAKES; i++) {
        STEP(check(
            synthesise((effect)(i / TAKES), i, SOUND_RATE, &self->effects[i / TAKES][i % TAKES])));
    }
    if (card->input != 0) {
        STEP(check(karst_sound_create_stream(SPEECH_FRAMES, SOUND_RATE, NULL, &self->speech)));
        karst_voice_desc voice = karst_voice_defaults(self->speech, game_eye(play));
        voice.is_at_listener = voice.is_indirect = true;
        voice.priority = INT32_MAX;
        STEP(check(karst_mixer_play(self->mixer, &voice, NULL)));
    }
    sounds_follow(self, play);
    sound_card_connect(card, self->mixer, self->speech);
    return STATUS_OK;
}

void sounds_close(sounds *self) {
    if (self->card) {
        sound_card_connect(self->card, NULL, NULL);
    }
    karst_mixer_destroy(self->mixer);
    karst_sound_release(self->speech);
    for (size_t i = 0; i < EFFECT_COUNT * TAKES; i++) {
        karst_sound_release(self->effects[i / TAKES][i % TAKES]);
    }
    *self = (sounds){0};
}

// A `size` above 1 is louder and deeper.
static void sound(sounds *self, effect which, karst_point at, float size) {
    if (self->ticks < self->next_tick[which]) {
        return;
    }
    self->next_tick[which] = self->ticks + manners[which].rest;
    size = fminf(fmaxf(size, 0.25F), 3);
    size_t take = (size_t)((next_random(&self->random) + 1) * TAKES / 2) % TAKES;
    karst_voice_desc desc = karst_voice_defaults(self->effects[which][take], at);
    desc.gain = manners[which].gain * sqrtf(size);
    desc.pitch = (1 + 0.08F * next_random(&self->random)) / sqrtf(sqrtf(size));
    desc.full_within = manners[which].full_within;
    desc.priority = (int32_t)desc.full_within;
    (void)karst_mixer_play(self->mixer, &desc, NULL); // Among so many, it would not be missed.
}

// Rock would muffle a sound that is made within it, so this gives where the player's line of sight
// meets the box, or the box's middle if it is hidden altogether.
static karst_point surface_of(const game *play, karst_box box) {
    const karst_int3 middle = middle_of(box), eye = karst_voxel_of(game_eye(play));
    const karst_point centre = karst_voxel_centre(middle.x, middle.y, middle.z);
    const karst_int3 way = {middle.x - eye.x, middle.y - eye.y, middle.z - eye.z};
    const karst_fixed length = KARST_VOXELS(hypot(hypot(way.x, way.y), way.z));
    karst_hit hit;
    if (karst_world_cast(play->world, &(karst_ray){game_eye(play), way, length}, &hit) !=
            KARST_OK ||
        hit.outcome != KARST_RAY_HIT || !holds(grown(box, 2, 2), hit.voxel) ||
        length > KARST_VOXELS(KARST_COORDINATE_LIMIT >> 16)) {
        return centre;
    }
    return between(game_eye(play), centre, hit.distance - KARST_FIXED_ONE, length);
}

static void hear_steps(sounds *self, const game *play) {
    const player *me = &play->player;
    const karst_point feet = me->body.position;
    const float metres = karst_world_voxel_size(play->world) / KARST_FIXED_ONE;
    const bool stands = !me->flies && me->falling == 0;
    self->stride += hypotf((float)(feet.x - self->feet.x), (float)(feet.z - self->feet.z)) * metres;
    if (stands && (self->stride >= STRIDE_METRES || self->falling >= HARD_FALL)) {
        sound(self, EFFECT_STEP, between(feet, game_eye(play), 1, 8),
              1 + (float)self->falling / HARD_FALL / 2);
        self->stride = 0;
    }
    self->feet = feet;
    self->falling = me->falling;
}

static void hear_edit(sounds *self, const game *play) {
    const edit_news *edit = &play->edited;
    if (edit->number != self->edit && edit->removed + edit->added > 0) {
        sound(self, edit->removed > edit->added ? EFFECT_DIG : EFFECT_BUILD,
              surface_of(play, edit->bounds),
              cbrtf(fmaxf((float)edit->removed, (float)edit->added)) / 12);
    }
    self->edit = edit->number;
}

static void hear_fall(sounds *self, const game *play, effect which, const fall_news *fall) {
    if (fall->voxels > 0) {
        sound(self, which, surface_of(play, fall->bounds), cbrtf((float)fall->voxels) / 16);
    }
}

void sounds_tick(sounds *self, const game *play) {
    if (!self->mixer) {
        return;
    }
    hear_steps(self, play);
    hear_edit(self, play);
    hear_fall(self, play, EFFECT_CRACK, &play->loosened);
    hear_fall(self, play, EFFECT_COLLAPSE, &play->landed);
    for (size_t i = 0; i < self->scene->knock_count; i++) { // Each has its turn in a round.
        if (self->ticks % KNOCK_TICKS == i * KNOCK_TICKS / self->scene->knock_count) {
            const karst_int3 at = self->scene->knocks[i];
            sound(self, EFFECT_KNOCK, karst_voxel_centre(at.x, at.y, at.z), 1);
        }
    }
    self->ticks++;
    if (self->card->options->recording) {
        sounds_follow(self, play);
        sound_card_record(self->card, SOUND_RATE / TICK_RATE);
    }
}

void sounds_follow(sounds *self, const game *play) {
    if (self->mixer) {
        const karst_int3 ahead = heading(play->player.yaw, play->player.pitch);
        const karst_int3 above = heading(play->player.yaw, play->player.pitch + QUARTER_TURN);
        const float facing[3] = {(float)ahead.x, (float)ahead.y, (float)ahead.z};
        const float up[3] = {(float)above.x, (float)above.y, (float)above.z};
        // After a failure the sound stays as it was, and the game goes on.
        (void)karst_mixer_listen(self->mixer, game_eye(play), facing, up);
        (void)karst_mixer_update(self->mixer);
    }
}
