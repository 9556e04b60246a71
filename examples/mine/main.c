// Plays mine.c without a server: natively, or as the module that the command line names. Both ways
// print the same.
#include <karst/karst.h>
#include <karst/logic.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

KARST_API const karst_guest mine_logic;

// One miner tunnels along -z, and now and then asks for more.
static karst_result push_input(karst_logic *logic, int32_t tick) {
    karst_logic_input input = {.size = sizeof input, .kind = KARST_GUEST_MESSAGE, .player = 1};
    input.position = karst_voxel_centre(640, 256, 640 - 2 * tick);
    karst_op dig = karst_carve_sphere(input.position, KARST_VOXELS(20));
    const char *words = tick % 100 == 0 ? "scan" : "upgrade";
    if (tick == 0) {
        input.kind = KARST_GUEST_JOINED;
        words = "miner";
    } else if (tick % 50 != 0) {
        input.kind = KARST_GUEST_REQUEST;
        input.op = &dig;
        words = "";
    }
    input.bytes = words;
    input.byte_count = strlen(words);
    return karst_logic_push(logic, &input);
}

static bool play(karst_logic *logic) {
    for (int32_t tick = 0; tick <= 300; tick++) {
        if (push_input(logic, tick) != KARST_OK || karst_logic_tick(logic, tick) != KARST_OK) {
            return false;
        }
        const karst_logic_event *event;
        for (size_t n = 0; (event = karst_logic_event_at(logic, n)); n++) {
            if (event->kind != KARST_LOGIC_APPLIED) {
                printf("%3d  %s\n", tick, event->text);
            }
        }
    }
    return true;
}

int main(int argc, char **argv) {
    karst_world_desc level = karst_world_defaults();
    level.generator = &karst_level_generator;
    level.seed = 1;
    karst_logic_desc rules = karst_logic_defaults();
    rules.path = argc > 1 ? argv[1] : NULL;
    rules.guest = argc > 1 ? NULL : &mine_logic;

    karst_world *world = NULL;
    karst_logic *logic = NULL;
    bool worked = karst_world_create(&level, &world) == KARST_OK &&
                  karst_logic_create(world, &rules, &logic) == KARST_OK && play(logic);
    if (worked) {
        printf("the world's hash is %016" PRIx64 "\n", karst_world_hash(world));
    } else {
        (void)fprintf(stderr, "mine: %s\n", karst_last_error());
    }
    karst_logic_destroy(logic);
    karst_world_destroy(world);
    return worked ? 0 : 1;
}
