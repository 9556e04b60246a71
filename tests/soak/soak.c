// The course of the game: the server's life, the players' travels, and what befalls their lines.
#include "soak/soak.h"

#include "base/scratch.h"

#include <stdio.h>

// Small, so that all that is allowed to fill up has done so within a few rounds.
enum { HISTORY_BYTES = 256 << 10, BUDGET_BYTES = 16 << 20, WATCHED_BUDGET_BYTES = 64 << 20 };

enum { UPDATE_MICROSECONDS = 300, COLLIDER_LIFE = 32, STRAY_REACH = 400 };

karst_world_desc soak_world_desc(const soak *own) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &own->generator;
    desc.seed = own->seed;
    desc.parameters = own->hills;
    desc.parameter_bytes = strcmp(own->generator.name, "heightmap") == 0 ? sizeof own->hills : 0;
    desc.smooth = true;
    desc.workers = own->workers;
    desc.allocator = &own->allocator;
    desc.history_bytes = HISTORY_BYTES;
    desc.save_delay_ms = 100;
    return desc;
}

static karst_point eye_of(const player *who) {
    return karst_voxel_centre(who->site.x, who->site.y + 16, who->site.z);
}

static karst_viewer *add_viewer(karst_world *world, const player *who, bool sees_far) {
    karst_viewer_desc desc = karst_viewer_defaults();
    desc.position = eye_of(who);
    desc.detail_radius = 1;
    desc.mip_radius = sees_far ? 2 : 0;
    desc.far_radius = 0;
    desc.simulation_radius = 1;
    karst_viewer *viewer;
    assert_ok(karst_viewer_create(world, &desc, &viewer));
    return viewer;
}

// The server --------------------------------------------------------------------------------------

static bool allows(void *user, karst_server *server, const karst_server_input *input,
                   karst_op *op) {
    (void)server, (void)input;
    soak *own = user;
    own->hash_before_request = karst_world_hash(own->rig->world);
    bool is_refused = op && op->material == KARST_CRYSTAL;
    own->deeds.refused += is_refused;
    return !is_refused;
}

static void applied(void *user, karst_server *server, const karst_server_input *input,
                    const karst_report *report) {
    (void)server;
    acts_note_request(user, input->op, report);
}

static karst_result tick(void *user, karst_server *server, uint64_t now) {
    (void)server, (void)now;
    soak *own = user;
    if (!own->is_paused) {
        acts_as_host(own);
        acts_tick(own);
    }
    return KARST_OK;
}

static void start_server(soak *own) {
    karst_world_desc options = soak_world_desc(own);
    karst_world *world = must_open(own->place.world, KARST_OPEN_OR_CREATE, &options);
    karst_rules rules = {
        .size = sizeof rules, .user = own, .allows = allows, .applied = applied, .tick = tick};
    karst_server_desc desc = karst_server_defaults();
    desc.rules = &rules;
    desc.simulation_radius = 1;
    desc.simulation_interval = 0; // The ledger needs each tick's report.
    assert_ok(karst_world_set_budget(world, BUDGET_BYTES));
    if (own->rig) {
        own->rig->world = world;
        desc.transport = own->rig->listener;
        assert_ok(karst_server_create(world, &desc, &own->rig->server));
    } else {
        own->rig = rig_open(world, desc);
    }
    own->host_viewer = add_viewer(world, own->players, false);
}

// The lines go first, so that the clients try again.
static void stop_server(soak *own) {
    for (player *who = own->players; who < own->players + PLAYERS; who++) {
        rig_cut(who->member);
    }
    karst_server_destroy(own->rig->server);
    karst_world_destroy(own->rig->world);
}

static void restart(soak *own) {
    uint64_t hash = karst_world_hash(own->rig->world);
    karst_history before = history_of(own->rig->world);
    stop_server(own);
    start_server(own);
    karst_history after = history_of(own->rig->world);
    audit_expect(own, FAULT_REOPENED, "the hash", karst_world_hash(own->rig->world), hash);
    audit_expect(own, FAULT_REOPENED, "the last op", after.sequence, before.sequence);
    audit_expect(own, FAULT_REOPENED, "the op to undo", after.undo, before.undo);
    own->deeds.restarts++;
    own->deeds.restarts_in_motion += own->has_fallen && own->has_flowed;
}

// As after a crash, the clients have seen ops that the server has lost.
static void roll_back(soak *own) {
    stop_server(own);
    assert_int_equal(rename(own->backup, own->place.world), 0);
    start_server(own);
    audit_clear_ledger(own);
    own->has_backup = own->can_rewind = false;
    own->last_edit = 0;
    own->deeds.rollbacks++;
}

// The players -------------------------------------------------------------------------------------

static karst_client_desc client_desc(const soak *own, const player *who) {
    karst_client_desc desc = karst_client_defaults();
    desc.copy = &own->client_world;
    desc.identity = 1 + (uint64_t)(who - own->players);
    desc.position = eye_of(who);
    desc.view_radius = 2;
    return desc;
}

