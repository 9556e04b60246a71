// Bringing a client the world around it. A zone is sent as the hashes of its edited chunks, and the
// client asks for those in which it differs. That one exchange serves a first join, a move, a
// reconnection, and an audit with its repair.
#include "net/server.h"
#include "world/origin.h"

#include <stdlib.h>

// Work is counted in zones without edits. It is done under the store's turn, so it has a budget.
enum { WORK_PER_TICK = 1024, WORK_PER_PEER = 256, WORK_PER_CHUNK = 8 };
enum { PARAMETER_PART_BYTES = 64 << 10, AUDITS_PER_SECOND = 4 };

typedef struct visit {
    karst_server *server;
    karst_peer *peer;
    int32_t work;          // That is left.
    uint64_t most_backlog; // Which keeps one tick's batch to what a client takes in one frame.
} visit;

static bool can_go_on(const visit *now) {
    return now->work > 0 && peer_backlog(now->peer) < now->most_backlog && !now->peer->is_leaving;
}

// The welcome -------------------------------------------------------------------------------------

// False while some are left.
static bool send_parameters(visit *now) {
    karst_peer *peer = now->peer;
    const karst_source *source = &now->server->world->source;
    bool are_needed = peer->has_copy && !(source->generator.flags & KARST_GENERATOR_UNSTABLE);
    size_t total = are_needed ? source->parameters.count : 0;
    while (peer->parameters_sent < total && can_go_on(now)) {
        size_t size = MIN(total - peer->parameters_sent, PARAMETER_PART_BYTES);
        uint8_t *out = karst_peer_begin(now->server, peer, TELL_PARAMETERS, size);
        if (out) {
            const uint8_t *part = source->parameters.items + peer->parameters_sent;
            bytes_settle(&peer->batch, put_string(out, part, size));
            peer->parameters_sent += size;
        }
    }
    return peer->parameters_sent == total;
}

static void introduce(karst_server *server, karst_peer *to, const karst_player *player) {
    uint8_t *out = karst_peer_begin(server, to, TELL_ARRIVAL, 0);
    if (out) {
        out = put_string(put_varint(out, player->id), player->name, strlen(player->name));
        bytes_settle(&to->batch, out);
    }
}

static karst_result welcome(karst_server *server, karst_peer *peer) {
    const karst_world *world = server->world;
    const karst_materials *materials = &world->store.materials;
    karst_origin origin = karst_origin_of(&world->source, world->voxel_size);
    origin.parameters = reader_of(NULL, 0);
    TRY(karst_origin_encode(server->heap, &server->scratch, &origin));
    uint32_t count = peer->has_copy ? materials->count : 1;
    uint8_t *out =
        karst_peer_begin(server, peer, TELL_WELCOME,
                         server->scratch.count + (size_t)count * CODED_MATERIAL_MAX_BYTES);
    if (!out) {
        return KARST_OK;
    }
    const uint64_t numbers[] = {peer->player.id,
                                server->desc.tick_rate,
                                server->desc.requests_per_second,
                                (uint64_t)server->desc.reach,
                                peer->radius,
                                server->is_saving,
                                server->started_after};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        out = put_varint(out, numbers[i]);
    }
    out = put_word(out, server->run);
    out = put_varint(put_string(out, server->scratch.items, server->scratch.count), count - 1);
    for (uint32_t id = 1; id < count; id++) {
        out = karst_put_material(out, &material_entry(materials, (karst_material)id)->desc);
    }
    bytes_settle(&peer->batch, karst_put_clock(out, server, 0));
    for (size_t i = 0; i < server->players.count; i++) {
        karst_peer *other = server->players.items[i];
        if (other->stage == PEER_PLAYING) {
            introduce(server, other, &peer->player);
            introduce(server, peer, &other->player);
            other->moved_at = server->stats.tick;
        }
    }
    peer->stage = PEER_PLAYING;
    peer->moved_at = server->stats.tick;
    return KARST_OK;
}

// The view ----------------------------------------------------------------------------------------

