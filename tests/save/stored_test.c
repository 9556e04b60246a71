// All that users can store with a release, which every later one must read. Each release that can
// store something new adds a folder to fixtures/, and no folder ever changes. To add one, write its
// three text files, and run `save_stored_test FOLDER`. World files are packed with zstd.
#include "save/facts.h"

#include "field/field.h"
#include "world/world.h"

#include <karst/net.h>

#include <inttypes.h>
#include <stdio.h>
#include <zstd.h>

static const char *const releases[] = {FIXTURES "/1.0"};
#define NEWEST releases[COUNT_OF(releases) - 1]

enum { OPS_BEFORE_CRASH = 12 };

static const char *const stories[] = {"blocky", "smooth"};
static const char *const generators[] = {"level",     "cave",   "solid",  "empty", "terrain",
                                         "heightmap", "prefab", "relief", "field"};

typedef struct path {
    char text[512];
} path;

static path path_of(const char *release, const char *name, const char *ending) {
    path made;
    (void)snprintf(made.text, sizeof made.text, "%s/%s%s", release, name, ending);
    return made;
}

static const char *generated_ending(bool is_smooth) {
    return is_smooth ? "-smooth.karst.zst" : "-blocky.karst.zst";
}

static void unpack(path packed, const char *target) {
    contents file = read_file(packed.text);
    size_t size = (size_t)ZSTD_getFrameContentSize(file.bytes, file.size);
    assert_in_range(size, 1, 16 << 20);
    uint8_t *bytes = malloc(size);
    assert_int_equal(ZSTD_decompress(bytes, size, file.bytes, file.size), size);
    write_file(target, bytes, size);
    free(bytes);
    free(file.bytes);
}

// Opens a copy, in a folder that close_copy() removes.
static karst_world *open_copy(path packed, const karst_generator *generator, folder *place) {
    *place = folder_create();
    unpack(packed, place->world);
    karst_world_desc desc = quiet_cave();
    desc.generator = generator;
    desc.seed = 0;
    return must_open(place->world, KARST_OPEN_EXISTING, &desc);
}

static karst_world *open_story(const char *release, size_t story, folder *place) {
    karst_generator painted = story_generator(false);
    return open_copy(path_of(release, stories[story], ".karst.zst"), story ? NULL : &painted,
                     place);
}

static void close_copy(karst_world *world, const folder *place) {
    assert_ok(karst_world_flush(world));
    assert_ok(karst_world_check(world, NULL));
    assert_int_equal(karst_world_damage_count(world), 0);
    karst_world_destroy(world);
    folder_destroy(place);
}

static props open_props(const char *release) {
    props stage;
    contents file = read_file(path_of(release, "knot", ".bytes").text);
    assert_ok(karst_field_decode(file.bytes, file.size, NULL, &stage.field));
    free(file.bytes);
    file = read_file(path_of(release, "part", ".bytes").text);
    assert_ok(karst_prefab_decode(file.bytes, file.size, NULL, &stage.prefab));
    free(file.bytes);
    assert_ok(karst_material_table_load(path_of(release, "materials", ".json").text, NULL, NULL,
                                        &stage.table));
    return stage;
}

static void close_props(props stage) {
    karst_field_release(stage.field);
    karst_prefab_release(stage.prefab);
    karst_material_table_destroy(stage.table);
}

// Looking at what is stored -----------------------------------------------------------------------

static void check_game_data(karst_world *world) {
    char text[8] = {0};
    size_t size;
    assert_ok(karst_world_get_blob(world, "score", text, sizeof text, &size));
    assert_string_equal(text, "12");
    assert_ok(karst_world_get_voxel_blob(world, (karst_int3){-1, 2, -3}, text, sizeof text, &size));
    assert_string_equal(text, "chest");

    karst_logic_desc desc = karst_logic_defaults();
    desc.guest = &story_logic;
    karst_logic *logic;
    assert_ok(karst_logic_create(world, &desc, &logic));
    assert_ok(karst_logic_tick(logic, 2));
    const uint64_t remembered[] = {1, 701, 7}; // One dig, its tag, and a ball of radius 1.
    const karst_logic_event *message = karst_logic_event_at(logic, 0);
    assert_non_null(message);
    assert_int_equal(message->byte_count, sizeof remembered);
    assert_memory_equal(message->text, remembered, sizeof remembered);
    karst_logic_destroy(logic);
}

