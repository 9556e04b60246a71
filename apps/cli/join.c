// karst join: plays a script on a server, and reports what the server made of each op.
#include "cli/commands.h"
#include "cli/online.h"
#include "common/address.h"
#include "common/edits.h"
#include "common/places.h"
#include "common/printing.h"

#include <karst/net.h>
#include <karst/stream.h>
#include <karst/udp.h>

#include <inttypes.h>
#include <stdio.h>

enum { FRAME_MS = 4, SIMULATION_RATE = 30, HASHED_AT_ONCE = 256 };

typedef struct join_run {
    const char *address, *path;
    karst_udp_desc udp;
    karst_client_desc desc;
    uint32_t threads, stay_seconds, timeout_seconds, patience_seconds;
    bool json, has_position;

    server_address server;
    edits list;
    karst_transport transport;
    karst_client *client;
    double clock; // As far as the client has been told.
    uint32_t joins;
    size_t index;               // Of the op in hand.
    const karst_event *verdict; // Of the last frame, or NULL.
    char closing[256];          // Why the client has closed.
} join_run;

static karst_client_stats stats_of(const join_run *run) {
    karst_client_stats stats = {.size = sizeof stats};
    (void)karst_client_get_stats(run->client, &stats);
    return stats;
}

// Frames ------------------------------------------------------------------------------------------

static void take_event(join_run *run, const karst_event *event) {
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
    const karst_event *event;
    for (size_t i = 0; (event = karst_client_event(run->client, i)); i++) {
        take_event(run, event);
    }
    return STATUS_OK;
}

static status frame(join_run *run) {
    return is_over(run)
               ? FAILED("%s: %s", run->address, is_closed(run) ? run->closing : "interrupted")
               : update(run);
}

static status wait_for(join_run *run, double seconds) {
    for (double end = run->clock + seconds; run->clock < end;) {
        STEP(frame(run));
    }
    return STATUS_OK;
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

static uint32_t line_of(const join_run *run) {
    return karst_script_line(run->list.script, run->index);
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
                          line_of(run));
        }
        run->desc.position = run->has_position ? run->desc.position : place_of(&op);
        run->has_position = true;
    }
    return STATUS_OK;
}

static void print_verdict(const join_run *run) {
    static const char *const keys[] = {"removed", "added"};
    const karst_event *verdict = run->verdict;
    cJSON *object = cJSON_CreateObject();
    json_add_count(object, "seq", verdict->sequence);
    if (!run->json && verdict->sequence == 0) {
        printf("line %u: the tool met nothing within its reach", line_of(run));
    } else if (!run->json) {
        printf("line %u: op %" PRIu64, line_of(run), verdict->sequence);
    }
    for (size_t k = 0; k < LENGTH_OF(keys); k++) {
        cJSON *tally = cJSON_AddObjectToObject(object, keys[k]);
        for (size_t i = 0; i < verdict->yield_count; i++) {
            const karst_yield *yield = &verdict->yields[i];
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
    json_add_count(object, "line", line_of(run));
    if (run->json) {
        json_print(object);
    } else {
        cJSON_Delete(object);
        printf("\n");
    }
}

static status ask(join_run *run, const karst_op *op) {
    STEP(wait_until_playing(run));
    STEP(check(karst_client_move(run->client, place_of(op), 0, 0)));
    STEP(check(karst_client_request(run->client, op, NULL)));
    do {
        STEP(frame(run));
    } while (!run->verdict);
    return STATUS_OK;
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
    STEP(ask(run, &op));
    while (is_worth_another_try(run, &op)) {
        STEP(wait_for(run, 0.5));
        STEP(ask(run, &op));
    }
    if (run->verdict->verdict != KARST_ACCEPTED) {
        return FAILED("%s:%u: the op was %s", run->list.name, line_of(run),
                      karst_verdict_text(run->verdict->verdict));
    }
    print_verdict(run);
    return flush_output();
}

static status play_script(join_run *run) {
    STEP(edits_check(&run->list, karst_client_world(run->client)));
    double rested = 0; // When the server's allowance would be whole again.
    for (run->index = 0; run->index < karst_script_count(run->list.script); run->index++) {
        uint32_t ticks = karst_script_ticks(run->list.script, run->index);
        uint32_t rate = stats_of(run).requests_per_second;
        if (ticks != 0) {
            STEP(wait_for(run, (double)ticks / SIMULATION_RATE));
            continue;
        }
        STEP(wait_for(run, rested - 0.5 - run->clock));
        rested = (rested > run->clock ? rested : run->clock) + (rate != 0 ? 1.0 / rate : 0);
        STEP(play_op(run));
    }
    return STATUS_OK;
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
               stats.player, REGION_ARGUMENTS(stats.view), stats.sequence, hash,
               grouped(stats.fetched_chunks).text);
        return STATUS_OK;
    }
    cJSON *object = cJSON_CreateObject();
    json_add_count(object, "player", stats.player);
    json_add_box(object, "region", stats.view);
    json_add_hash(object, "hash", hash);
    json_add_count(object, "seq", stats.sequence);
    json_add_count(object, "saved", stats.saved);
    json_add_count(object, "fetched", stats.fetched_chunks);
    json_add_count(object, "desyncs", stats.desyncs);
    json_add_count(object, "joins", run->joins);
    json_print(object);
    return STATUS_OK;
}

// After a signal it waits no longer than for a silent server.
static status catch_up(join_run *run) {
    uint64_t latest = stats_of(run).latest;
    double end = run->clock + run->timeout_seconds;
    while (!is_closed(run) &&
           !(karst_client_is_settled(run->client) && stats_of(run).sequence >= latest)) {
        STEP(run->clock < end ? update(run) : frame(run));
        // A server that has been killed may come back with fewer ops.
        latest = latest < stats_of(run).latest ? latest : stats_of(run).latest;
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
    karst_world_desc world = karst_world_defaults();
    world.workers = run->threads != 0 ? run->threads - 1 : world.workers;
    run->udp.address = run->server.host;
    run->udp.port = run->server.port;
    run->udp.key = key_or_default(run->udp.key);
    run->desc.transport = &run->transport;
    run->desc.world = &world;
    run->desc.timeout_ms = 1000 * run->timeout_seconds;
    run->desc.patience_ms = 1000 * run->patience_seconds;
    STEP(check(karst_udp_dial(&run->udp, &run->transport)));
    STEP(check(karst_client_create(&run->desc, &run->client)));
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
    karst_transport_destroy(&run.transport);
    edits_release(&run.list);
    return outcome;
}

const command join_command = {
    {
        .name = "karst join",
        .summary = "Join a server, and play an edit script there",
        .details =
            "The player moves to each op and asks for it. One that the server refuses ends\n"
            "the script, and a line `tick N` waits N/30 seconds. Without a script, or after\n"
            "--stay, it prints the region that it holds and that region's hash.",
        .example = "echo 'carve sphere 0.5 0.5 0.5 10' | karst join 127.0.0.1:27450 -",
    },
    run_join,
};
