// karst serve: runs a world for players, until it is told to stop.
#include "cli/commands.h"
#include "common/address.h"
#include "common/edits.h"
#include "common/printing.h"
#include "common/signals.h"
#include "common/source.h"

#include <karst/logic.h>
#include <karst/net.h>
#include <karst/save.h>
#include <karst/sim.h>
#include <karst/stream.h>
#include <karst/udp.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { SPARE_CONNECTIONS = 32, LINE_SIZE = 512, HISTORY_BYTES = 1 << 20 };

typedef struct serve_run {
    source_options options;
    karst_udp_desc udp;
    karst_server_desc desc;
    uint32_t port, reach, memory, status_seconds, ticks;
    karst_box protected_box;
    const char *module;
    bool json, is_still;

    source opened;
    karst_transport *transport;
    karst_logic *logic;
    uint32_t traps;
    karst_server *server;
    karst_server_stats told; // As the last status line had them.
    double busy_seconds, told_at;
    char failure[LINE_SIZE]; // The last that was noted, which is not noted again.
} serve_run;

// A reader that has gone away is no reason to stop the game.
FORMATTED(1) static void print_line(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vprintf(format, arguments);
    va_end(arguments);
    (void)putchar('\n');
    (void)fflush(stdout);
}

// With --json the standard output has only the final object.
#define TELL(run, ...) ((run)->json ? note : print_line)(__VA_ARGS__)

static karst_server_stats stats_of(const serve_run *run) {
    karst_server_stats stats = {.size = sizeof stats};
    (void)karst_server_get_stats(run->server, &stats);
    return stats;
}

static void tell_status(serve_run *run) {
    karst_server_stats stats = stats_of(run);
    double now = seconds_now(), seconds = now - run->told_at;
    TELL(run,
         "tick %" PRIu64 ": %u player%s, op %" PRIu64 ", saved %" PRIu64 ", %" PRIu64
         " refused, %s, %.1f kB/s sent, %.0f%% busy, %zu MiB",
         stats.tick, stats.players, stats.players == 1 ? "" : "s", stats.sequence, stats.saved,
         stats.refused, karst_world_is_at_rest(run->opened.world) ? "at rest" : "in motion",
         (double)(stats.sent_bytes - run->told.sent_bytes) / seconds / 1e3,
         100 * run->busy_seconds / seconds, karst_world_used_bytes(run->opened.world) >> 20);
    run->told = stats;
    run->told_at = now;
    run->busy_seconds = 0;
}

static void tell_comings_and_goings(const serve_run *run) {
    const karst_server_input *input;
    for (size_t i = 0; (input = karst_server_input_at(run->server, i)); i++) {
        const char *text = input->bytes;
        if (input->kind == KARST_INPUT_JOIN && input->verdict == KARST_ACCEPTED) {
            TELL(run, "player %u joined%s%s", input->player, text[0] ? " as " : "", text);
        } else if (input->kind == KARST_INPUT_LEAVE) {
            TELL(run, "player %u is gone: %s", input->player, text);
        }
    }
}

static void tell_of_logic(serve_run *run) {
    const karst_logic_event *event;
    for (size_t i = 0; run->logic && (event = karst_logic_event_at(run->logic, i)); i++) {
        if (event->kind == KARST_LOGIC_LOG) {
            note("%s: %s", run->module, event->text);
        } else if (event->kind == KARST_LOGIC_TRAPPED) {
            note("%s trapped in tick %" PRIu64 ": %s. Restart %u of %d", run->module,
                 stats_of(run).tick, event->text, ++run->traps, KARST_MAX_RESTARTS);
        } else if (event->kind == KARST_LOGIC_STOPPED) {
            note("%s trapped in tick %" PRIu64
                 ": %s. It stays stopped, and all requests are refused",
                 run->module, stats_of(run).tick, event->text);
            run->traps++;
        }
    }
}

// The server can go on after a failure, and saving is tried again.
static void note_failure(serve_run *run, karst_result result) {
    if (result != KARST_OK && strncmp(run->failure, karst_last_error(), LINE_SIZE - 1) != 0) {
        (void)snprintf(run->failure, sizeof run->failure, "%s", karst_last_error());
        note("%s", run->failure);
    }
}

static void play(serve_run *run) {
    double next = run->told_at = seconds_now();
    for (uint64_t done = 0; !is_told_to_stop() && (run->ticks == 0 || done < run->ticks); done++) {
        double start = seconds_now();
        uint64_t saved;
        note_failure(run, karst_server_tick(run->server));
        note_failure(run, karst_world_last_saved(run->opened.world, &saved));
        tell_comings_and_goings(run);
        tell_of_logic(run);
        double end = seconds_now();
        run->busy_seconds += end - start;
        if (run->status_seconds != 0 && end - run->told_at >= run->status_seconds) {
            tell_status(run);
        }
        // It makes up for a hitch of up to a second.
        next = (next < end - 1 ? end - 1 : next) + 1.0 / run->desc.tick_rate;
        sleep_until(next);
    }
}

static status open_port(serve_run *run) {
    run->udp.key = key_or_default(run->udp.key);
    run->udp.port = (uint16_t)run->port;
    run->udp.connections = run->desc.max_players + SPARE_CONNECTIONS;
    karst_result result = karst_udp_listen(&run->udp, &run->transport, &run->udp.port);
    status outcome = check(result);
    char key[KARST_MADE_KEY_SIZE];
    if (result == KARST_ERROR_ARGUMENT && karst_udp_make_key(key) == KARST_OK) {
        note("give the server and its players the same --key or KARST_KEY, such as %s", key);
    }
    return outcome;
}