static void replay(facts *list, karst_world *world) {
    karst_replay *again;
    assert_ok(karst_replay_create(world, &again));
    facts_of_voxels(list, "at the base", karst_replay_world(again), STORY_BOX);
    assert_ok(karst_replay_step(again, UINT64_MAX, NULL));
    assert_true(karst_replay_matches(again));
    assert_int_equal(hash_of(karst_replay_world(again), STORY_BOX), hash_of(world, STORY_BOX));
    karst_replay_destroy(again);
}

// Only the facts that start with "rules 1" depend on the version of the simulation's rules.
static void go_on(facts *list, karst_world *world) {
    if (history_of(world).redo != 0) {
        assert_ok(karst_world_redo(world, NULL));
        facts_of_voxels(list, "redone", world, STORY_BOX);
    }
    karst_erosion erosion;
    assert_ok(karst_world_get_erosion(world, &erosion));
    assert_true(erosion.eroded != 0);
    facts_add(list, "deposited %" PRIu64 ", carried %" PRIu64, erosion.deposited, erosion.carried);
    story_watch(world);
    assert_false(karst_world_is_at_rest(world));
    assert_ok(karst_world_tick(world, 30, true, NULL));
    uint32_t landed = 0;
    for (karst_fall_event event; karst_world_poll_falls(world, &event, 1, sizeof event) == 1;) {
        landed += event.phase == KARST_FALL_LANDED;
    }
    assert_true(landed >= 2);
    facts_of_voxels(list, "rules 1, after 30 ticks", world, STORY_BOX);
    while (history_of(world).undo != 0) {
        assert_ok(karst_world_undo(world, NULL));
    }
    facts_of_voxels(list, "all undone", world, STORY_BOX);
}

static void look_at_story(facts *list, const char *release, size_t story) {
    folder place;
    karst_world *world = open_story(release, story, &place);
    facts_add(list, "# %s", stories[story]);
    facts_of_head(list, world);
    facts_of_voxels(list, "as saved", world, STORY_BOX);
    facts_of_log(list, world);
    replay(list, world);
    check_game_data(world);
    go_on(list, world);
    karst_replay *again;
    assert_ok(karst_replay_create(world, &again));
    assert_ok(karst_replay_step(again, UINT64_MAX, NULL));
    assert_true(karst_replay_matches(again));
    karst_replay_destroy(again);
    close_copy(world, &place);
}

static void look_at_generator(facts *list, const char *release, const char *name, bool is_smooth) {
    folder place;
    karst_world *world =
        open_copy(path_of(release, name, generated_ending(is_smooth)), NULL, &place);
    facts_add(list, "# %s", name);
    facts_of_head(list, world);
    bool has_caves = strcmp(name, "level") == 0 || strcmp(name, "cave") == 0;
    karst_int3 corner = has_caves ? (karst_int3){640, 192, 576} : (karst_int3){0, -64, 0};
    facts_of_voxels(list, "generated", world,
                    (karst_box){corner, int3_add(corner, (karst_int3){64, 128, 64})});
    close_copy(world, &place);
}

static void look_at_crash(facts *list, const char *release) {
    folder place = folder_create();
    unpack(path_of(release, "crashed", ".karst.zst"), place.world);
    unpack(path_of(release, "crashed", ".karst-wal.zst"), beside_world(&place, "-wal").path);
    karst_world *world = must_open(place.world, KARST_OPEN_EXISTING, NULL);
    facts_add(list, "# crashed");
    assert_int_equal(history_of(world).sequence, OPS_BEFORE_CRASH);
    facts_of_voxels(list, "recovered", world, around_zero(COURSE_REACH));
    assert_sound(world);
    close_copy(world, &place);
}