static void rejoin(soak *own, player *who) {
    karst_client_destroy(who->member->client);
    who->viewer = NULL;
    karst_client_desc desc = client_desc(own, who);
    desc.transport = &who->member->line;
    assert_ok(karst_client_create(&desc, &who->member->client));
    own->deeds.rejoins++;
}

static karst_int3 find_ground(karst_world *world, int32_t x, int32_t z) {
    karst_hit hit = {.voxel = {x, 4096, z}};
    do {
        karst_box start = box_cube(hit.voxel, 1);
        karst_ray ray = {karst_voxel_centre(x, hit.voxel.y, z), {0, -1, 0}, KARST_VOXELS(8192)};
        assert_ok(karst_world_load(world, start, NULL));
        assert_ok(karst_world_aim(world, &ray, &hit));
        assert_ok(karst_world_unload(world, start));
        assert_int_not_equal(hit.outcome, KARST_RAY_MISSED);
    } while (hit.outcome != KARST_RAY_HIT);
    return (karst_int3){x, hit.voxel.y + 1, z};
}

// A player stays, walks on, joins the first, goes back to where it all began, or goes far away.
static karst_int3 choose_site(soak *own, const player *who) {
    const struct {
        karst_int3 from;
        int32_t range;
    } ways[] = {{who->site, 16},      {who->site, 200},    {own->players[0].site, 40},
                {int3_splat(0), 100}, {who->site, 100000}, {int3_splat(0), 1 << 29}};
    size_t way = random_next(&own->random) % COUNT_OF(ways);
    karst_int3 at =
        int3_add(ways[way].from, random_voxel(&own->random, around_zero(ways[way].range)));
    return find_ground(own->rig->world, at.x, at.z);
}

static void travel(soak *own, player *who) {
    who->site = choose_site(own, who);
    who->sighting_count = 0;
    assert_ok(karst_client_move(who->member->client, eye_of(who), 0, 0));
    assert_ok(who->viewer ? karst_viewer_move(who->viewer, eye_of(who), NULL) : KARST_OK);
}

// Its view and the simulation go along, so their edges pass through what is falling and flowing.
static void stray(soak *own, player *who, bool is_away) {
    karst_int3 at = int3_add(who->site, random_voxel(&own->random, around_zero(STRAY_REACH)));
    karst_point eye = is_away ? karst_voxel_centre(at.x, at.y, at.z) : eye_of(who);
    assert_ok(karst_client_move(who->member->client, eye, 0, 0));
    who->is_away = is_away;
    own->deeds.strolls += is_away;
}

static void suffer_the_line(soak *own, player *who) {
    member *line = who->member;
    if (line->is_deaf) {
        line->is_deaf = !soak_chance(own, 20);
    } else if (soak_chance(own, 200)) {
        line->is_deaf = true;
        own->deeds.stalls++;
    } else if (soak_chance(own, 300)) {
        rig_cut(line);
        own->deeds.cuts++;
    } else if (who != own->players && soak_chance(own, 300)) {
        rejoin(own, who);
    }
}

static void follow_copy(soak *own, player *who) {
    karst_world *copy = world_of(who->member);
    if (copy && !who->viewer) {
        assert_ok(karst_world_set_budget(copy, who == own->players ? WATCHED_BUDGET_BYTES
                                                                   : BUDGET_BYTES));
        who->viewer = add_viewer(copy, who, who == own->players);
    }
    assert_ok(copy ? karst_world_update(copy, UPDATE_MICROSECONDS) : KARST_OK);
}

// Rounds ------------------------------------------------------------------------------------------

static void play_frame(soak *own) {
    for (player *who = own->players; who < own->players + PLAYERS; who++) {
        suffer_the_line(own, who);
        if (soak_chance(own, who->is_away ? 8 : 60)) {
            stray(own, who, !who->is_away);
        }
        acts_request(own, who);
    }
    rig_run(own->rig, 1);
    assert_ok(karst_world_update(own->rig->world, UPDATE_MICROSECONDS));
    for (player *who = own->players; who < own->players + PLAYERS; who++) {
        follow_copy(own, who);
    }
    watcher_frame(own->watcher, player_box(own->players));
    audit_copies(own);
}

static void settle(soak *own) {
    own->is_paused = true;
    for (player *who = own->players; who < own->players + PLAYERS; who++) {
        who->member->is_deaf = false;
        stray(own, who, false);
    }
    rig_settle(own->rig);
    for (player *who = own->players; who < own->players + PLAYERS; who++) {
        follow_copy(own, who);
    }
}

