// From places and acoustics to a score. Lengths are in metres, from the listener.
#include "audio/mixer.h"

#define FUSED_ECHO 0.3F // An echo that is less far behind its sound fades into it.

typedef struct plan {
    const karst_mixer *mixer;
    float wall_distances[KARST_MAX_WALLS];
    float echo_gain, tail_gain, ceiling; // Of amplitude.
} plan;

// Where a voice seems to be, and how far its sound has come before that.
typedef struct emitter {
    karst_vector place;
    float behind;
    float gain; // The hearing's gains include the falloff over a longer way, which this undoes.
} emitter;

static float from_decibels(float decibels) {
    return powf(10, decibels / 20);
}

static karst_vector metres_to(const karst_mixer *mixer, karst_point point) {
    return vector_scale(vector_between(mixer->listener.position, point), mixer->desc.voxel_size);
}

// Of length 1. What is at the listener is ahead.
static karst_vector in_head_axes(const karst_listener *listener, karst_vector offset) {
    karst_vector turned = {vector_dot(offset, listener->right), vector_dot(offset, listener->up),
                           vector_dot(offset, listener->back)};
    return vector_length(turned) > 1e-4F ? vector_unit(turned) : (karst_vector){0, 0, -1};
}

static float falloff(const karst_voice_desc *desc, float distance) {
    float share = desc->full_within / MAX(distance, desc->full_within);
    return desc->rolloff == 1 ? share : powf(share, desc->rolloff);
}

static uint32_t frames_for(const karst_mixer *mixer, float metres) {
    float frames = metres * (float)(mixer->desk.rate / KARST_SPEED_OF_SOUND) + 0.5F;
    return (uint32_t)clamp_float(frames, 0, (float)mixer->longest_delay);
}

static uint32_t nearest_bus(const karst_mixer *mixer, karst_vector direction) {
    uint32_t nearest = 0;
    float best = -INFINITY;
    for (uint32_t i = 0; i < BUSES; i++) {
        float cosine = vector_dot(direction, mixer->buses[i].direction);
        nearest = cosine > best ? i : nearest;
        best = MAX(best, cosine);
    }
    return nearest;
}

// Each wall mirrors the emitter. `skipped` is the part of the way that takes no time.
static void plan_echoes(const plan *work, const karst_voice_desc *desc, const emitter *from,
                        float skipped, float direct, karst_cue *cue) {
    const karst_mixer *mixer = work->mixer;
    const float straight = vector_length(from->place);
    float energy = 0;
    for (size_t i = 0; i < KARST_MAX_WALLS; i++) {
        const karst_wall *wall = &mixer->chamber.walls[i];
        const karst_vector normal = vector_load(wall->normal);
        const float height = work->wall_distances[i] + vector_dot(normal, from->place);
        if (wall->id == 0 || height <= 0 || work->wall_distances[i] <= 0) {
            continue;
        }
        karst_vector image = vector_subtract(from->place, vector_scale(normal, 2 * height));
        float length = vector_length(image);
        // The bus adds the least delay.
        uint32_t delay = MAX(frames_for(mixer, from->behind + length - skipped), LEAST_DELAY);
        float gain = from->gain * wall->reflection * falloff(desc, from->behind + length) *
                     clamp_float((length - straight) / FUSED_ECHO, 0, 1);
        cue->taps[i] =
            (karst_tap_cue){wall->id, nearest_bus(mixer, in_head_axes(&mixer->listener, image)),
                            delay, delay < mixer->longest_delay ? gain : 0};
        energy += cue->taps[i].gain * cue->taps[i].gain;
    }
    float most = work->ceiling * direct / sqrtf(MAX(energy, 1e-20F));
    for (size_t i = 0; i < KARST_MAX_WALLS; i++) {
        cue->taps[i].gain *= MIN(work->echo_gain, MAX(most, 1));
    }
}

static void plan_tail(const plan *work, const karst_voice_desc *desc, const emitter *from,
                      float direct, karst_cue *cue) {
    const float energy = work->mixer->chamber.tail[1];
    // Sound that comes from afar has spread before it gets into the chamber.
    const float size = MAX(work->mixer->chamber.free_path, 1);
    float spread = MIN(falloff(desc, from->behind + vector_length(from->place)) /
                           MAX(falloff(desc, 3 * size), 1e-9F),
                       1);
    // One that is at full level all over the chamber is no stronger for carrying farther still.
    float gain = work->tail_gain * from->gain * MIN(desc->full_within, size) * spread;
    float most = work->ceiling * direct / sqrtf(MAX(energy, 1e-20F));
    cue->taps[KARST_MAX_WALLS] = (karst_tap_cue){
        .send = TAIL_SEND, .delay = cue->delay, .gain = energy > 0 ? MIN(gain, most) : 0};
}

