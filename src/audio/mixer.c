// Making a mixer, and what holds for all its voices: the listener and the balance.
#include "audio/mixer.h"

#include "base/options.h"
#include "voxel/cast.h"

#include <karst/world.h>

#define LONGEST_PATH_SECONDS 0.7 // 240 m: across a cube of 100 m, and back from its far wall.
#define GAIN_SECONDS 0.015
#define EAR_SECONDS 0.006
#define PATH_SECONDS 0.06 // Several frames of a game, whose steps would be heard as a wobble.
#define MOST_DECIBELS 120.0F

enum { LEAST_SPARE_SLOTS = 8 };

void karst_mixer_init(karst_mixer_desc *desc, size_t size) {
    const karst_mixer_desc defaults = {.voxel_size = 0.1F, .rate = 48000, .voices = 64};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

void karst_balance_init(karst_balance *balance, size_t size, karst_balance_preset preset) {
    karst_balance defaults = {.free_paths = {4 * 2 / 3.0F, 100 * 2 / 3.0F}};
    if (preset == KARST_BALANCE_PLAY) {
        defaults.echoes[0] = 30;
        defaults.echoes[1] = 6;
        defaults.tail[0] = -15;
    } else {
        defaults.ceiling = MOST_DECIBELS;
    }
    karst_options_write(balance, size, &defaults, sizeof defaults);
}

static karst_result read_desc(const karst_mixer_desc *theirs, karst_mixer_desc *desc) {
    karst_mixer_init(desc, sizeof *desc);
    TRY(karst_options_read(desc, sizeof *desc, theirs, "karst_mixer_desc"));
    TRY(karst_rate_check(desc->rate));
    if (desc->voices < 1 || desc->voices > KARST_MAX_VOICES) {
        return FAIL(KARST_ERROR_LIMIT, "a mixer has from 1 to %d voices, and not %u",
                    KARST_MAX_VOICES, desc->voices);
    }
    if (desc->output != KARST_HEADPHONES && desc->output != KARST_SPEAKERS) {
        return FAIL(KARST_ERROR_ARGUMENT, "%d is neither headphones nor speakers", desc->output);
    }
    if (desc->world) {
        desc->voxel_size = karst_world_voxel_size(desc->world);
        return KARST_OK;
    }
    return karst_check_range(desc->voxel_size, 1e-6F, 1e6F, "voxel size");
}

static karst_result set_up_desk(karst_mixer *mixer) {
    karst_desk *desk = &mixer->desk;
    desk->rate = mixer->desc.rate;
    desk->kernels = karst_audio_kernels_best();
    karst_twiddles_init(&desk->twiddles);
    desk->crossovers = karst_crossovers_at(desk->rate);
    desk->gain_pace = glide_pace(GAIN_SECONDS, desk->rate);
    desk->ear_pace = glide_pace(EAR_SECONDS, desk->rate);
    desk->path_pace = glide_pace(PATH_SECONDS, desk->rate);
    return mixer->desc.output == KARST_HEADPHONES
               ? karst_head_load(&desk->head, &mixer->heap, mixer->desc.head, mixer->desc.rate)
               : KARST_OK;
}

// Eight around the ears, four for the floor, and four for the roof.
static void aim_bus(karst_mixer *mixer, size_t index) {
    static const float degrees[BUSES][2] = {
        {0, 0},    {45, 0},    {90, 0},    {135, 0},   {180, 0}, {225, 0},  {270, 0},  {315, 0},
        {45, -40}, {135, -40}, {225, -40}, {315, -40}, {0, 40},  {120, 40}, {240, 40}, {0, 90}};
    const float yaw = degrees[index][0] * (float)(PI / 180);
    const float pitch = degrees[index][1] * (float)(PI / 180);
    karst_bus *bus = &mixer->buses[index];
    bus->direction = (karst_vector){sinf(yaw) * cosf(pitch), sinf(pitch), -cosf(yaw) * cosf(pitch)};
    bus->aim = karst_aim_at(&mixer->desk, bus->direction, 1);
    bus->ears = karst_ears_at(&bus->aim);
    bus->colour = karst_tone_of((float[]){1, 1, 1});
}

static uint32_t ring_length_for(double frames) {
    uint32_t length = RING_GUARD;
    while (ring_longest_delay(length) < frames) {
        length *= 2;
    }
    return length;
}

static karst_ring take_ring(float **samples, uint32_t length) {
    karst_ring ring = {.samples = *samples, .length = length};
    *samples += length + RING_GUARD;
    return ring;
}

static karst_result set_up_memory(karst_mixer *mixer) {
    enum { ALIGNMENT = 64 };
    const karst_mixer_desc *desc = &mixer->desc;
    const double for_ears = LEAST_DELAY + ceil(LONGEST_EAR_DELAY * desc->rate);
    const double for_paths =
        desc->world || desc->propagates ? LONGEST_PATH_SECONDS * desc->rate : 0;
    const uint32_t bus_length = ring_length_for(for_ears);
    const uint32_t track_length = ring_length_for(for_ears + for_paths);
    const size_t network = desc->world ? karst_network_floats(desc->rate) : 0;
    mixer->longest_delay = ring_longest_delay(track_length) - (uint32_t)for_ears;
    mixer->slot_count = desc->voices + MAX(desc->voices / 4, LEAST_SPARE_SLOTS);
    mixer->sample_count = mixer->slot_count * (track_length + RING_GUARD) +
                          BUSES * (size_t)(bus_length + RING_GUARD) + 2 * network + ALIGNMENT;
    mixer->slots = karst_allocate_zeroed(&mixer->heap, mixer->slot_count * sizeof *mixer->slots);
    mixer->cues = karst_allocate_zeroed(&mixer->heap, 3 * mixer->slot_count * sizeof *mixer->cues);
    mixer->samples = karst_allocate_zeroed(&mixer->heap, mixer->sample_count * sizeof(float));
    if (!mixer->slots || !mixer->cues || !mixer->samples) {
        return FAIL_MEMORY();
    }
    float *samples = mixer->samples + (0 - (uintptr_t)mixer->samples) % ALIGNMENT / sizeof(float);
    for (size_t i = 0; i < mixer->slot_count; i++) {
        mixer->slots[i].track.ring = take_ring(&samples, track_length);
    }
    for (size_t i = 0; i < BUSES; i++) {
        mixer->buses[i].ring = take_ring(&samples, bus_length);
        aim_bus(mixer, i);
    }
    mixer->tail.networks[0].memory = samples;
    mixer->tail.networks[1].memory = samples + network;
    for (size_t i = 0; i < COUNT_OF(mixer->scores); i++) {
        mixer->scores[i] =
            (karst_score){.colour = {1, 1, 1}, .cues = mixer->cues + i * mixer->slot_count};
    }
    return KARST_OK;
}

static karst_result set_up(karst_mixer *mixer) {
    karst_mutex_init(&mixer->lock);
    karst_condition_init(&mixer->has_measured);
    mixer->listener = (karst_listener){.right = {1, 0, 0}, .up = {0, 1, 0}, .back = {0, 0, 1}};
    mixer->balance = karst_balance_defaults(KARST_BALANCE_PHYSICAL);
    mixer->chamber.size = sizeof mixer->chamber;
    mixer->limiter = limiter_open();
    mixer->written = 1;
    mixer->played = 2;
    TRY(set_up_desk(mixer));
    TRY(set_up_memory(mixer));
    if (!mixer->desc.world) {
        return KARST_OK;
    }
    TRY(karst_acoustics_create(mixer->desc.world, &mixer->acoustics));
    return mixer->desc.is_offline ? KARST_OK : karst_air_update(mixer->acoustics->air);
}

karst_result karst_mixer_create(const karst_mixer_desc *desc, karst_mixer **mixer) {
    REQUIRE(mixer);
    *mixer = NULL;
    karst_mixer_desc whole;
    TRY(read_desc(desc, &whole));
    void *memory;
    TRY(karst_heap_create_owner(whole.allocator, sizeof **mixer, &memory));
    karst_mixer *made = memory;
    made->desc = whole;
    karst_result result = set_up(made);
    if (result != KARST_OK) {
        karst_mixer_destroy(made);
        return result;
    }
    *mixer = made;
    return KARST_OK;
}

void karst_mixer_destroy(karst_mixer *mixer) {
    if (!mixer) {
        return;
    }
    karst_mutex_lock(&mixer->lock);
    karst_mixer_halt(mixer);
    for (size_t i = 0; mixer->slots && i < mixer->slot_count; i++) {
        karst_slot_free(&mixer->slots[i]);
    }
    karst_mutex_unlock(&mixer->lock);
    karst_acoustics_destroy(mixer->acoustics);
    karst_head_release(&mixer->desk.head, &mixer->heap);
    karst_release(&mixer->heap, mixer->slots, mixer->slot_count * sizeof *mixer->slots);
    karst_release(&mixer->heap, mixer->cues, 3 * mixer->slot_count * sizeof *mixer->cues);
    karst_release(&mixer->heap, mixer->samples, mixer->sample_count * sizeof(float));
    karst_condition_destroy(&mixer->has_measured);
    karst_mutex_destroy(&mixer->lock);
    karst_heap_destroy_owner(mixer, sizeof *mixer);
}

karst_result karst_mixer_listen(karst_mixer *mixer, karst_point position, const float facing[3],
                                const float up[3]) {
    REQUIRE(mixer);
    REQUIRE(facing);
    TRY(karst_point_check(position, "the listener"));
    const karst_vector back = vector_scale(vector_unit(vector_load(facing)), -1);
    karst_vector right =
        vector_cross(up ? vector_unit(vector_load(up)) : vector_along_axis(1, 1), back);
    if (!(vector_length(right) > 1e-6F)) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "the listener's facing and up must be numbers, not zero and not parallel");
    }
    right = vector_unit(right);
    karst_mutex_lock(&mixer->lock);
    mixer->listener = (karst_listener){position, right, vector_cross(back, right), back};
    karst_mutex_unlock(&mixer->lock);
    return KARST_OK;
}

