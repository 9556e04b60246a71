// Fuzzes what a client reads from a server.
#include "fuzz/reel.h"

const size_t most_held_bytes = 2 * BATCH_MAX_BYTES + (32 << 20);

size_t write_seed(uint64_t *random, uint8_t *bytes) {
    return record_game(random, false, bytes);
}

karst_result read_input(const uint8_t *bytes, size_t size, const karst_allocator *allocator) {
    reel input = {.packets = reader_of(bytes, size)};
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
                result = FAIL(KARST_ERROR_FORMAT, "%s", (const char *)event->bytes);
            }
        }
    }
    karst_client_destroy(client);
    return result;
}
