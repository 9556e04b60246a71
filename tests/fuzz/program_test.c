// Fuzzes the programs' own readers: of command lines, of the sandbox's input scripts,
// play-throughs and greetings, and of the Godot addon's bulletins.
#include "bulletin.h"
#include "common/address.h"
#include "common/source.h"
#include "fuzz/fuzz.h"
#include "sandbox/greeting.h"
#include "sandbox/playthrough.h"
#include "sandbox/script.h"
#include "support/worlds.h"

#include <math.h>
#include <xxhash.h>

// A program's note may have several lines.
static karst_result result_of(status outcome) {
    if (outcome == STATUS_OK || outcome == STATUS_ANSWERED) {
        return KARST_OK;
    }
    for (const char *next = last_note(); *next != '\0'; next++) {
        assert_true(*next == '\n' || ((uint8_t)*next >= ' ' && *next != 0x7F));
    }
    return FAIL(KARST_ERROR_FORMAT, "%s", last_note());
}

// Command lines, with a word on each line ---------------------------------------------------------

static uint8_t *put_command_line(uint8_t *out, uint64_t *random) {
    static const char *const options[] = {
        "\n--eye\n1.5,-2,3e2",    "\n--between\n0,0,0\n-1, 2, 3", "\n--region=-8,0,0:8,16,32",
        "\n--part\n0,0,0:1,2,.5", "\n--size\n1280x720",           "\n-f\n66.5",
        "\n--cell\n1e-3",         "\n--method=Greedy\n--json",    "\n--threads\n4",
        "\n--join\nhost:7777"};
    out = put_text(out, random_next(random) % 2 ? "level:1" : "Solid");
    size_t first = random_next(random) % (COUNT_OF(options) - 1);
    return put_text(put_text(out, options[first]), options[first + 1]);
}

typedef struct values {
    source_options source;
    karst_point points[2];
    karst_box region;
    karst_field_region part;
    image_size size;
    float number;
    uint32_t method;
    const char *address;
    bool json;
} values;

static status parse(values *got, int argc, char **argv) {
    static const char *const methods[] = {"culled", "greedy", NULL};
    static const usage about = {"karst", "Reads every kind of value", NULL, "karst solid"};
    const argument arguments[] = {
        source_operand(&got->source),
        point_option("--eye", &got->points[0], ""),
        two_points_option("--between", got->points, ""),
        region_option("--region", &got->region, ""),
        real_region_option("--part", &got->part, ""),
        size_option("--size", &got->size, ""),
        also_named("-f", number_option("--fov", "DEG", &got->number, "")),
        cell_option(&got->source),
        choice_option("--method", methods, &got->method, ""),
        text_option("--join", "ADDRESS", &got->address, ""),
        json_option(&got->json),
        threads_option(&got->source.threads),
    };
    STEP(parse_arguments(&about, arguments, LENGTH_OF(arguments), argc, argv));
    assert_true(!box_is_empty(got->region) && box_covers(box_everywhere(), got->region));
    assert_true(isfinite(got->number) && got->source.cell > 0 && got->method < 2);
    assert_true(got->part.min[2] < got->part.max[2] && got->part.max[2] < 2e9);
    server_address address;
    STEP(got->address ? parse_address(got->address, &address) : STATUS_OK);
    if (strpbrk(got->source.name, "./") || is_world_file(got->source.name)) {
        return STATUS_OK; // Files are other targets' work.
    }
    source opened = {0};
    status outcome = source_open(&opened, &(source_options){got->source.name, .threads = 1});
    source_close(&opened);
    return outcome;
}

static karst_result read_command_line(karst_reader input, const karst_allocator *allocator) {
    (void)allocator;
    char *argv[16] = {NULL};
    int argc = 1;
    for (; argc + 1 < (int)COUNT_OF(argv) && input.left != 0; argc++) {
        const uint8_t *end = memchr(input.next, '\n', input.left);
        karst_reader word = take_part(&input, end ? (size_t)(end - input.next) : input.left);
        argv[argc] = strndup((const char *)word.next, word.left);
        take_part(&input, end != NULL);
    }
    values got = {.source.cell = 1, .region = around_zero(1), .part.max = {1, 1, 1}};
    status outcome = parse(&got, argc, argv);
    for (int i = 1; i < argc; i++) {
        free(argv[i]);
    }
    return result_of(outcome);
}

