// Starting, changing, stopping and stealing voices.
#include "audio/mixer.h"

#include "base/options.h"
#include "voxel/cast.h"

void karst_voice_init(karst_voice_desc *desc, size_t size) {
    const karst_voice_desc defaults = {.gain = 1, .pitch = 1, .full_within = 1, .rolloff = 1};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static karst_result read_desc(const karst_voice_desc *theirs, karst_voice_desc *desc) {
    karst_voice_init(desc, sizeof *desc);
    TRY(karst_options_read(desc, sizeof *desc, theirs, "karst_voice_desc"));
    TRY(karst_check_range(desc->gain, 0, KARST_MAX_GAIN, "voice's gain"));
    TRY(karst_check_range(desc->pitch, 1 / KARST_MAX_PITCH, KARST_MAX_PITCH, "voice's pitch"));
    TRY(karst_check_range(desc->full_within, 0.01F, 1000, "voice's full_within"));
    TRY(karst_check_range(desc->rolloff, 0, 4, "voice's rolloff"));
    return karst_point_check(desc->position, "the voice");
}

// A stream that could never hold enough to start would stay silent.
static karst_result check_capacity(const karst_mixer *mixer, const karst_sound *sound,
                                   float pitch) {
    const double least = STREAM_LEAD * sound_step(sound, pitch, mixer->desk.rate) + 1;
    if (sound->is_stream && (double)sound->frames < least) {
        return FAIL(KARST_ERROR_LIMIT,
                    "the stream holds %zu frames, and needs %.0f at this rate and pitch",
                    sound->frames, ceil(least));
    }
    return KARST_OK;
}

static void let_stream_go(karst_slot *slot) {
    if (slot->holds_stream) {
        counter_set(&slot->desc.sound->is_taken, false);
        slot->holds_stream = false;
    }
}

void karst_slot_free(karst_slot *slot) {
    if (slot->voice != 0) {
        let_stream_go(slot);
        karst_sound_release(slot->desc.sound);
        slot->voice = 0;
    }
}

void karst_mixer_reap(karst_mixer *mixer) {
    for (karst_slot *slot = mixer->slots; slot < mixer->slots + mixer->slot_count; slot++) {
        if (counter_get(&slot->over) == (int64_t)slot->voice) {
            karst_slot_free(slot);
        } else if (counter_get(&slot->run_out) == (int64_t)slot->voice) {
            let_stream_go(slot);
        }
    }
}

static bool is_playing(const karst_slot *slot) {
    return slot->state == VOICE_PLAYING && counter_get(&slot->run_out) != (int64_t)slot->voice;
}

static void end_voice(karst_slot *slot, karst_voice_state state) {
    slot->state = MAX(slot->state, state);
    if (!slot->is_in_score) {
        karst_slot_free(slot);
    }
}

// Voices of which only echoes are left go first, and of equals the oldest.
static bool matters_less(const karst_slot *a, const karst_slot *b) {
    if (is_playing(a) != is_playing(b)) {
        return is_playing(b);
    }
    if (a->desc.priority != b->desc.priority) {
        return a->desc.priority < b->desc.priority;
    }
    return a->loudness != b->loudness ? a->loudness < b->loudness : a->voice < b->voice;
}

// Finds a free slot, and the voice that must go, if one must.
static karst_result find_room(karst_mixer *mixer, int32_t priority, karst_slot **vacant,
                              karst_slot **victim) {
    uint32_t sounding = 0;
    *vacant = *victim = NULL;
    for (karst_slot *slot = mixer->slots; slot < mixer->slots + mixer->slot_count; slot++) {
        if (slot->voice == 0) {
            *vacant = *vacant ? *vacant : slot;
        } else if (slot->state != VOICE_STOLEN) {
            sounding++;
            *victim = !*victim || matters_less(slot, *victim) ? slot : *victim;
        }
    }
    *victim = sounding >= mixer->desc.voices ? *victim : NULL;
    if (*victim && is_playing(*victim) && (*victim)->desc.priority > priority) {
        return FAIL(KARST_ERROR_LIMIT, "too many voices: all %u have a higher priority",
                    mixer->desc.voices);
    }
    *vacant = *victim && !(*victim)->is_in_score ? *victim : *vacant;
    return *vacant ? KARST_OK
                   : FAIL(KARST_ERROR_LIMIT,
                          "too many voices: those that were stolen have yet to fade out");
}

static void start_voice(karst_mixer *mixer, karst_slot *slot, const karst_voice_desc *desc) {
    counter_add(&desc->sound->references, 1);
    slot->voice = ++mixer->voices_started * mixer->slot_count + (size_t)(slot - mixer->slots);
    slot->desc = *desc;
    slot->state = VOICE_PLAYING;
    slot->is_heard = !mixer->acoustics;
    slot->is_in_score = false;
    slot->holds_stream = desc->sound->is_stream;
    slot->loudness = desc->gain;
    const float gain = mixer->acoustics ? 0 : 1;
    slot->hearing = (karst_hearing){.gain = {gain, gain, gain}, .mouth = desc->position};
    karst_ring ring = slot->track.ring;
    memset(ring.samples, 0, (ring.length + RING_GUARD) * sizeof *ring.samples);
    slot->track = (karst_track){.playback = karst_playback_start(desc->sound), .ring = ring};
}

static karst_result play(karst_mixer *mixer, const karst_voice_desc *desc, karst_voice *voice) {
    karst_slot *slot, *victim;
    karst_mixer_reap(mixer);
    TRY(find_room(mixer, desc->priority, &slot, &victim));
    if (desc->sound->is_stream && !counter_swap_if(&desc->sound->is_taken, false, true)) {
        return FAIL(KARST_ERROR_BUSY, "another voice still plays this stream, or is fading out");
    }
    if (victim) {
        end_voice(victim, VOICE_STOLEN);
    }
    start_voice(mixer, slot, desc);
    *voice = slot->voice;
    return KARST_OK;
}

karst_result karst_mixer_play(karst_mixer *mixer, const karst_voice_desc *desc,
                              karst_voice *voice) {
    karst_voice ignored;
    voice = voice ? voice : &ignored;
    *voice = 0;
    REQUIRE(mixer);
    karst_voice_desc whole;
    TRY(read_desc(desc, &whole));
    REQUIRE(desc->sound);
    TRY(check_capacity(mixer, whole.sound, whole.pitch));
    karst_mutex_lock(&mixer->lock);
    karst_result result = play(mixer, &whole, voice);
    karst_mutex_unlock(&mixer->lock);
    return result;
}

// Takes the lock, and gives the voice's slot or NULL.
static karst_slot *lock_voice(karst_mixer *mixer, karst_voice voice) {
    karst_mutex_lock(&mixer->lock);
    karst_slot *slot = &mixer->slots[voice % mixer->slot_count];
    return voice != 0 && slot->voice == voice ? slot : NULL;
}

karst_result karst_voice_change(karst_mixer *mixer, karst_voice voice,
                                const karst_voice_desc *desc) {
    REQUIRE(mixer);
    karst_voice_desc whole;
    TRY(read_desc(desc, &whole));
    karst_slot *slot = lock_voice(mixer, voice);
    karst_result result = slot ? check_capacity(mixer, slot->desc.sound, whole.pitch) : KARST_OK;
    if (slot && result == KARST_OK) {
        whole.sound = slot->desc.sound;
        slot->desc = whole;
    }
    karst_mutex_unlock(&mixer->lock);
    return result;
}

karst_result karst_voice_move(karst_mixer *mixer, karst_voice voice, karst_point position) {
    REQUIRE(mixer);
    TRY(karst_point_check(position, "the voice"));
    karst_slot *slot = lock_voice(mixer, voice);
    if (slot) {
        slot->desc.position = position;
    }
    karst_mutex_unlock(&mixer->lock);
    return KARST_OK;
}

void karst_voice_stop(karst_mixer *mixer, karst_voice voice) {
    karst_slot *slot = lock_voice(mixer, voice);
    if (slot) {
        end_voice(slot, VOICE_STOPPED);
    }
    karst_mutex_unlock(&mixer->lock);
}

bool karst_voice_is_playing(karst_mixer *mixer, karst_voice voice) {
    const karst_slot *slot = lock_voice(mixer, voice);
    bool plays = slot && is_playing(slot);
    karst_mutex_unlock(&mixer->lock);
    return plays;
}

karst_result karst_voice_get_hearing(karst_mixer *mixer, karst_voice voice,
                                     karst_hearing *hearing) {
    REQUIRE(mixer);
    karst_hearing whole;
    TRY(karst_options_read(&whole, sizeof whole, hearing, "karst_hearing"));
    const karst_slot *slot = lock_voice(mixer, voice);
    const bool is_known = slot && slot->hearing.size != 0;
    if (is_known) {
        karst_options_write(hearing, hearing->size, &slot->hearing, sizeof slot->hearing);
    }
    karst_mutex_unlock(&mixer->lock);
    return is_known ? KARST_OK
                    : FAIL(KARST_ERROR_NOT_FOUND,
                           "the voice is over, or has not been heard in a loaded world");
}
