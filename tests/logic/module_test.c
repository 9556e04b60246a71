// WebAssembly modules: the same as their native builds, and held within every limit.
#include "logic/match.h"
#include "save/files.h"
#include "world/world.h"

#include <fenv.h>
#include <stdio.h>

#define MODULE(name) KARST_GUESTS "/" name ".wasm"

KARST_API const karst_guest prober;
KARST_API const karst_guest mine_logic;

static void assert_same_events(const match *a, const match *b) {
    assert_int_equal(a->count, b->count);
    for (size_t i = 0; i < a->count; i++) {
        const karst_logic_event *x = &a->events[i], *y = &b->events[i];
        assert_true(x->kind == y->kind && x->player == y->player && x->cause == y->cause &&
                    x->sequence == y->sequence && x->is_reliable == y->is_reliable);
        assert_int_equal(x->byte_count, y->byte_count);
        assert_memory_equal(x->text, y->text, x->byte_count + 1);
    }
}

static void assert_same_logs(karst_world *a, karst_world *b) {
    assert_int_equal(last_sequence(a), last_sequence(b));
    karst_run runs[2] = {0};
    for (uint64_t sequence = 1; sequence <= last_sequence(a); sequence++) {
        karst_reader x, y;
        assert_ok(karst_archive_read(a->archive, TAPE_RECORDS, sequence, &runs[0], &x));
        assert_ok(karst_archive_read(b->archive, TAPE_RECORDS, sequence, &runs[1], &y));
        assert_int_equal(x.left, y.left);
        assert_memory_equal(x.next, y.next, x.left);
    }
    ARRAY_RELEASE(&a->heap, &runs[0].bytes);
    ARRAY_RELEASE(&b->heap, &runs[1].bytes);
    assert_int_equal(karst_world_hash(a), karst_world_hash(b));
    assert_int_not_equal(karst_world_hash(a), 0);
}

static void push_random_input(match *game, uint64_t random) {
    static const char *const names[] = {"north", "east", "south"};
    uint32_t player = (uint32_t)random_between(&random, 1, 3);
    int32_t choice = random_between(&random, 0, 19);
    karst_op op = random_op(&random, around_zero(60), 6);
    op.mode = choice > 8 ? KARST_CARVE : op.mode;
    op.shape = choice > 4 ? KARST_SHAPE_SPHERE : op.shape;
    if (choice < 2) {
        match_push(game, KARST_GUEST_JOINED, player, NULL, names[player - 1]);
    } else if (choice < 4) {
        match_push(game, KARST_GUEST_MESSAGE, player, NULL, choice == 2 ? "scan" : "upgrade");
    } else if (game->inputs % 97 == 0) {
        match_push(game, KARST_GUEST_LEFT, player, NULL, "");
    } else {
        match_request(game, player, op);
    }
}

// One world is loaded and the other is not, and the native side is left in an odd rounding mode.
static void compare_builds(const karst_guest *guest, const char *path, bool smooth) {
    const karst_generator *cave = &karst_cave_generator;
    match *native = match_open(make_world_of(cave, around_zero(64), NULL, smooth), natively(guest));
    match *module = match_open(make_world_of(cave, around_zero(0), NULL, smooth), from_file(path));
    uint64_t random = 7;
    for (int tick = 0; tick < 150; tick++) {
        for (int i = 0; i < 2; i++) {
            uint64_t seed = random_next(&random);
            push_random_input(native, seed);
            push_random_input(module, seed);
        }
        assert_int_equal(fesetround(FE_UPWARD), 0);
        match_tick(native);
        assert_int_equal(fesetround(FE_TONEAREST), 0);
        match_tick(module);
        assert_same_events(native, module);
        assert_int_equal(match_count(module, KARST_LOGIC_TRAPPED, ""), 0);
        assert_true(karst_logic_fuel_used(module->logic) > karst_logic_fuel_used(native->logic));
    }
    assert_true(last_sequence(native->world) > 100);
    assert_same_logs(native->world, module->world);
    match_close(native);
    match_close(module);
}