void soak_play(soak *own, uint32_t frames, bool restarts) {
    for (player *who = own->players; who < own->players + PLAYERS; who++) {
        travel(own, who);
    }
    assert_ok(karst_viewer_move(own->host_viewer, eye_of(own->players), NULL));
    acts_set_weather(own);
    own->is_paused = false;
    bool is_restart_due = restarts;
    for (own->frame = 0; own->frame < frames; own->frame++) {
        play_frame(own);
        if (is_restart_due && own->frame >= frames / 3 && own->has_fallen && own->has_flowed) {
            restart(own);
            is_restart_due = false;
        }
    }
    settle(own);
    if (restarts && own->has_backup) {
        roll_back(own);
        settle(own);
    }
    watcher_settle(own->watcher, player_box(own->players));
}

// With all viewers high in the air, and after a rest, what is left does not depend on the scenery
// or on the round's last jobs.
static void read_memory(soak *own) {
    const karst_int3 sky = {0, 1 << 20, 0};
    const karst_point eye = karst_voxel_centre(sky.x, sky.y, sky.z);
    assert_ok(karst_viewer_move(own->host_viewer, eye, NULL));
    for (player *who = own->players; who < own->players + PLAYERS; who++) {
        assert_ok(karst_viewer_move(who->viewer, eye, NULL));
        assert_ok(karst_world_unload(own->rig->world, player_box(who))); // The audit has held it.
    }
    for (int updates = 0; updates <= COLLIDER_LIFE; updates++) {
        watcher_frame(own->watcher, box_cube(sky, 1));
    }
    watcher_settle(own->watcher, box_cube(sky, 1));
    for (int updates = 0; updates < SCRATCH_PATIENCE; updates++) {
        watcher_frame(own->watcher, box_cube(sky, 1));
    }
    size_t bytes = 0;
    for (size_t i = 0; i <= PLAYERS; i++) {
        karst_world *world = i < PLAYERS ? world_of(own->players[i].member) : own->rig->world;
        assert_ok(karst_world_set_budget(world, BUDGET_BYTES));
        assert_ok(karst_world_load_wanted(world, NULL));
        for (int updates = 0; updates < SCRATCH_PATIENCE; updates++) {
            assert_ok(karst_world_update(world, UPDATE_MICROSECONDS));
        }
        bytes += karst_world_used_bytes(world);
    }
    gauges_read(&own->memory, bytes);
    assert_ok(karst_world_set_budget(world_of(own->players[0].member), WATCHED_BUDGET_BYTES));
}

void soak_end_round(soak *own) {
    karst_world *world = own->rig->world;
    // The audit's second mesh cache could fill the budget, and would then wait for chunks for ever.
    assert_ok(karst_world_set_budget(world_of(own->players[0].member), 4 * WATCHED_BUDGET_BYTES));
    audit_views(own);
    audit_file(own);
    assert_ok(karst_world_compact(world));
    audit_clear_ledger(own);
    own->can_rewind = false;
    own->last_edit = 0;
    own->deeds.compactions++;
    if (own->round++ % 4 == 0) {
        assert_ok(karst_world_save_as(world, own->backup, KARST_OPEN_REPLACE));
    }
    own->has_backup = own->round % 4 == 1;

    read_memory(own);
    karst_stream_stats stream = {.size = sizeof stream};
    assert_ok(karst_world_get_stream_stats(world_of(own->players[0].member), &stream));
    own->deeds.streamed_chunks = stream.made_chunks;
    own->deeds.fetched_chunks = stats_of(own->players[0].member).fetched_chunks;
}

soak *soak_open(uint32_t seed, uint32_t workers, const karst_generator *generator) {
    soak *own = calloc(1, sizeof *own);
    assert_non_null(own);
    *own = (soak){.seed = seed, .workers = workers, .random = seed, .generator = *generator};
    karst_heightmap_parameters(1.0F / 256, 48, own->hills);
    own->place = folder_create();
    (void)snprintf(own->backup, sizeof own->backup, "%s/backup.karst", own->place.path);
    own->allocator = gauges_allocator(&own->memory);
    own->client_world = karst_world_defaults();
    own->client_world.workers = workers;
    own->client_world.allocator = &own->allocator;
    start_server(own);
    acts_prepare(own);
    for (uint32_t i = 0; i < PLAYERS; i++) {
        member *added = own->players[i].member =
            rig_add(own->rig, client_desc(own, &own->players[i]));
        added->delay = 1 + 2 * i;
        added->loss = 10 * (1 + i);
    }
    settle(own);
    own->watcher = watcher_open(world_of(own->players[0].member));
    return own;
}

void soak_close(soak *own) {
    watcher_close(own->watcher);
    rig_close(own->rig);
    karst_prefab_release(own->prefab);
    karst_field_release(own->field);
    karst_report_destroy(own->report);
    audit_clear_ledger(own);
    assert_int_equal(counter_get(&own->memory.allocator.bytes), 0);
    gauges_release(&own->memory);
    folder_destroy(&own->place);
    free(own);
}
