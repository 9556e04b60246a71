// Measuring the acoustics on a worker. It holds the lock only between one voice and the next.
#include "audio/mixer.h"

#include "world/world.h"

// Gives the lock up meanwhile. A voice behind unloaded chunks is heard as it last was, or not at
// all.
static karst_result hear_voice(karst_mixer *mixer, karst_slot *slot) {
    const karst_voice voice = slot->voice;
    const karst_point listener = mixer->listener.position, source = slot_position(mixer, slot);
    karst_hearing hearing = {.size = sizeof hearing};
    karst_mutex_unlock(&mixer->lock);
    if (slot->detour_voice != voice) {
        slot->detour_voice = voice;
        slot->detour = (karst_detour){0};
    }
    karst_result result =
        karst_acoustics_hear(mixer->acoustics, listener, source, &slot->detour, &hearing);
    karst_mutex_lock(&mixer->lock);
    if (slot->voice == voice) {
        slot->hearing = result == KARST_OK ? hearing : slot->hearing;
        slot->is_heard = true;
    }
    return result == KARST_ERROR_NOT_LOADED ? KARST_OK : result;
}

static void note_failure(karst_mixer *mixer, karst_result result) {
    if (result != KARST_OK) {
        karst_failure_keep(&mixer->failure, result);
    }
}

// New voices go first, and start at once, as the others' searches may take many milliseconds.
static void start_new_voices(karst_mixer *mixer) {
    bool has_any = false;
    for (karst_slot *slot = mixer->slots; slot < mixer->slots + mixer->slot_count; slot++) {
        if (slot->voice != 0 && !slot->is_heard) {
            note_failure(mixer, hear_voice(mixer, slot));
            has_any = true;
        }
    }
    if (has_any) {
        karst_mixer_plan(mixer);
    }
}

// Hold the lock, which it gives up meanwhile.
static void measure(karst_mixer *mixer) {
    const karst_point listener = mixer->listener.position;
    karst_chamber chamber = mixer->chamber;
    karst_mutex_unlock(&mixer->lock);
    karst_result result = karst_acoustics_measure(mixer->acoustics, listener, &chamber);
    karst_mutex_lock(&mixer->lock);
    note_failure(mixer, result);
    mixer->chamber = chamber;
    uint64_t known = 0;
    for (karst_slot *slot = mixer->slots; slot < mixer->slots + mixer->slot_count; slot++) {
        if (known != mixer->voices_started && !mixer->desc.is_offline) {
            known = mixer->voices_started;
            start_new_voices(mixer);
        }
        if (slot->voice != 0 && slot->state != VOICE_STOLEN) {
            note_failure(mixer, hear_voice(mixer, slot));
        }
    }
    karst_mixer_plan(mixer);
    mixer->is_measuring = false;
    karst_condition_wake_all(&mixer->has_measured);
}

static void run_job(karst_job *job) {
    karst_mixer *mixer = OWNER_OF(job, karst_mixer, job);
    karst_mutex_lock(&mixer->lock);
    measure(mixer);
    karst_mutex_unlock(&mixer->lock);
}

karst_result karst_mixer_update(karst_mixer *mixer) {
    REQUIRE(mixer);
    karst_mutex_lock(&mixer->lock);
    karst_mixer_reap(mixer);
    if (!mixer->acoustics || mixer->is_measuring) {
        karst_mixer_plan(mixer);
    } else if (mixer->desc.is_offline || karst_jobs_workers(mixer->desc.world->jobs) == 0) {
        mixer->is_measuring = true;
        measure(mixer);
    } else {
        karst_mixer_plan(mixer); // A turn of the head does not wait for the worker.
        mixer->job.run = run_job;
        karst_result result = karst_jobs_submit(mixer->desc.world->jobs, &mixer->job);
        note_failure(mixer, result);
        mixer->is_measuring = result == KARST_OK;
    }
    karst_result result = karst_failure_raise(&mixer->failure);
    mixer->failure.result = KARST_OK;
    karst_mutex_unlock(&mixer->lock);
    return result;
}

void karst_mixer_halt(karst_mixer *mixer) {
    if (mixer->is_measuring && karst_jobs_cancel(mixer->desc.world->jobs, &mixer->job)) {
        mixer->is_measuring = false;
    }
    while (mixer->is_measuring) {
        karst_condition_wait(&mixer->has_measured, &mixer->lock);
    }
}
