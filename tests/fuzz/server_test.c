// Fuzzes what a server reads from a client, and what it then reads back from its record of inputs.
#include "fuzz/reel.h"

const size_t most_held_bytes = 32 << 20;

size_t write_seed(uint64_t *random, uint8_t *bytes) {
    return record_game(random, true, bytes);
}

static bool count_input(void *count, const karst_server_input *input) {
    assert_int_equal(input->number, ++*(uint64_t *)count);
    return true;
}

karst_result read_input(const uint8_t *bytes, size_t size, const karst_allocator *allocator) {
    reel input = {.packets = reader_of(bytes, size)};
    karst_transport transport = reel_transport(&input);
    karst_world *world;
    karst_server *server = serve_rock(&transport, size % 4 == 0, allocator, &world);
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