static void run_line(karst_world *world, const karst_script *script, size_t index) {
    if (karst_script_ticks(script, index) != 0) {
        karst_sim_desc desc = karst_sim_defaults();
        desc.looks_back = true;
        assert_ok(karst_world_simulate(world, &desc));
        assert_ok(karst_world_tick(world, karst_script_ticks(script, index), true, NULL));
        return;
    }
    karst_op op = karst_op_defaults();
    assert_ok(karst_script_op(script, index, &op));
    const char *material = karst_script_material(script, index);
    assert_ok(material ? karst_world_find_material(world, material, &op.material) : KARST_OK);
    must_apply(world, op);
}

static void look_at_script(facts *list, const char *release) {
    props stage = open_props(release);
    karst_world_desc desc = quiet_cave();
    desc.generator = &karst_solid_generator;
    desc.materials = karst_material_table_entries(stage.table, &desc.material_count);
    desc.smooth = true;
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    assert_ok(karst_world_load(world, box_grow(STORY_BOX, 1), NULL));
    facts_add(list, "# materials.json, edits.txt, knot.field and part.vox");
    facts_of_head(list, world);
    karst_script *script;
    assert_ok(karst_script_load(path_of(release, "edits", ".txt").text, NULL, &script));
    for (size_t i = 0; i < karst_script_count(script); i++) {
        uint64_t before = karst_world_hash(world);
        run_line(world, script, i);
        assert_int_not_equal(karst_world_hash(world), before);
        facts_add(list, "%sline %u: world %016" PRIx64,
                  karst_script_ticks(script, i) ? "rules 1, " : "", karst_script_line(script, i),
                  karst_world_hash(world));
    }
    karst_script_destroy(script);
    karst_world_destroy(world);

    facts_add(list, "# knot.bytes and part.bytes");
    world = make_smooth_world(&karst_empty_generator, around_zero(32));
    karst_op op = karst_with_mode(karst_op_defaults(), KARST_FILL, KARST_AIR);
    must_apply(world, karst_stamp_prefab(stage.prefab, (karst_placement){.at = {0, 20, 0}}));
    op.material = 1;
    assert_ok(karst_op_set_field(&op, stage.field, karst_voxel_centre(0, 0, 0), KARST_FIXED_ONE));
    must_apply(world, op);
    facts_of_head(list, world);
    facts_of_voxels(list, "placed", world, around_zero(32));
    karst_world_destroy(world);
    close_props(stage);
}

static facts *look_at(const char *release) {
    facts *list = calloc(1, sizeof *list);
    assert_non_null(list);
    for (size_t story = 0; story < COUNT_OF(stories); story++) {
        look_at_story(list, release, story);
    }
    for (size_t i = 0; i < 2 * COUNT_OF(generators); i++) {
        look_at_generator(list, release, generators[i / 2], i % 2);
    }
    look_at_crash(list, release);
    look_at_script(list, release);
    return list;
}

TEST(all_that_each_release_stored_opens_replays_goes_on_and_undoes_as_pinned) {
    for (size_t i = 0; i < COUNT_OF(releases); i++) {
        facts *list = look_at(releases[i]);
        facts_assert_match(list, path_of(releases[i], "facts", ".txt").text);
        free(list);
    }
}

// That is how a release with other rules can replay these.
TEST(the_patches_of_the_ticks_lead_to_the_same_world_without_their_rules) {
    for (size_t story = 0; story < COUNT_OF(stories); story++) {
        folder place;
        karst_world *world = open_story(NEWEST, story, &place);
        karst_replay *again;
        assert_ok(karst_replay_create(world, &again));
        karst_id_map map = karst_archive_ids(world->archive);
        karst_log_reader reader = {0};
        karst_history history = history_of(world);
        for (uint64_t sequence = history.base + 1; sequence <= history.sequence; sequence++) {
            karst_entry entry;
            size_t bytes;
            assert_ok(karst_world_read_entry(world, sequence, &map, &reader, &entry, &bytes));
            if (entry.kind == KARST_RECORD_SIMULATION) {
                entry = (karst_entry){
                    .kind = KARST_RECORD_WRITE, .tick = entry.tick, .pieces = entry.pieces};
            }
            assert_ok(karst_world_follow(karst_replay_world(again), &entry, &map));
        }
        assert_int_equal(karst_world_hash(karst_replay_world(again)), karst_world_hash(world));
        karst_log_reader_release(world, &reader);
        karst_replay_destroy(again);
        close_copy(world, &place);
    }
}