// Input scripts -----------------------------------------------------------------------------------

static uint8_t *put_script(uint8_t *out, uint64_t *random) {
    static const char *const lines[] = {"1.5 forward run # A comment\n", "0 undo\r\n\n",
                                        "0.5 dig turn 90 tilt -10.5\n",
                                        "1 material 3 grow LEFT up\n"};
    return put_text(put_text(out, ONE_OF(random, lines)), ONE_OF(random, lines));
}

// The tape starts near its limit, so that no script is long.
static karst_result read_script(karst_reader input, const karst_allocator *allocator) {
    (void)allocator;
    enum { START = MAX_TICKS - 4000 };
    static command *room;
    room = room ? room : allocate(MAX_TICKS, sizeof *room);
    tape commands = {room, START, MAX_TICKS};
    scratch_path path = write_scratch("input.txt", input);
    TRY(result_of(script_load(path.text, &commands)));
    assert_in_range(commands.count, START, MAX_TICKS);
    for (const command *order = room + START; order < room + commands.count; order++) {
        assert_true(abs(order->turn) <= FULL_TURN / 4 + 1 && abs(order->tilt) <= FULL_TURN / 4 + 1);
        assert_true(order->tool <= TOOL_FLATTEN && order->action <= ACTION_SETTLE);
    }
    return KARST_OK;
}

// Play-throughs -----------------------------------------------------------------------------------
//
// An input is a synopsis up to its end moment, a number of ticks, and a page of commands.

enum { MOST_TICKS = 6, MOST_RADIUS_STEP = 10 };

static game start_game(const karst_allocator *allocator) {
    game play = {0};
    karst_world *world =
        make_world_with(&karst_empty_generator, box_cube(int3_splat(0), 1), allocator);
    must_apply(world, op_on_box((karst_box){{0, 0, 0}, {32, 8, 32}}, KARST_FILL, KARST_ROCK));
    assert_int_equal(game_start(&play, world), STATUS_OK);
    return play;
}

static void stop_game(game *play) {
    karst_world *world = play->world;
    game_stop(play);
    karst_world_destroy(world);
}

static uint8_t *put_playthrough(uint8_t *out, uint64_t *random) {
    game play = start_game(NULL);
    playthrough record;
    assert_int_equal(
        game_place(&play, karst_voxel_centre(16, 25, 24), 0, -60, random_next(random) % 2),
        STATUS_OK);
    play.player.radius_step = 6;
    assert_ok(playthrough_begin(&record, &play, "level"));
    stop_game(&play);
    out = put_varint(put_bytes(out, &record.synopsis, offsetof(synopsis, end)), MOST_TICKS);
    for (int tick = 0; tick < MOST_TICKS; tick++) {
        command order = {.turn = 300, .forward = FULL_PUSH};
        order.tool = (uint8_t)random_between(random, TOOL_NONE, TOOL_FLATTEN);
        order.action = (uint8_t)random_between(random, ACTION_NEXT_SLOT, ACTION_SETTLE);
        out = put_bytes(out, &order, sizeof order);
    }
    return out;
}

static void store_sealed(karst_world *world, karst_reader input) {
    synopsis summary = {0};
    take_bytes(&input, &summary, offsetof(synopsis, end));
    summary.ticks = take_varint(&input);
    assert_ok(karst_world_set_blob(world, "karst.sandbox.play/0", input.next, input.left));
    for (uint64_t tick = 0; tick < summary.ticks && input.left >= sizeof(command); tick++) {
        summary.commands_checksum = XXH64(take_part(&input, sizeof(command)).next, sizeof(command),
                                          summary.commands_checksum);
    }
    summary.checksum = XXH64(&summary, offsetof(synopsis, checksum), 0);
    assert_ok(karst_world_set_blob(world, "karst.sandbox.play", &summary, sizeof summary));
}