void karst_view_narrow(karst_server *server, karst_peer *peer, karst_box view) {
    for (size_t i = peer->followed.count; i-- > 0;) {
        karst_chunk_key zone = *(const karst_chunk_key *)map_key_at(&peer->followed, i);
        if (!box_holds(view, chunk_key_place(zone))) {
            karst_zones_unfollow(&server->zones, zone);
            karst_map_remove(&peer->followed, &zone);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < peer->owed.count; i++) {
        peer->owed.items[kept] = peer->owed.items[i];
        kept += box_holds(view, chunk_key_place(peer->owed.items[i]));
    }
    peer->owed.count = kept;
    peer->unsent.count = 0;
    peer->view = view;
}

// While they are sorted, the keys have their distances in place of their level.
static int compare_farthest_first(const void *first, const void *second) {
    const karst_chunk_key *a = first, *b = second;
    return a->level != b->level ? b->level - a->level : compare_chunk_keys(*a, *b);
}

// A view has a chunk to spare, so that pacing over a border does not move it.
static karst_result move_view(visit *now) {
    karst_server *server = now->server;
    karst_peer *peer = now->peer;
    karst_point position = peer->player.position;
    karst_box bounds = server->world->store.bounds;
    if (view_covers(peer->view, zones_around(position, peer->radius, bounds))) {
        return KARST_OK;
    }
    karst_box view = zones_around(position, peer->radius + 1, bounds);
    TRY(ARRAY_RESERVE(server->heap, &peer->unsent, (size_t)box_volume(view)));
    uint8_t *out = karst_peer_begin(server, peer, TELL_VIEW, 0);
    if (!out) {
        return KARST_OK;
    }
    out = karst_put_place(karst_put_place(out, view.min), int3_add(view.max, int3_splat(-1)));
    bytes_settle(&peer->batch, out);
    karst_view_narrow(server, peer, view);
    karst_int3 centre = int3_shift_down(chunk_of_point(position), ZONE_SHIFT);
    FOR_EACH_IN_BOX (at, view) {
        karst_chunk_key zone = zone_key(at);
        if (!karst_map_find(&peer->followed, &zone)) {
            karst_int3 way = int3_subtract(at, centre);
            zone.level = way.x * way.x + way.y * way.y + way.z * way.z;
            peer->unsent.items[peer->unsent.count++] = zone;
        }
    }
    qsort(peer->unsent.items, peer->unsent.count, sizeof(karst_chunk_key), compare_farthest_first);
    for (size_t i = 0; i < peer->unsent.count; i++) {
        peer->unsent.items[i].level = ZONE_SHIFT;
    }
    now->work -= (int32_t)(peer->unsent.count / 16);
    return KARST_OK;
}

static void send_zone(karst_server *server, karst_peer *peer, karst_chunk_key key) {
    const karst_zone *zone = karst_map_find(&server->zones.by_key, &key);
    uint8_t *out = karst_peer_begin(server, peer, TELL_ZONE, ZONE_CHUNKS * sizeof(uint64_t));
    if (out) {
        out = put_varint(karst_put_place(out, chunk_key_place(key)), zone->edited);
        for (uint64_t rest = zone->edited; rest != 0; rest &= rest - 1) {
            out = put_word(out, zone->hashes[lowest_bit(rest)]);
        }
        bytes_settle(&peer->batch, out);
    }
}

static karst_result send_next_zone(visit *now) {
    karst_peer *peer = now->peer;
    karst_chunk_key key = peer->unsent.items[peer->unsent.count - 1];
    uint32_t loads = 0;
    TRY(karst_map_reserve(&peer->followed, 1));
    TRY(karst_zones_follow(&now->server->zones, key, &loads));
    karst_map_put(&peer->followed, &key);
    peer->unsent.count--;
    now->work -= 1 + (int32_t)loads * WORK_PER_CHUNK;
    send_zone(now->server, peer, key);
    return KARST_OK;
}

// Chunks ------------------------------------------------------------------------------------------

void karst_view_owe(karst_server *server, karst_peer *peer, karst_chunk_key zone, uint64_t chunks) {
    uint64_t *owed = karst_map_find(&peer->followed, &zone);
    if (!owed || chunks == 0) {
        return;
    }
    if (*owed == 0) {
        if (ARRAY_RESERVE(server->heap, &peer->owed, peer->owed.count + 1) != KARST_OK) {
            karst_peer_drop(peer, PART_FOR_NOW, "the server ran out of memory");
            return;
        }
        peer->owed.items[peer->owed.count++] = zone;
    }
    // Even one who asked is told, as the answer to an earlier fetch may reach it in the meantime.
    for (uint64_t rest = chunks & ~*owed; rest != 0; rest &= rest - 1) {
        uint8_t *out = karst_peer_begin(server, peer, TELL_STALE, 0);
        karst_int3 place = chunk_key_place(chunk_in_zone(zone, lowest_bit(rest)));
        if (out) {
            bytes_settle(&peer->batch, karst_put_place(out, place));
        }
    }
    *owed |= chunks;
}

static karst_result send_chunk(visit *now, karst_chunk_key key) {
    karst_server *server = now->server;
    karst_chunk *chunk;
    now->work -= WORK_PER_CHUNK;
    karst_result result = karst_world_peek(server->world, key, server->zones.writer, &chunk);
    if (result != KARST_OK) {
        return result == KARST_ERROR_FORMAT ? KARST_OK : result;
    }
    result = karst_server_encode(server, key, chunk, NULL);
    karst_chunk_release(chunk);
    TRY(result);
    karst_peer_post(server, now->peer, server->scratch.items, server->scratch.count);
    now->peer->has_voxels = true;
    server->stats.sent_chunks++;
    return KARST_OK;
}

static karst_result send_owed(visit *now) {
    karst_zone_list *queue = &now->peer->owed;
    karst_chunk_key key = queue->items[0];
    uint64_t *owed = karst_map_find(&now->peer->followed, &key);
    *owed &= ((const karst_zone *)karst_map_find(&now->server->zones.by_key, &key))->edited;
    for (; *owed != 0 && can_go_on(now); *owed &= *owed - 1) {
        TRY(send_chunk(now, chunk_in_zone(key, lowest_bit(*owed))));
    }
    if (*owed == 0) {
        memmove(queue->items, queue->items + 1, --queue->count * sizeof key);
    }
    return KARST_OK;
}

// Audits ------------------------------------------------------------------------------------------

static void audit_zone(karst_server *server, karst_peer *peer, karst_chunk_key key) {
    const uint64_t *owed = karst_map_find(&peer->followed, &key);
    size_t before = peer->batch.count;
    if (owed && *owed == 0) {
        send_zone(server, peer, key);
    }
    peer->audits -= (karst_credit)(peer->batch.count - before) * server->desc.tick_rate;
}

// Once a second the zone of the last op comes first. Then come all of them in turn.
static void audit(karst_server *server, karst_peer *peer) {
    uint64_t interval = MAX(server->desc.tick_rate / AUDITS_PER_SECOND, 1);
    if ((server->stats.tick + peer->player.id) % interval != 0 || peer->audits <= 0) {
        return;
    }
    if (server->stats.tick - peer->stirred_audit_at >= server->desc.tick_rate) {
        audit_zone(server, peer, peer->stirred);
        peer->stirred.level = 0;
        peer->stirred_audit_at = server->stats.tick;
    }
    for (size_t done = 0; done < peer->followed.count && (done == 0 || peer->audits > 0); done++) {
        peer->audit_cursor = (peer->audit_cursor + 1) % peer->followed.count;
        audit_zone(server, peer,
                   *(const karst_chunk_key *)map_key_at(&peer->followed, peer->audit_cursor));
    }
}

// A tick ------------------------------------------------------------------------------------------

static karst_result serve_peer(visit *now) {
    karst_peer *peer = now->peer;
    if (peer->stage == PEER_ADMITTED && send_parameters(now)) {
        TRY(welcome(now->server, peer));
    }
    if (!peer_is_playing(peer) || !peer->has_copy || !can_go_on(now)) {
        return KARST_OK;
    }
    TRY(move_view(now));
    // Zones and chunks take turns, so that neither a wide view nor a flood holds the other up.
    while ((peer->owed.count != 0 || peer->unsent.count != 0) && can_go_on(now)) {
        TRY(peer->unsent.count != 0 ? send_next_zone(now) : KARST_OK);
        TRY(peer->owed.count != 0 ? send_owed(now) : KARST_OK);
    }
    if (peer->unsent.count == 0) {
        audit(now->server, peer);
    }
    return KARST_OK;
}

karst_result karst_server_serve(karst_server *server) {
    int32_t work = WORK_PER_TICK;
    karst_result outcome = KARST_OK;
    size_t count = server->players.count, first = server->first_served;
    for (size_t i = 0; i < count && work > 0; i++) {
        karst_peer *peer = server->players.items[(first + i) % count];
        int32_t share = MIN(work, WORK_PER_PEER);
        visit now = {server, peer, share, MIN(WINDOW_BYTES, peer_backlog(peer) + WINDOW_BYTES / 2)};
        karst_result result = peer->is_leaving ? KARST_OK : serve_peer(&now);
        outcome = result != KARST_OK ? result : outcome;
        work -= share - now.work;
        server->first_served = (first + i + 1) % count;
    }
    return outcome;
}