// Nothing is left out -----------------------------------------------------------------------------

// Sets of bits.
typedef struct inventory {
    uint32_t record_tags, modes[ENUM_BOUND], channels, input_kinds;
} inventory;

static bool note_brush(void *stock, const karst_record *record) {
    if (record->op) {
        ((inventory *)stock)->modes[record->op->shape] |= 1U << record->op->mode;
    }
    return true;
}

static bool note_input(void *stock, const karst_server_input *input) {
    switch (input->kind) { // With no default, the compiler tells of a new kind.
    case KARST_INPUT_JOIN:
    case KARST_INPUT_LEAVE:
    case KARST_INPUT_REQUEST:
    case KARST_INPUT_MESSAGE:
    case KARST_INPUT_EFFECT:
        ((inventory *)stock)->input_kinds |= 1U << input->kind;
    }
    return true;
}

static void take_inventory(karst_world *world, inventory *stock) {
    assert_ok(karst_world_read_log(world, 0, note_brush, stock));
    assert_ok(karst_world_read_inputs(world, note_input, stock));
    karst_history history = history_of(world);
    karst_run run = {0};
    for (uint64_t sequence = history.base + 1; sequence <= history.sequence; sequence++) {
        karst_reader record;
        assert_ok(karst_archive_read(world->archive, TAPE_RECORDS, sequence, &run, &record));
        stock->record_tags |= 1U << take_byte(&record) % 32;
    }
    ARRAY_RELEASE(&world->heap, &run.bytes);
    assert_ok(karst_world_load(world, STORY_BOX, NULL));
    const karst_chunk *chunk = store_find(&world->store, (karst_chunk_key){0, 0, -1, 0});
    for (uint32_t brick = 0; brick < 512; brick++) {
        stock->channels |= brick_channels(chunk_brick(chunk, brick));
    }
}

// The decoder has another complaint about a record that is merely cut short.
static bool is_record_tag(uint32_t tag) {
    const uint8_t first = (uint8_t)(0x40 | tag);
    karst_entry entry;
    assert_int_equal(karst_record_decode(reader_of(&first, 1), &(karst_id_map){.count = 1}, &entry),
                     KARST_ERROR_FORMAT);
    return !strstr(karst_last_error(), "unknown kind");
}

TEST(the_newest_fixtures_hold_each_record_brush_channel_input_and_field_operation) {
    inventory stock = {0};
    for (size_t story = 0; story < COUNT_OF(stories); story++) {
        folder place;
        karst_world *world = open_story(NEWEST, story, &place);
        take_inventory(world, &stock);
        close_copy(world, &place);
    }
    for (uint32_t tag = 0; tag < 32; tag++) {
        assert_int_equal(stock.record_tags >> tag & 1, is_record_tag(tag));
    }
    props stage = open_props(NEWEST);
    for (uint32_t pair = 0; pair < ENUM_BOUND * ENUM_BOUND; pair++) {
        karst_op op = story_op(&stage, pair / ENUM_BOUND, pair % ENUM_BOUND);
        bool is_logged = karst_op_check(&op) == KARST_OK && op.shape != KARST_SHAPE_TOOL;
        assert_int_equal(stock.modes[op.shape] >> op.mode & 1, is_logged);
    }
    assert_int_equal(stock.channels, (1U << CHANNEL_COUNT) - 1);
    assert_int_equal(stock.input_kinds, (2U << KARST_INPUT_EFFECT) - 1);
    uint64_t operations = 0;
    for (size_t i = 0; i < stage.field->instructions.count; i++) {
        operations |= (uint64_t)1 << stage.field->instructions.items[i].operation;
    }
    assert_int_equal(operations, ((uint64_t)1 << FIELD_OPERATIONS) - 1);
    close_props(stage);
}