static status open_logic(serve_run *run) {
    karst_logic_desc desc = karst_logic_defaults();
    desc.path = run->module;
    STEP(check(karst_logic_create(run->opened.world, &desc, &run->logic)));
    run->desc.rules = karst_logic_rules(run->logic);
    return STATUS_OK;
}

static status start(serve_run *run) {
    STEP(open_port(run));
    run->options.writable = is_world_file(run->options.name);
    // The history counts against the budget, and nothing here reads it: leave the room to chunks.
    run->options.history_bytes = HISTORY_BYTES;
    STEP(source_open(&run->opened, &run->options));
    if (!run->options.writable) {
        note("%s is no world file, so nothing will be saved (see karst new)", run->options.name);
    }
    karst_world *world = run->opened.world;
    STEP(run->module ? open_logic(run) : STATUS_OK);
    STEP(check(karst_world_set_budget(world, (size_t)run->memory << 20)));
    STEP(run->is_still ? STATUS_OK : check(simulate_in_place(world, false)));
    run->desc.transport = run->transport;
    run->desc.reach = (karst_fixed)run->reach * KARST_FIXED_ONE;
    run->desc.simulation_interval = run->is_still ? 0 : run->desc.simulation_interval;
    STEP(check(karst_server_create(world, &run->desc, &run->server)));
    return check(karst_server_protect(run->server, &run->protected_box, 1));
}

static status stop(serve_run *run) {
    karst_world *world = run->opened.world;
    karst_server_stats stats = stats_of(run);
    (void)karst_world_flush(world); // So that the goodbye can say that all is saved.
    karst_server_destroy(run->server);
    run->server = NULL;
    STEP(check(karst_world_flush(world)));
    STEP(check(karst_world_last_saved(world, &stats.saved)));
    stats.saved = run->options.writable ? stats.saved : 0;
    TELL(run, "stopped at tick %" PRIu64 ": op %" PRIu64 ", saved %" PRIu64, stats.tick,
         stats.sequence, stats.saved);
    if (run->json) {
        cJSON *object = cJSON_CreateObject();
        json_add_count(object, "port", run->udp.port);
        json_add_count(object, "tick", stats.tick);
        json_add_count(object, "seq", stats.sequence);
        json_add_count(object, "saved", stats.saved);
        json_add_count(object, "accepted", stats.accepted);
        json_add_count(object, "refused", stats.refused);
        json_add_count(object, "dropped", stats.dropped);
        json_add_count(object, "traps", run->traps);
        json_add_hash(object, "hash", karst_world_hash(world));
        json_print(object);
    }
    return STATUS_OK;
}

static status serve(serve_run *run) {
    STEP(start(run));
    catch_stop_signals();
    TELL(run, "serving %s on %s:%u", run->options.name, run->udp.address, run->udp.port);
    play(run);
    return stop(run);
}

static status run_serve(const usage *about, int argc, char **argv) {
    serve_run run = {.udp = karst_udp_defaults(),
                     .desc = karst_server_defaults(),
                     .port = KARST_DEFAULT_PORT,
                     .memory = 256,
                     .status_seconds = 5};
    karst_server_desc *desc = &run.desc;
    run.reach = (uint32_t)(desc->reach / KARST_FIXED_ONE);
    const argument arguments[] = {
        world_operand(&run.options),
        count_option("--port", &run.port, 0, UINT16_MAX, "27450; with 0, any that is free"),
        text_option("--bind", "ADDRESS", &run.udp.address, "127.0.0.1. Others need a key"),
        key_option(&run.udp.key),
        text_option("--logic", "FILE.wasm", &run.module,
                    "The game's rules, which decide on each op"),
        count_option("--players", &desc->max_players, 1, KARST_MAX_PLAYERS, "At a time. 64"),
        count_option("--view", &desc->view_radius, 0, KARST_MAX_VIEW_RADIUS,
                     "The chunks around it that a client may follow. 16"),
        count_option("--reach", &run.reach, 0, KARST_MAX_REACH, "From a player to an op. 128"),
        count_option("--max-size", &desc->max_op_size, 0, KARST_MAX_OP_SIZE,
                     "Of a player's op, along an axis. 128"),
        count_option("--rate", &desc->requests_per_second, 0, 100000,
                     "A player's ops in a second. 30"),
        region_option("--protect", &run.protected_box, "What no player may edit"),
        count_option("--simulate", &desc->simulation_radius, 0, KARST_MAX_SIMULATION_RADIUS,
                     "The chunks around a player in which things fall and flow, or 0 for all. 16"),
        flag_option("--still", &run.is_still, "Let nothing fall or flow"),
        count_option("--memory", &run.memory, 16, 1 << 20, "MiB, past which chunks unload. 256"),
        count_option("--status", &run.status_seconds, 0, 86400,
                     "Seconds between status lines, or 0 for none. 5"),
        count_option("--ticks", &run.ticks, 1, UINT32_MAX, "Stop after so many, at 60 a second"),
        json_option(&run.json),
        threads_option(&run.options.threads),
    };
    STEP(parse_arguments(about, arguments, LENGTH_OF(arguments), argc, argv));

    status outcome = serve(&run);
    karst_server_destroy(run.server);
    karst_logic_destroy(run.logic);
    karst_transport_destroy(run.transport);
    source_close(&run.opened);
    return outcome;
}

const command serve_command = {
    {
        .name = "karst serve",
        .summary = "Run a world for players to join",
        .details = "It saves as it goes, and an op that a status line gives as saved survives a\n"
                   "crash. Ctrl-C or SIGTERM tells the players, saves the rest, and stops.\n"
                   "Any other SOURCE can be served too, but is not saved.",
        .example = "karst serve mine.karst --bind 0.0.0.0 --key 'four words we share'",
    },
    run_serve,
};