static karst_result play_back(game *play, tape *commands) {
    playthrough record;
    char cause[CAUSE_SIZE];
    if (!playthrough_read(&record, play->world, commands, cause)) {
        return FAIL(KARST_ERROR_FORMAT, "%s", cause);
    }
    if (!game_restore(play, &record.synopsis.start.player)) {
        return FAIL(KARST_ERROR_FORMAT, "no game could have left the player so");
    }
    for (size_t i = 0; i < MIN(commands->count, MOST_TICKS); i++) {
        if (play->player.radius_step <= MOST_RADIUS_STEP) {
            game_tick(play, &commands->commands[i]);
        }
    }
    return KARST_OK;
}

static karst_result read_playthrough(karst_reader input, const karst_allocator *allocator) {
    game play = start_game(allocator);
    tape commands = {0};
    store_sealed(play.world, input);
    karst_result result = play_back(&play, &commands);
    tape_release(&commands);
    stop_game(&play);
    return result;
}

// What a host sends -------------------------------------------------------------------------------

static uint8_t *put_greeting(uint8_t *out, uint64_t *random) {
    greeting made = greeting_for("village");
    made.yaw = (int32_t)random_next(random);
    return put_bytes(out, &made, sizeof made);
}

static karst_result read_greeting(karst_reader input, const karst_allocator *allocator) {
    (void)allocator;
    greeting heard;
    if (!greeting_read(input.next, input.left, &heard)) {
        return FAIL(KARST_ERROR_FORMAT, "it is no greeting");
    }
    assert_true(strlen(heard.scene) < sizeof heard.scene);
    return KARST_OK;
}

static uint8_t *put_bulletin(uint8_t *out, uint64_t *random) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(16));
    karst_report *report;
    assert_ok(karst_report_create(NULL, &report));
    karst_op op =
        op_on_box(box_cube(random_voxel(random, around_zero(8)), 4), KARST_PAINT, KARST_ORE);
    assert_ok(karst_world_apply(world, &op, report));
    uint8_t bytes[KARST_MAX_MESSAGE_BYTES];
    size_t size = kg_bulletin_write(report, 1, bytes);
    karst_report_destroy(report);
    karst_world_destroy(world);
    return put_bytes(out, bytes, size);
}

static karst_result read_bulletin(karst_reader input, const karst_allocator *allocator) {
    (void)allocator;
    kg_bulletin heard;
    if (!kg_bulletin_read(input.next, input.left, &heard)) {
        return FAIL(KARST_ERROR_FORMAT, "it is no bulletin");
    }
    assert_true(int3_equal(int3_min(heard.bounds.min, heard.bounds.max), heard.bounds.min));
    assert_true(box_covers(box_everywhere(), heard.bounds));
    for (size_t i = 0; i < heard.yield_count; i++) {
        assert_true((heard.yields[i].removed | heard.yields[i].added) >> 40 == 0);
    }
    return KARST_OK;
}

const fuzz_reader fuzz_readers[] = {
    {"command lines", put_command_line, read_command_line, .seeds = 120,
     .words = "\n-- \n--eye \n--between \n--region \n--part \n--size \n--fov= \n--cell \n--join "
              "\n--version \n-h , : x nan inf 0x1p3 e99 1073741824 4294967296 65536 terrain:"},
    {"input scripts", put_script, read_script, .seeds = 72,
     .words = "forward back right left up jump down run dig fill paint smoothen flatten pick shape "
              "grow shrink undo redo fly lamp home kit copy stamp spin tip air turn tilt material "
              "36000 -36000 1e9 0.5 20 # \n"},
    {"play-throughs", put_playthrough, read_playthrough, 32, .seeds = 48},
    {"greetings", put_greeting, read_greeting, .seeds = 16},
    {"bulletins", put_bulletin, read_bulletin, .seeds = 32},
    {0},
};
