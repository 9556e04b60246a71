// karst join: plays a script on a server, and reports what the server made of each op.
#include "cli/commands.h"
#include "common/address.h"
#include "common/edits.h"
#include "common/places.h"
#include "common/printing.h"
#include "common/signals.h"
#include "common/source.h"

#include <karst/net.h>
#include <karst/stream.h>
#include <karst/udp.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FRAME_MS = 4, SIMULATION_RATE = 30, HASHED_AT_ONCE = 256 };

// An op that the server has applied.
typedef struct receipt {
    size_t index; // In the script.
    uint64_t sequence;
    karst_yield *yields;
    size_t yield_count;
} receipt;

typedef struct join_run {
    const char *address, *path;
    karst_udp_desc udp;
    karst_client_desc desc;
    uint32_t threads, stay_seconds, timeout_seconds, patience_seconds;
    bool json, has_position;

    server_address server;
    edits list;
    karst_transport *transport;
    karst_client *client;
    double clock; // As far as the client has been told.
    uint32_t joins;
    const karst_client_event *verdict; // Of the last frame, or NULL.
    char closing[256];                 // Why the client has closed.

    size_t index, end;     // The op in hand, and the one before which the script stops.
    karst_verdict refusal; // Of the one at `end`.
    double due, rested;    // When to go on, and when the server's allowance would be whole again.
    receipt *receipts;     // Those from `printed` to `accepted` wait for the server to save them.
    size_t printed, accepted;
    uint32_t restarts; // Of the server, that have been made up for.
} join_run;

static karst_client_stats stats_of(const join_run *run) {
    karst_client_stats stats = {.size = sizeof stats};
    (void)karst_client_get_stats(run->client, &stats);
    return stats;
}

// Frames ------------------------------------------------------------------------------------------

static void take_event(join_run *run, const karst_client_event *event) {
    const char *text = event->bytes;
    if (event->kind == KARST_EVENT_VERDICT) {
        run->verdict = event;
    } else if (event->kind == KARST_EVENT_JOINED && run->joins++ != 0) {
        note("joined again");
    } else if (event->kind == KARST_EVENT_DISCONNECTED) {
        note("lost the server (%s), and reconnecting", text);
    } else if (event->kind == KARST_EVENT_CLOSED) {
        (void)snprintf(run->closing, sizeof run->closing, "%s", text);
    } else if (event->kind == KARST_EVENT_MESSAGE && is_plain_text(text, event->byte_count)) {
        note("the server says: %s", text);
    } else if (event->kind == KARST_EVENT_DESYNC) {
        note("chunk %d,%d,%d differed from the server's, and is being repaired", event->chunk.x,
             event->chunk.y, event->chunk.z);
    }
}

static bool is_closed(const join_run *run) {
    return karst_client_get_state(run->client) == KARST_CLIENT_CLOSED;
}

static bool is_over(const join_run *run) {
    return is_closed(run) || is_told_to_stop();
}

static status update(join_run *run) {
    sleep_until(run->clock + FRAME_MS / 1e3);
    uint32_t elapsed = (uint32_t)((seconds_now() - run->clock) * 1e3);
    run->clock += elapsed / 1e3;
    run->verdict = NULL;
    STEP(check(karst_client_update(run->client, elapsed)));
    const karst_client_event *event;
    for (size_t i = 0; (event = karst_client_event_at(run->client, i)); i++) {
        take_event(run, event);
    }
    return STATUS_OK;
}

static status frame(join_run *run) {
    return is_over(run)
               ? FAILED("%s: %s", run->address, is_closed(run) ? run->closing : "interrupted")
               : update(run);
}

static status wait_until_playing(join_run *run) {
    while (karst_client_get_state(run->client) != KARST_CLIENT_PLAYING) {
        STEP(frame(run));
    }
    return STATUS_OK;
}

// The script --------------------------------------------------------------------------------------

static karst_point place_of(const karst_op *op) {
    if (op->shape == KARST_SHAPE_BOX || op->shape == KARST_SHAPE_CAPSULE) {
        return (karst_point){(op->a.x + op->b.x) / 2, (op->a.y + op->b.y) / 2,
                             (op->a.z + op->b.z) / 2};
    }
    return op->shape == KARST_SHAPE_TOOL ? op->ray.origin : op->a;
}

static uint32_t line_of(const join_run *run, size_t index) {
    return karst_script_line(run->list.script, index);
}