TEST(each_generator_in_the_header_has_a_fixture) {
    contents header = read_file(FIXTURES "/../../../include/karst/generate.h");
    header.bytes[header.size] = '\0';
    size_t count = 0;
    for (const char *at = (char *)header.bytes;
         (at = strstr(at + 1, "API const karst_generator k"));) {
        count++;
    }
    assert_int_equal(count, COUNT_OF(generators));
    free(header.bytes);
}

// Adding a release --------------------------------------------------------------------------------

static void keep_packed(const char *world, path target) {
    contents file = read_file(world);
    size_t room = ZSTD_compressBound(file.size);
    uint8_t *packed = malloc(room);
    size_t size = ZSTD_compress(packed, room, file.bytes, file.size, 19);
    assert_false(ZSTD_isError(size));
    write_file(target.text, packed, size);
    free(packed);
    free(file.bytes);
}

static void keep_props(const char *release) {
    props stage = {.prefab = story_prefab()};
    assert_ok(karst_field_load(path_of(release, "knot", ".field").text, NULL, &stage.field));
    size_t size;
    const void *bytes = karst_field_bytes(stage.field, &size);
    write_file(path_of(release, "knot", ".bytes").text, bytes, size);
    assert_ok(karst_prefab_bytes(stage.prefab, &bytes, &size));
    write_file(path_of(release, "part", ".bytes").text, bytes, size);
    assert_ok(karst_vox_save(path_of(release, "part", ".vox").text, stage.prefab, NULL));
    close_props(stage);
}

// Half of the ops are only in the write-ahead log.
static void keep_crash(const char *release, const folder *place) {
    karst_world *world = must_open(place->world, KARST_OPEN_NEW, NULL);
    course_run(world, OPS_BEFORE_CRASH / 2);
    karst_world_destroy(world);
    world = must_open(place->world, KARST_OPEN_EXISTING, NULL);
    course_run(world, OPS_BEFORE_CRASH);
    assert_ok(karst_world_flush(world));
    keep_packed(place->world, path_of(release, "crashed", ".karst.zst"));
    keep_packed(beside_world(place, "-wal").path, path_of(release, "crashed", ".karst-wal.zst"));
    karst_world_destroy(world);
}

static void make_fixtures(void **state) {
    const char *release = *state;
    FILE *kept = fopen(path_of(release, "facts", ".txt").text, "rb");
    if (kept && fclose(kept) == 0) {
        fail_msg("%s has its fixtures, and they never change", release);
    }
    keep_props(release);
    props stage = open_props(release);
    folder place = folder_create();
    for (size_t story = 0; story < COUNT_OF(stories); story++) {
        story_tell(place.world, &stage, story);
        keep_packed(place.world, path_of(release, stories[story], ".karst.zst"));
        assert_int_equal(remove(place.world), 0);
    }
    for (size_t i = 0; i < 2 * COUNT_OF(generators); i++) {
        story_generate(place.world, &stage, generators[i / 2], i % 2);
        keep_packed(place.world, path_of(release, generators[i / 2], generated_ending(i % 2)));
        assert_int_equal(remove(place.world), 0);
    }
    keep_crash(release, &place);
    folder_destroy(&place);
    close_props(stage);
    facts *list = look_at(release);
    write_file(path_of(release, "facts", ".txt").text, list->text, list->size);
    free(list);
}

int main(int argc, char **argv) {
    if (argc == 2) {
        const struct CMUnitTest making[] = {cmocka_unit_test_prestate(make_fixtures, argv[1])};
        return cmocka_run_group_tests(making, NULL, NULL);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_that_each_release_stored_opens_replays_goes_on_and_undoes_as_pinned),
        cmocka_unit_test(the_patches_of_the_ticks_lead_to_the_same_world_without_their_rules),
        cmocka_unit_test(
            the_newest_fixtures_hold_each_record_brush_channel_input_and_field_operation),
        cmocka_unit_test(each_generator_in_the_header_has_a_fixture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