TEST(native_and_webassembly_builds_give_identical_logs) {
    compare_builds(&prober, MODULE("prober"), false);
    compare_builds(&mine_logic, MODULE("mine"), false);
    compare_builds(&mine_logic, MODULE("mine"), true);
}

// Limits ------------------------------------------------------------------------------------------

static match *provoke(const char *path) {
    match *game = match_open(unloaded(&karst_solid_generator), from_file(path));
    match_request(game, 1, dig_at(0));
    match_tick(game);
    assert_int_equal(last_sequence(game->world), 1);
    match_request(game, 1, dig_at(10));
    match_request(game, 1, karst_with_mode(dig_at(20), KARST_PAINT, KARST_ORE));
    match_tick(game);
    return game;
}

static void assert_stopped_and_restarted(match *game, const char *reason) {
    if (match_count(game, KARST_LOGIC_TRAPPED, reason) != 1) {
        fail_msg("no trap for \"%s\" but \"%s\"", reason, game->events[game->count - 3].text);
    }
    assert_int_equal(match_count(game, KARST_LOGIC_REFUSED, "trapped"), 2);
    assert_int_equal(match_count(game, KARST_LOGIC_MESSAGE, ""), 0);
    assert_int_equal(last_sequence(game->world), 1);
    assert_true(karst_world_used_bytes(game->world) < 1 << 20);

    match_request(game, 1, dig_at(30));
    match_tick(game);
    assert_int_equal(match_count(game, KARST_LOGIC_LOG, "fresh"), 1);
    assert_int_equal(match_count(game, KARST_LOGIC_MESSAGE, "granted"), 1);
    assert_int_equal(last_sequence(game->world), 2);
    match_close(game);
}

TEST(a_guest_past_a_limit_applies_nothing_and_starts_afresh) {
    static const char *const vices[][2] = {
        {MODULE("endless_loop"), "ran out of fuel"},
        {MODULE("endless_fill"), "ran out of fuel"},
        {MODULE("endless_calls"), "ran out of fuel"},
        {MODULE("endless_recursion"), "call stack exhausted, in endless_recursion()"},
        {MODULE("message_flood"), "ran out of fuel"},
        {MODULE("wild_pointer"), "out of bounds memory access"},
        {MODULE("wild_argument"), "32 bytes at 0xfffffff0, outside its memory"},
        {MODULE("wild_answer"), "outside its memory"},
        {MODULE("huge_count"), "ran out of fuel"},
        {MODULE("huge_op"), "ran out of fuel"},
    };
    for (size_t i = 0; i < COUNT_OF(vices); i++) {
        assert_stopped_and_restarted(provoke(vices[i][0]), vices[i][1]);
    }
}

TEST(a_memory_hog_gets_just_its_limit) {
    match *game = provoke(MODULE("memory_hog"));
    assert_int_equal(match_count(game, KARST_LOGIC_LOG, "64 MiB"), 1);
    assert_stopped_and_restarted(game, "out of bounds memory access");
}

TEST(a_log_flood_is_cut_short_and_cannot_steer_a_terminal) {
    match *game = provoke(MODULE("log_flood"));
    size_t line_bytes = strlen("all work and no play?[2J") + 16;
    assert_int_equal(match_count(game, KARST_LOGIC_LOG, "play?[2J"),
                     (size_t)64 * karst_logic_defaults().log_bytes / line_bytes);
    assert_int_equal(match_count(game, KARST_LOGIC_LOG, "being dropped"), 1);
    assert_stopped_and_restarted(game, "ran out of fuel");
}

TEST(every_nan_has_the_same_bits) {
    match *game = provoke(MODULE("nan_bits"));
    const uint32_t canonical[] = {0x7FC00000, 0x7FC00000, 0x7FC00000};
    assert_int_equal(game->events[2].byte_count, sizeof canonical);
    assert_memory_equal(game->events[2].text, canonical, sizeof canonical);
    match_close(game);
}