// Also puts the player at the first op, unless --at has said where.
static status check_script(join_run *run) {
    for (run->index = 0; run->index < karst_script_count(run->list.script); run->index++) {
        karst_op op = karst_op_defaults();
        if (karst_script_ticks(run->list.script, run->index) != 0) {
            continue;
        }
        STEP(check(karst_script_op(run->list.script, run->index, &op)));
        if (op.shape == KARST_SHAPE_FIELD || op.shape == KARST_SHAPE_PREFAB) {
            return FAILED("%s:%u: a player cannot ask for a field or a stamp", run->list.name,
                          line_of(run, run->index));
        }
        run->desc.position = run->has_position ? run->desc.position : place_of(&op);
        run->has_position = true;
    }
    return STATUS_OK;
}

static void print_receipt(const join_run *run, const receipt *done) {
    static const char *const keys[] = {"removed", "added"};
    uint32_t line = line_of(run, done->index);
    cJSON *object = cJSON_CreateObject();
    json_add_count(object, "seq", done->sequence);
    if (!run->json && done->sequence == 0) {
        printf("line %u: the tool met nothing within its reach", line);
    } else if (!run->json) {
        printf("line %u: op %" PRIu64, line, done->sequence);
    }
    for (size_t k = 0; k < LENGTH_OF(keys); k++) {
        cJSON *tally = cJSON_AddObjectToObject(object, keys[k]);
        for (size_t i = 0; i < done->yield_count; i++) {
            const karst_yield *yield = &done->yields[i];
            uint64_t voxels = k == 0 ? yield->removed : yield->added;
            karst_material_desc desc =
                describe_material(karst_client_world(run->client), yield->material);
            if (voxels != 0 && run->json) {
                json_add_count(tally, desc.name, voxels);
            } else if (voxels != 0) {
                printf("; %s %s %s", keys[k], grouped(voxels).text, desc.name);
            }
        }
    }
    json_add_count(object, "line", line);
    if (run->json) {
        json_print(object);
    } else {
        cJSON_Delete(object);
        printf("\n");
    }
}

static void keep_receipt(join_run *run, const karst_client_event *verdict) {
    size_t count = verdict->yield_count;
    karst_yield *yields = count != 0 ? allocate(count, sizeof *yields) : NULL;
    if (yields) {
        memcpy(yields, verdict->yields, count * sizeof *yields);
    }
    run->receipts[run->accepted++] = (receipt){run->index, verdict->sequence, yields, count};
}

static void drop_receipts_from(join_run *run, size_t first) {
    while (run->accepted > first) {
        free(run->receipts[--run->accepted].yields);
    }
}

// A server that was killed comes back without the ops that it had not saved.
static void go_back_to_lost_ops(join_run *run, uint64_t last_kept) {
    for (size_t i = run->printed; i < run->accepted; i++) {
        if (run->receipts[i].sequence > last_kept) {
            run->index = run->receipts[i].index;
            drop_receipts_from(run, i);
            note("the server has lost the ops from line %u on, so they are asked for again",
                 line_of(run, run->index));
        }
    }
}

static status print_saved(join_run *run) {
    karst_client_stats stats = stats_of(run);
    if (stats.restarts != run->restarts) {
        run->restarts = stats.restarts;
        go_back_to_lost_ops(run, stats.started_after);
    }
    while (run->printed < run->accepted &&
           (!stats.is_saving || run->receipts[run->printed].sequence <= stats.saved)) {
        print_receipt(run, &run->receipts[run->printed]);
        free(run->receipts[run->printed++].yields);
    }
    return flush_output();
}

// A request that was lost is made again only if doing it twice is the same as doing it once.
static bool is_worth_another_try(const join_run *run, const karst_op *op) {
    karst_verdict verdict = run->verdict->verdict;
    bool is_plain = op->shape <= KARST_SHAPE_CAPSULE && op->mode != KARST_SMOOTHEN &&
                    op->mode != KARST_FLATTEN && op->blend == 0;
    return (verdict == KARST_VERDICT_LOST && (is_plain || is_over(run))) ||
           (verdict == KARST_REFUSED_RATE && stats_of(run).requests_per_second != 0);
}