static karst_cue plan_voice(const plan *work, karst_slot *slot) {
    const karst_mixer *mixer = work->mixer;
    const karst_voice_desc *desc = &slot->desc;
    const karst_hearing *hearing = &slot->hearing;
    const karst_vector source = metres_to(mixer, slot_position(mixer, slot));
    const float share = hearing->detour_share, distance = vector_length(source);
    const karst_vector mouth = metres_to(mixer, hearing->mouth);
    const float length = distance + share * (hearing->detour_length - hearing->distance);
    const float direct = falloff(desc, distance);
    const float skipped = mixer->desc.propagates ? 0 : length;

    karst_vector towards = vector_mix(vector_unit(source), vector_unit(mouth), share);
    karst_cue cue = {.voice = slot->voice,
                     .state = slot->state,
                     .loops = desc->loops,
                     .gain = desc->gain,
                     .step = sound_step(desc->sound, desc->pitch, mixer->desk.rate),
                     .aim = karst_aim_at(&mixer->desk, in_head_axes(&mixer->listener, towards),
                                         desc->is_indirect ? 0 : direct),
                     .delay = LEAST_DELAY + frames_for(mixer, length - skipped)};
    memcpy(cue.bands, hearing->gain, sizeof cue.bands);
    slot->loudness = desc->gain * direct * MAX(hearing->gain[0], hearing->gain[1]);
    if (mixer->acoustics) {
        // A hearing's falloff is physical, however steep the voice's own is.
        const float most = MAX(length / MAX(distance, 1e-3F), 1);
        emitter from = {vector_mix(source, mouth, share), 0,
                        MIN(direct / MAX(falloff(desc, length), 1e-9F), most)};
        from.behind = MAX(length - vector_length(from.place), 0);
        plan_echoes(work, desc, &from, skipped, direct, &cue);
        plan_tail(work, desc, &from, direct, &cue);
    }
    return cue;
}

static plan plan_chamber(const karst_mixer *mixer, karst_score *score) {
    const karst_chamber *chamber = &mixer->chamber;
    const karst_balance *balance = &mixer->balance;
    float size = logf(MAX(chamber->free_path, 1e-3F) / balance->free_paths[0]) /
                 logf(balance->free_paths[1] / balance->free_paths[0]);
    // The ground under open sky is no small room, however near it is.
    size = chamber->tail[1] > 0 || chamber->openness == 0 ? clamp_float(size, 0, 1) : 1;
    plan work = {
        .mixer = mixer,
        .echo_gain = from_decibels(balance->echoes[0] * (1 - size) + balance->echoes[1] * size),
        .tail_gain = from_decibels(balance->tail[0] * (1 - size) + balance->tail[1] * size),
        .ceiling = from_decibels(balance->ceiling)};
    const karst_vector measured_at = metres_to(mixer, chamber->listener);
    for (size_t i = 0; i < KARST_MAX_WALLS; i++) {
        const karst_wall *wall = &chamber->walls[i];
        work.wall_distances[i] =
            wall->distance - vector_dot(vector_load(wall->normal), measured_at);
    }
    score->tail = (karst_tail_cue){.free_path = chamber->free_path, .energy = chamber->tail[1]};
    for (size_t band = 0; band < KARST_BANDS; band++) {
        float kept = MAX(1 - chamber->absorption[band], 0.01F);
        score->tail.decay[band] = chamber->decay[band];
        score->colour[band] = sqrtf(kept / MAX(1 - chamber->absorption[1], 0.01F));
    }
    return work;
}

void karst_mixer_plan(karst_mixer *mixer) {
    karst_score *score = &mixer->scores[mixer->written];
    const plan work = plan_chamber(mixer, score);
    for (size_t i = 0; i < mixer->slot_count; i++) {
        karst_slot *slot = &mixer->slots[i];
        slot->is_in_score = slot->voice != 0 && slot->is_heard;
        if (slot->is_in_score) {
            score->cues[i] = plan_voice(&work, slot);
        } else {
            score->cues[i].voice = 0;
        }
    }
    mixer->written = swap_score(mixer, (int64_t)mixer->written | FRESH_SCORE);
}
