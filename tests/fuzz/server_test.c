// Fuzzes what a server reads from a client, and what it then reads back from its record of inputs.
#include "fuzz/reel.h"

static uint8_t *put_seed(uint8_t *out, uint64_t *random) {
    return put_game(out, random, true);
}

static bool count_input(void *count, const karst_server_input *input) {
    assert_int_equal(input->number, ++*(uint64_t *)count);
    return true;
}

static karst_result read_input(karst_reader packets, const karst_allocator *allocator) {
    reel input = {.packets = packets};
    karst_transport transport = reel_transport(&input);
    karst_world *world;
    karst_server *server = serve_rock(&transport, packets.left % 4 == 0, allocator, &world);
    while (input.packets.left != 0) {
        assert_ok(karst_server_tick(server));
    }
    karst_server_stats stats = {.size = sizeof stats};
    assert_ok(karst_server_get_stats(server, &stats));
    karst_server_destroy(server);
    uint64_t count = 0;
    assert_ok(karst_world_read_inputs(world, count_input, &count));
    assert_true(count >= stats.accepted + stats.refused);
    karst_world_destroy(world);
    return stats.dropped == 0 ? KARST_OK : FAIL(KARST_ERROR_FORMAT, "the client was dropped");
}

const fuzz_reader fuzz_readers[] = {
    {"a client's packets", put_seed, read_input, 32, .seeds = 48},
    {0},
};
