// Printing the figures of a run, and of each of its frames.
#include "sandbox/figures.h"

#include "common/edits.h"
#include "common/places.h"
#include "common/printing.h"
#include "sandbox/brush.h"
#include "sandbox/geometry.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    double share;
} percentiles[] = {{"median", 0.5}, {"p95", 0.95}, {"p99", 0.99}, {"worst", 1}};

static double overall(const series *values, double share) {
    return series_percentile(values, SERIES_LENGTH, share);
}

static void add_number(cJSON *object, const char *key, double value) {
    cJSON_AddNumberToObject(object, key, round(value * 1000) / 1000);
}

static void add_eye(cJSON *object, karst_point eye) {
    const double place[] = {in_voxels(eye.x), in_voxels(eye.y), in_voxels(eye.z)};
    cJSON_AddItemToObject(object, "eye", cJSON_CreateDoubleArray(place, 3));
}

static void add_player(cJSON *object, const game *play) {
    const player *me = &play->player;
    add_eye(object, game_eye(play));
    add_number(object, "yaw", me->yaw * DEGREES_PER_PART);
    add_number(object, "pitch", me->pitch * DEGREES_PER_PART);
    cJSON_AddBoolToObject(object, "flying", me->flies);
    cJSON_AddStringToObject(object, "shape", shape_names[me->shape]);
    cJSON_AddStringToObject(object, "kit", kit_names[me->kit]);
    json_add_count(object, "prefabs", me->shelved);
    json_add_count(object, "rotation", me->rotation);
    cJSON_AddBoolToObject(object, "keeps_air", me->keeps_air);
    add_number(object, "radius", in_voxels(brush_radius(me)));
    cJSON_AddStringToObject(object, "material",
                            describe_material(play->world, play->slots[me->slot]).name);
    cJSON *mined = cJSON_AddObjectToObject(object, "mined");
    for (const tally_row *row = me->tally; row < me->tally + TALLY_ROWS; row++) {
        if (row->mined != 0) {
            add_number(mined, describe_material(play->world, (karst_material)row->material).name,
                       (double)row->mined);
        }
    }
}

static void add_company(cJSON *object, const company *party) {
    karst_client_stats stats = {.size = sizeof stats};
    (void)karst_client_get_stats(party->client, &stats);
    if (party->server) {
        json_add_count(object, "port", party->port);
    }
    cJSON_AddBoolToObject(object, "connected",
                          karst_client_get_state(party->client) == KARST_CLIENT_PLAYING);
    json_add_count(object, "desyncs", stats.desyncs);
    cJSON *list = cJSON_AddArrayToObject(object, "players");
    const karst_player *other;
    for (size_t i = 0; (other = karst_client_player_at(party->client, i)); i++) {
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddStringToObject(entry, "name", other->name);
        if (other->is_near) {
            add_eye(entry, other->position);
        }
        cJSON_AddItemToArray(list, entry);
    }
}

// A copy has no log, so its count is the server's.
static uint64_t count_ops(const game *play) {
    karst_client_stats stats = {.size = sizeof stats};
    if (play->client && karst_client_get_stats(play->client, &stats) == KARST_OK) {
        return stats.held_through;
    }
    karst_history history = {.size = sizeof history};
    (void)karst_world_get_history(play->world, &history);
    return history.sequence;
}

// What the trace and the summary have in common.
static cJSON *describe_moment(const session *run) {
    const view *sight = &run->view;
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "scene", run->set.scene->name);
    json_add_count(object, "frames", run->frames);
    json_add_count(object, "ticks", run->ticks);
    json_add_count(object, "ops", count_ops(&run->set.play));
    json_add_hash(object, "hash", karst_world_hash(sight->world));
    add_player(object, &run->set.play);
    if (run->set.party) {
        add_company(object, run->set.party);
    }
    const int size[] = {(int)run->screen.size.width, (int)run->screen.size.height};
    cJSON_AddItemToObject(object, "size", cJSON_CreateIntArray(size, 2));
    cJSON_AddStringToObject(object, "quality", karst_quality_name((karst_quality)sight->quality));
    cJSON *chosen = cJSON_AddObjectToObject(object, "chosen");
    for (size_t i = 0; i < KNOB_COUNT; i++) {
        cJSON_AddStringToObject(chosen, knobs[i].option + 2,
                                knobs[i].choices[sight->options->chosen.of[i]]);
    }
    add_number(object, "scale", view_scale(sight));
    json_add_count(object, "resident_chunks", sight->stream.resident_chunks);
    json_add_count(object, "waiting_chunks", sight->stream.waiting_chunks);
    json_add_count(object, "bytes", karst_world_used_bytes(sight->world));
    json_add_count(object, "gpu_bytes", sight->mirror.used_bytes + sight->meshes.used_bytes);
    add_number(object, "pressure", sight->stream.pressure);
    return object;
}

