// The manual's server and client, over this machine's loopback.
#include "docs/harness.h"

#include <karst/net.h>
#include <karst/udp.h>

// The default port may be another program's, so the page's server takes any that is free.
#define karst_udp_listen(desc, listener, unused)                                                   \
    ((desc)->port = 0, karst_udp_listen(desc, listener, &(desc)->port))

// Digs once, as soon as the client is settled, and plays until it is again.
static void dig_as_a_client(karst_server *server, karst_udp_desc udp, karst_op dig) {
    karst_point spawn = karst_voxel_centre(0, 0, 0), eye = spawn;
    float yaw = 0, pitch = 0;
    uint32_t elapsed_ms = 1;
    karst_world *world = NULL;
#include "network/client.inc"
    bool has_dug = false;
    for (int frame = 0; frame < 1000000 && !(has_dug && karst_client_is_settled(client)); frame++) {
        bool is_digging = !has_dug && karst_client_is_settled(client);
#include "network/frame.inc"
        has_dug |= is_digging;
        assert_ok(karst_server_tick(server));
    }
    assert_non_null(world);
    assert_ok(karst_world_load(world, around_zero(1), NULL));
    assert_int_equal(voxel_at(world, 0, 0, 0), KARST_AIR);
    karst_client_destroy(client);
    karst_transport_destroy(dialler);
}

TEST(a_clients_dig_reaches_the_server) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
#include "network/server.inc"
    dig_as_a_client(server, udp, karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(5)));
    assert_int_equal(voxel_at(world, 0, 0, 0), KARST_AIR);
    karst_server_destroy(server);
    karst_transport_destroy(listener);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clients_dig_reaches_the_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