// Refusals ----------------------------------------------------------------------------------------

static void assert_refused(karst_logic_desc desc, karst_result result, const char *words) {
    karst_world *world = unloaded(&karst_solid_generator);
    karst_logic *logic;
    assert_fails(karst_logic_create(world, &desc, &logic), result, words);
    assert_null(logic);
    karst_world_destroy(world);
}

TEST(a_module_that_is_no_guest_is_refused_with_the_cause) {
    assert_refused(from_file(MODULE("WANTS_FILES")), KARST_ERROR_FORMAT, "fd_close");
    assert_refused(from_file(MODULE("CALLS_EARLY")), KARST_ERROR_FORMAT, "before its start");
    assert_refused(from_file(MODULE("IS_NEWER")), KARST_ERROR_UNSUPPORTED, "version 99");
    assert_refused(from_file(MODULE("HAS_NO_START")), KARST_ERROR_FORMAT, "`karst_start`");

    karst_logic_desc desc = from_file(MODULE("mine"));
    desc.memory_bytes = 1000;
    assert_refused(desc, KARST_ERROR_FORMAT, "memory limits");

    contents whole = read_file(MODULE("mine"));
    desc = karst_logic_defaults();
    desc.module = whole.bytes;
    desc.module_bytes = whole.size / 2;
    assert_refused(desc, KARST_ERROR_FORMAT, "end-of-file");
    whole.bytes[0] = '(';
    assert_refused(desc, KARST_ERROR_FORMAT, "not WebAssembly");
    free(whole.bytes);
}

// Five bytes, as a linker leaves them.
static uint8_t *put_padded(uint8_t *out, size_t number) {
    for (int shift = 0; shift < 35; shift += 7) {
        *out++ = (uint8_t)((number >> shift & 0x7F) | (shift < 28) << 7);
    }
    return out;
}

static void assert_code_refused(size_t count, size_t size, karst_result result, const char *words) {
    uint8_t *bytes = calloc(1, 32 + count * (5 + size));
    assert_non_null(bytes);
    uint8_t *out = put_bytes(bytes, "\0asm\1\0\0\0\12", 9);
    out = put_padded(put_padded(out, 5 + count * (5 + size)), count);
    for (size_t i = 0; i < count; i++) {
        out = put_padded(out, size) + size;
    }
    karst_logic_desc desc = karst_logic_defaults();
    desc.module = bytes;
    desc.module_bytes = (size_t)(out - bytes);
    assert_refused(desc, result, words);
    free(bytes);
}

// Those within the limits get as far as wasmtime, which finds that no function was declared.
TEST(a_module_that_could_take_too_long_to_compile_is_refused_unread) {
    const size_t most = KARST_MAX_FUNCTION_BYTES;
    assert_code_refused(1, most, KARST_ERROR_FORMAT, "section");
    assert_code_refused(1, most + 1, KARST_ERROR_LIMIT, "has 131073 bytes");
    assert_code_refused(16, most / 4, KARST_ERROR_FORMAT, "section");
    assert_code_refused(17, most / 4, KARST_ERROR_LIMIT, "too long to compile");
    assert_code_refused(4096, 1024, KARST_ERROR_LIMIT, "4 MiB");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(native_and_webassembly_builds_give_identical_logs),
        cmocka_unit_test(a_guest_past_a_limit_applies_nothing_and_starts_afresh),
        cmocka_unit_test(a_memory_hog_gets_just_its_limit),
        cmocka_unit_test(a_log_flood_is_cut_short_and_cannot_steer_a_terminal),
        cmocka_unit_test(every_nan_has_the_same_bits),
        cmocka_unit_test(a_module_that_is_no_guest_is_refused_with_the_cause),
        cmocka_unit_test(a_module_that_could_take_too_long_to_compile_is_refused_unread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