status trace_frame(const session *run) {
    const timings *times = run->view.timings;
    cJSON *object = describe_moment(run);
    add_number(object, "frame_ms", series_value(&times->frame, 0));
    add_number(object, "game_ms", series_value(&times->game, 0));
    add_number(object, "gpu_ms", series_value(&times->gpu, 0));
    uint64_t durable = 0;
    (void)karst_world_last_saved(run->view.world, &durable);
    json_add_count(object, "durable_ops", durable);
    cJSON_AddBoolToObject(object, "hidden", run->screen.is_hidden);
    char *text = cJSON_PrintUnformatted(object);
    bool is_written = fprintf(run->trace, "%s\n", text) >= 0 && fflush(run->trace) == 0;
    cJSON_free(text);
    cJSON_Delete(object);
    return is_written ? STATUS_OK
                      : FAILED("cannot write %s: %s", run->settings.trace, strerror(errno));
}

static void add_percentiles(cJSON *object, const char *key, const series *values) {
    cJSON *spread = cJSON_AddObjectToObject(object, key);
    for (size_t i = 0; i < LENGTH_OF(percentiles); i++) {
        add_number(spread, percentiles[i].name, overall(values, percentiles[i].share));
    }
}

static void print_json(const session *run) {
    const timings *times = run->view.timings;
    cJSON *object = describe_moment(run);
    cJSON_AddStringToObject(object, "device", karst_renderer_device_name(run->view.renderer));
    add_number(object, "first_frame_ms", run->first_frame_ms);
    add_percentiles(object, "frame_ms", &times->frame);
    add_percentiles(object, "game_ms", &times->game);
    cJSON *passes = cJSON_AddObjectToObject(object, "passes_ms");
    for (uint32_t pass = 0; pass < times->pass_count; pass++) {
        add_number(passes, karst_pass_name(pass), overall(&times->passes[pass], 0.5));
    }
    if (run->set.replay) {
        cJSON_AddBoolToObject(object, "matches",
                              playthrough_matches(&run->set.record, &run->set.play));
    }
    json_print(object);
}

static void print_percentiles(const char *name, const series *values) {
    printf("%-8s", name);
    for (size_t i = 0; i < LENGTH_OF(percentiles); i++) {
        printf("%s %s %.2f", i == 0 ? "" : ",", percentiles[i].name,
               overall(values, percentiles[i].share));
    }
    printf(" ms\n");
}

static void print_words(const session *run) {
    const view *sight = &run->view;
    printf("scene    %s: %s ticks, %s frames\n", run->set.scene->name, grouped(run->ticks).text,
           grouped(run->frames).text);
    printf("device   %s\n", karst_renderer_device_name(sight->renderer));
    printf("picture  %ux%u at %.0f%%, %s quality; the first after %.0f ms\n",
           run->screen.size.width, run->screen.size.height, view_scale(sight) * 100,
           karst_quality_name((karst_quality)sight->quality), run->first_frame_ms);
    print_percentiles("frame", &sight->timings->frame);
    print_percentiles("game", &sight->timings->game);
    printf("GPU     ");
    for (uint32_t pass = 0; pass < sight->timings->pass_count; pass++) {
        printf("%s %s %.2f", pass == 0 ? "" : ",", karst_pass_name(pass),
               overall(&sight->timings->passes[pass], 0.5));
    }
    printf(" ms\nchunks   %s resident, %s waiting; %.0f MiB, and %.0f MiB on the GPU\n",
           grouped(sight->stream.resident_chunks).text, grouped(sight->stream.waiting_chunks).text,
           (double)karst_world_used_bytes(sight->world) / (1 << 20),
           (double)(sight->mirror.used_bytes + sight->meshes.used_bytes) / (1 << 20));
    bool matches = run->set.replay && playthrough_matches(&run->set.record, &run->set.play);
    printf("hash     %016" PRIx64 " after %s ops%s\n", karst_world_hash(sight->world),
           grouped(count_ops(&run->set.play)).text, matches ? "; the replay matches" : "");
}

void print_figures(const session *run) {
    (run->settings.json ? print_json : print_words)(run);
}
