// Fuzzes what a client reads from a server.
#include "fuzz/reel.h"

// What the recorded game lacks: another player, a stale chunk, and the verdict on a request.
static uint8_t *put_news(uint8_t *out) {
    enum { NEIGHBOUR = 7 };
    const uint8_t verdict[] = {TELL_VERDICT, 1, KARST_ACCEPTED, 9, 3, KARST_ROCK, 5, 0};
    uint8_t packet[80] = {PACKET_LAST, TELL_ARRIVAL, NEIGHBOUR};
    uint8_t *end = put_string(packet + 3, "Ada", 3);
    end = put_bytes(end, (uint8_t[]){TELL_POSE, NEIGHBOUR}, 2);
    end = karst_put_pose(end, &(karst_player){.position = karst_voxel_centre(120, 128, 128)});
    end = put_bytes(end, (uint8_t[]){TELL_DEPARTURE, NEIGHBOUR, TELL_STALE}, 3);
    end = put_bytes(karst_put_place(end, int3_splat(1)), verdict, sizeof verdict);
    return put_string(out, packet, (size_t)(end - packet));
}

static uint8_t *put_seed(uint8_t *out, uint64_t *random) {
    return put_news(put_game(out, random, false));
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