static status play_op(join_run *run) {
    karst_op op;
    STEP(edits_make_op(&run->list, run->index, karst_client_world(run->client), &op));
    STEP(check(karst_client_move(run->client, place_of(&op), 0, 0)));
    STEP(check(karst_client_request(run->client, &op, NULL)));
    uint32_t rate = stats_of(run).requests_per_second;
    run->rested = (run->rested > run->clock ? run->rested : run->clock) + (rate ? 1.0 / rate : 0);
    do {
        STEP(frame(run));
    } while (!run->verdict);
    run->due = run->rested - 0.5 > run->clock ? run->rested - 0.5 : run->clock;
    if (run->verdict->verdict == KARST_ACCEPTED) {
        keep_receipt(run, run->verdict);
        run->index++;
    } else if (is_worth_another_try(run, &op)) {
        run->due = run->clock + 0.5;
    } else {
        run->end = run->index;
        run->refusal = run->verdict->verdict;
    }
    return STATUS_OK;
}

static status play_line(join_run *run) {
    uint32_t ticks = karst_script_ticks(run->list.script, run->index);
    if (ticks == 0) {
        return play_op(run);
    }
    run->due = run->clock + (double)ticks / SIMULATION_RATE;
    run->index++;
    return STATUS_OK;
}

// The ops that follow do not wait for one to be saved, but its line does.
static status play_lines(join_run *run) {
    double limit = run->timeout_seconds + run->patience_seconds;
    while (run->index < run->end || run->clock < run->due || run->printed < run->accepted) {
        bool is_playing = karst_client_get_state(run->client) == KARST_CLIENT_PLAYING;
        bool is_due = run->clock >= run->due;
        run->due =
            is_due && !is_playing ? run->clock : run->due; // The client's patience runs then.
        bool can_go_on = is_playing && is_due && run->index < run->end && !is_over(run);
        STEP(can_go_on ? play_line(run) : frame(run));
        STEP(print_saved(run));
        if (run->index == run->end && run->clock > run->due + limit) {
            return FAILED("%s: the server is not saving", run->address);
        }
    }
    return STATUS_OK;
}

static status play_script(join_run *run) {
    STEP(edits_check(&run->list, karst_client_world(run->client)));
    run->index = 0;
    run->end = karst_script_count(run->list.script);
    run->receipts = allocate(run->end + 1, sizeof *run->receipts);
    status outcome = play_lines(run);
    if (run->printed < run->accepted) {
        note("%s:%u: the ops from here to line %u were applied, but may not have been saved",
             run->list.name, line_of(run, run->receipts[run->printed].index),
             line_of(run, run->receipts[run->accepted - 1].index));
    }
    drop_receipts_from(run, run->printed);
    free(run->receipts);
    STEP(outcome);
    return run->refusal == KARST_ACCEPTED
               ? STATUS_OK
               : FAILED("%s:%u: the op was %s", run->list.name, line_of(run, run->end),
                        karst_verdict_text(run->refusal));
}

// What it holds -----------------------------------------------------------------------------------

static status hash_view(karst_world *world, karst_box view, uint64_t *sum) {
    *sum = 0;
    for (int32_t z = view.min.z; z < view.max.z; z += HASHED_AT_ONCE) {
        karst_box slab = view;
        slab.min.z = z;
        slab.max.z = clamp(z + HASHED_AT_ONCE, z, view.max.z);
        uint64_t hash;
        STEP(check(karst_world_load(world, slab, NULL)));
        STEP(check(karst_world_hash_region(world, slab, &hash)));
        STEP(check(karst_world_unload(world, slab)));
        *sum += hash;
    }
    return STATUS_OK;
}

static status print_view(const join_run *run) {
    karst_client_stats stats = stats_of(run);
    uint64_t hash;
    if (!karst_client_holds(run->client, stats.view)) {
        return FAILED("%s: it ended before all of the view had arrived", run->address);
    }
    STEP(hash_view(karst_client_world(run->client), stats.view, &hash));
    if (!run->json) {
        printf("player %u holds " REGION_FORMAT " at op %" PRIu64 ", with the hash %016" PRIx64
               "; %s chunks were fetched\n",
               stats.player, REGION_ARGUMENTS(stats.view), stats.held_through, hash,
               grouped(stats.fetched_chunks).text);
        return STATUS_OK;
    }
    cJSON *object = cJSON_CreateObject();
    json_add_count(object, "player", stats.player);
    json_add_box(object, "region", stats.view);
    json_add_hash(object, "hash", hash);
    json_add_count(object, "seq", stats.held_through);
    json_add_count(object, "saved", stats.saved);
    json_add_count(object, "fetched", stats.fetched_chunks);
    json_add_count(object, "desyncs", stats.desyncs);
    json_add_count(object, "joins", run->joins);
    json_print(object);
    return STATUS_OK;
}

