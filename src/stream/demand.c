// What a consumer that chooses its own chunks asks of the streamer.
#include "stream/streamer.h"

#include <string.h>

enum { DEMANDS_STEP = 64 };

static void post(karst_streamer *streamer, const karst_chunk_key *keys, size_t count,
                 bool is_withdrawn) {
    karst_demands *demands = &streamer->desk.demands;
    for (size_t i = 0; i < count; i++) {
        demands->queue.items[demands->queue.count++] = (karst_demand){keys[i], is_withdrawn};
    }
    demands->standing = is_withdrawn ? demands->standing - count : demands->standing + count;
    streamer->desk.has_news |= count != 0;
}

karst_result karst_streamer_demand(karst_streamer *streamer, const karst_chunk_key *keys,
                                   size_t count) {
    karst_demands *demands = &streamer->desk.demands;
    karst_mutex_lock(&streamer->desk.lock);
    karst_result result = ARRAY_RESERVE(streamer->store->heap, &demands->queue,
                                        demands->queue.count + demands->standing + 2 * count);
    if (result == KARST_OK) {
        post(streamer, keys, count, false);
    }
    karst_mutex_unlock(&streamer->desk.lock);
    return result;
}

void karst_streamer_withdraw(karst_streamer *streamer, const karst_chunk_key *keys, size_t count) {
    karst_mutex_lock(&streamer->desk.lock);
    post(streamer, keys, count, true);
    karst_mutex_unlock(&streamer->desk.lock);
}

static size_t peek(karst_streamer *streamer, karst_demand *step) {
    const karst_demands *demands = &streamer->desk.demands;
    karst_mutex_lock(&streamer->desk.lock);
    size_t count = MIN(demands->queue.count - demands->met, DEMANDS_STEP);
    for (size_t i = 0; i < count; i++) {
        step[i] = demands->queue.items[demands->met + i];
    }
    karst_mutex_unlock(&streamer->desk.lock);
    return count;
}

static void strike_off(karst_streamer *streamer, size_t count) {
    karst_demands *demands = &streamer->desk.demands;
    karst_mutex_lock(&streamer->desk.lock);
    demands->met += count;
    size_t left = demands->queue.count - demands->met;
    if (left <= demands->met) {
        memmove(demands->queue.items, demands->queue.items + demands->met,
                left * sizeof *demands->queue.items);
        demands->queue.count = left;
        demands->met = 0;
    }
    karst_mutex_unlock(&streamer->desk.lock);
}

karst_result karst_demands_meet(karst_streamer *streamer, bool *did_work) {
    karst_demand step[DEMANDS_STEP];
    size_t count = peek(streamer, step);
    size_t done = 0;
    karst_result result = KARST_OK;
    while (done < count && result == KARST_OK) {
        if (step[done].is_withdrawn) {
            karst_wants_drop(&streamer->wants, step[done].key);
        } else {
            result = karst_wants_add(&streamer->wants, step[done].key);
        }
        done += result == KARST_OK;
    }
    if (done != 0) {
        strike_off(streamer, done);
        *did_work = true;
    }
    return result;
}

static karst_outlook outlook_of(const karst_viewer_desc *desc, float scale) {
    karst_outlook outlook = {.eye = karst_voxel_of(desc->position),
                             .is_cube = desc->shape == KARST_SHELL_CUBE};
    int32_t reach = 0;
    for (int32_t level = 0; level <= KARST_MAX_LEVEL; level++) {
        reach = MAX(reach, karst_viewer_reach(desc, level, scale));
        outlook.reaches[level] = reach;
    }
    return outlook;
}

karst_result karst_streamer_outlooks(karst_streamer *streamer, karst_outlooks *outlooks) {
    outlooks->count = 0;
    karst_mutex_lock(&streamer->desk.lock);
    const karst_list *viewers = &streamer->desk.viewers;
    karst_result result = ARRAY_RESERVE(streamer->store->heap, outlooks, viewers->count);
    for (karst_link *link = viewers->first; link && result == KARST_OK; link = link->next) {
        outlooks->items[outlooks->count++] = outlook_of(
            &OWNER_OF(link, karst_viewer, desk_link)->wish, streamer->desk.stats.radius_scale);
    }
    karst_mutex_unlock(&streamer->desk.lock);
    return result;
}
