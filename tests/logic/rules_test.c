// A logic as a server's rules.
#include "logic/match.h"

KARST_API const karst_guest mine_logic;

TEST(the_logic_decides_a_players_request_and_its_messages_arrive) {
    match *game = match_open(unloaded(&karst_solid_generator), natively(&mine_logic));
    karst_server_desc host = karst_server_defaults();
    host.rules = karst_logic_rules(game->logic);
    karst_client_desc player = karst_client_defaults();
    karst_client *client;
    assert_ok(karst_server_create(game->world, &host, &player.server));
    assert_ok(karst_client_create(&player, &client));

    // The game allows a radius of 4, which holds 257 voxels, and no paint.
    const karst_op dig = karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(10));
    const karst_op paint = karst_with_mode(dig, KARST_PAINT, KARST_ORE);
    uint64_t removed = 0, welcomes = 0, refusals = 0;
    for (int frame = 0; frame < 10; frame++) {
        assert_ok(frame == 4 ? karst_client_request(client, &dig, NULL) : KARST_OK);
        assert_ok(frame == 5 ? karst_client_request(client, &paint, NULL) : KARST_OK);
        assert_ok(karst_client_update(client, 17));
        const karst_client_event *event;
        for (size_t i = 0; (event = karst_client_event_at(client, i)); i++) {
            welcomes += strcmp(event->bytes, "welcome: you have 0 coins") == 0;
            removed += event->yield_count != 0 ? event->yields[0].removed : 0;
            refusals += event->verdict == KARST_REFUSED_RULES;
        }
        assert_ok(karst_server_tick(player.server));
    }
    assert_int_equal(welcomes, 1);
    assert_int_equal(removed, 257);
    assert_int_equal(refusals, 1);
    karst_client_destroy(client);
    karst_server_destroy(player.server);
    match_close(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_logic_decides_a_players_request_and_its_messages_arrive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