// After a signal it waits no longer than for a silent server.
static status catch_up(join_run *run) {
    uint64_t latest = stats_of(run).sequence;
    double end = run->clock + run->timeout_seconds;
    while (!is_closed(run) &&
           !(karst_client_is_settled(run->client) && stats_of(run).held_through >= latest)) {
        STEP(run->clock < end ? update(run) : frame(run));
        // A server that has been killed may come back with fewer ops.
        latest = latest < stats_of(run).sequence ? latest : stats_of(run).sequence;
    }
    return STATUS_OK;
}

static status stay(join_run *run) {
    for (double end = run->clock + run->stay_seconds; !is_over(run) && run->clock < end;) {
        STEP(update(run));
    }
    STEP(catch_up(run));
    if (run->closing[0] != '\0') {
        note("%s: %s", run->address, run->closing);
    }
    return print_view(run);
}

static status join(join_run *run) {
    STEP(parse_address(run->address, &run->server));
    if (run->path) {
        STEP(edits_load(&run->list, run->path));
        STEP(check_script(run));
    }
    karst_world_desc world = world_with_threads(run->threads);
    run->udp.address = run->server.host;
    run->udp.port = run->server.port;
    run->udp.key = key_or_default(run->udp.key);
    run->desc.timeout_ms = 1000 * run->timeout_seconds;
    run->desc.patience_ms = 1000 * run->patience_seconds;
    STEP(check(karst_udp_dial(&run->udp, &run->transport)));
    karst_client_desc desc = run->desc;
    desc.transport = run->transport;
    desc.copy = &world;
    STEP(check(karst_client_create(&desc, &run->client)));
    catch_stop_signals();
    run->clock = seconds_now();
    STEP(wait_until_playing(run));
    STEP(check(karst_world_set_budget(karst_client_world(run->client), 256 << 20)));
    STEP(run->path ? play_script(run) : STATUS_OK);
    return !run->path || run->stay_seconds != 0 ? stay(run) : STATUS_OK;
}

static status run_join(const usage *about, int argc, char **argv) {
    join_run run = {.udp = karst_udp_defaults(),
                    .desc = karst_client_defaults(),
                    .timeout_seconds = 10,
                    .patience_seconds = 15};
    run.desc.view_radius = 1;
    const argument arguments[] = {
        operand("ADDRESS:PORT", &run.address, "The server. The port is 27450 if it is left out"),
        optional(operand("SCRIPT", &run.path, "The ops to ask for, one a line; - reads stdin")),
        key_option(&run.udp.key),
        text_option("--name", "TEXT", &run.desc.name, "What the others see"),
        noticing(&run.has_position, point_option("--at", &run.desc.position, "Where to start")),
        count_option("--view", &run.desc.view_radius, 0, KARST_MAX_VIEW_RADIUS,
                     "The chunks around the player to follow. 1"),
        count_option("--stay", &run.stay_seconds, 0, UINT32_MAX,
                     "Seconds to follow the world after the script"),
        count_option("--timeout", &run.timeout_seconds, 1, 3600,
                     "Seconds of silence after which it reconnects. 10"),
        count_option("--patience", &run.patience_seconds, 1, 86400,
                     "Seconds for which it tries to reach the server. 15"),
        json_option(&run.json),
        threads_option(&run.threads),
    };
    STEP(parse_arguments(about, arguments, LENGTH_OF(arguments), argc, argv));

    status outcome = join(&run);
    karst_client_destroy(run.client);
    karst_transport_destroy(run.transport);
    edits_release(&run.list);
    return outcome;
}

const command join_command = {
    {
        .name = "karst join",
        .summary = "Join a server, and play an edit script there",
        .details =
            "The player moves to each op and asks for it. Its line is printed once the server\n"
            "has saved it. One that the server refuses ends the script, and a line `tick N`\n"
            "waits N/30 seconds. Without a script, or after --stay, it prints the region that\n"
            "it holds and that region's hash.",
        .example = "echo 'carve sphere 0.5 0.5 0.5 10' | karst join 127.0.0.1:27450 -",
    },
    run_join,
};