karst_result karst_mixer_set_balance(karst_mixer *mixer, const karst_balance *balance) {
    REQUIRE(mixer);
    karst_balance whole = karst_balance_defaults(KARST_BALANCE_PHYSICAL);
    TRY(karst_options_read(&whole, sizeof whole, balance, "karst_balance"));
    TRY(karst_check_range(whole.free_paths[0], 0.01F, 1000, "small free path"));
    TRY(karst_check_range(whole.free_paths[1], 1.01F * whole.free_paths[0], 2000,
                          "large free path"));
    for (size_t i = 0; i < 2; i++) {
        TRY(karst_check_range(whole.echoes[i], -MOST_DECIBELS, 40, "echoes' level"));
        TRY(karst_check_range(whole.tail[i], -MOST_DECIBELS, 40, "tail's level"));
    }
    TRY(karst_check_range(whole.ceiling, -MOST_DECIBELS, MOST_DECIBELS, "ceiling"));
    karst_mutex_lock(&mixer->lock);
    mixer->balance = whole;
    karst_mutex_unlock(&mixer->lock);
    return KARST_OK;
}

uint32_t karst_mixer_latency(const karst_mixer *mixer) {
    return LEAST_DELAY + LOOK_AHEAD + (mixer->desk.head.bearings ? HEAD_LEAD : 0);
}

karst_result karst_mixer_get_chamber(karst_mixer *mixer, karst_chamber *chamber) {
    REQUIRE(mixer);
    karst_chamber ignored;
    TRY(karst_options_read(&ignored, sizeof ignored, chamber, "karst_chamber"));
    karst_mutex_lock(&mixer->lock);
    karst_options_write(chamber, chamber->size, &mixer->chamber, sizeof mixer->chamber);
    karst_mutex_unlock(&mixer->lock);
    return KARST_OK;
}
