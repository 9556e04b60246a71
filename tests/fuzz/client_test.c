// Fuzzes what a client reads from a server.
#include "fuzz/reel.h"

static uint8_t *put_seed(uint8_t *out, uint64_t *random) {
    return put_game(out, random, false);
}

static karst_result read_input(karst_reader packets, const karst_allocator *allocator) {
    reel input = {.packets = packets};
    karst_transport transport = reel_transport(&input);
    karst_client *client = make_client(&transport, allocator);
    karst_op dig = karst_carve_sphere(karst_voxel_centre(128, 128, 128), KARST_VOXELS(3));
    karst_result result = KARST_OK;
    for (int frame = 0; input.packets.left != 0 && result == KARST_OK; frame++) {
        result = karst_client_update(client, 0);
        if (frame == 3) {
            (void)karst_client_request(client, &dig, NULL);
        }
        const karst_client_event *event;
        for (size_t i = 0; (event = karst_client_event_at(client, i)); i++) {
            if (event->kind == KARST_EVENT_CLOSED || event->kind == KARST_EVENT_DISCONNECTED) {
                result = FAIL(KARST_ERROR_FORMAT, "it ended: %s", (const char *)event->bytes);
            }
        }
    }
    karst_client_destroy(client);
    return result;
}

const fuzz_reader fuzz_readers[] = {
    {"a server's packets", put_seed, read_input, 2 * (BATCH_MAX_BYTES >> 20) + 32, .seeds = 72},
    {0},
};
