// A tick's fuel, its trap, and the chunks that it has paid for.
#include "logic/host.h"

#include "logic/module.h"

#include <stdio.h>

enum { CREDIT = 1 << 14 };

void karst_host_begin(karst_host *host, uint64_t random) {
    host->work = host->settled = host->credit = 0;
    host->random = random;
    host->cause = NULL;
    host->ops.count = 0;
    host->has_trapped = host->is_rationed = host->has_next_state = false;
}

void karst_host_end(karst_host *host) {
    for (size_t i = 0; i < host->chunks.count; i++) {
        karst_chunk_release(*(karst_chunk **)map_value_at(&host->chunks, i));
    }
    karst_map_clear(&host->chunks);
    karst_world_unclaim(host->world, &host->claims);
    memset(host->shortcuts, 0, sizeof host->shortcuts);
}

void karst_host_trap(karst_host *host) {
    if (!host->has_trapped) {
        host->has_trapped = true;
        (void)snprintf(host->reason, sizeof host->reason, "%s", karst_last_error());
    }
    if (host->escape) {
        longjmp(*host->escape, 1);
    }
}

bool karst_host_settle(karst_host *host) {
    uint64_t owed = host->work - host->settled;
    host->settled = host->work;
    host->credit = MIN(host->work + CREDIT, host->fuel);
    bool has_enough = host->module ? karst_module_burn(host->module, owed) : true;
    return host_accepts(host, has_enough && host->work <= host->fuel
                                  ? KARST_OK
                                  : FAIL(KARST_ERROR_LIMIT, "it ran out of fuel"));
}

karst_result karst_host_cover(karst_host *host, karst_box box, uint32_t brick_price) {
    karst_store *store = &host->world->store;
    karst_box inside = box_intersection(box, store->bounds);
    TRY(host_charge(host, box_volume(box_coarsen(inside, BRICK_SHIFT)), brick_price));
    karst_box chunks = box_coarsen(inside, CHUNK_SHIFT);
    size_t fresh = 0;
    FOR_EACH_IN_BOX (at, chunks) {
        karst_chunk_key key = chunk_key(at, 0);
        if (!karst_map_find(&host->chunks, &key)) {
            TRY(host_charge(host, 1, PRICE_CHUNK));
            fresh++;
        }
    }
    if (fresh == 0) {
        return KARST_OK;
    }
    TRY(karst_map_reserve(&host->chunks, fresh));
    TRY(karst_world_claim_box(host->world, &host->claims, inside));
    FOR_EACH_IN_BOX (at, chunks) {
        karst_chunk_key key = chunk_key(at, 0);
        karst_chunk **held = karst_map_put(&host->chunks, &key);
        *held = *held ? *held : karst_store_retain(store, key);
    }
    return KARST_OK;
}
