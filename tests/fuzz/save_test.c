// Fuzzes the readers of world files. An input chooses a sound file and a use for its world, and
// then changes the file: in rows, which are sealed afresh, or in the bytes of its pages.
#include "fuzz/cheap.h"
#include "fuzz/fuzz.h"
#include "fuzz/ruin.h"
#include "net/inputs.h"
#include "save/connection.h"
#include "save/files.h"
#include "support/prefabs.h"
#include "world/world.h"

#include <karst/format.h>

#include <xxhash.h>

// Sound files -------------------------------------------------------------------------------------

enum { EDITED, SCULPTED, SIMULATED, SAMPLES };

static const karst_box site = {{8, 8, 8}, {24, 24, 24}};

static void add_blobs(karst_world *world, const karst_op *op) {
    const karst_server_input input = {.number = 1, .op = op, .bytes = "hello", .byte_count = 5};
    karst_input_book book;
    assert_ok(karst_input_book_open(&book, world));
    assert_ok(karst_input_book_add(&book, &input));
    assert_ok(karst_input_book_save(&book));
    karst_input_book_close(&book);
    assert_ok(karst_world_set_voxel_blob(world, site.min, "chest", 5));
}

static void add_edits(karst_world *world, uint64_t *random) {
    karst_op dig = karst_carve_sphere(karst_voxel_centre(12, 12, 12), KARST_VOXELS(2)), op = dig;
    karst_field *field;
    assert_ok(karst_field_parse("sphere(2)", strlen("sphere(2)"), "field", NULL, &field));
    assert_ok(karst_op_set_field(&op, field, karst_voxel_centre(14, 12, 12), KARST_VOXELS(1)));
    karst_prefab *prefab = random_prefab(random, box_cube(int3_splat(0), 3), 2, NULL);
    karst_world_begin_stroke(world);
    must_apply(world, dig);
    must_apply(world, op);
    karst_world_end_stroke(world);
    must_apply(world, karst_stamp_prefab(prefab, (karst_placement){.at = {9, 9, 9}}));
    must_apply(world, karst_with_mode(dig, KARST_FILL, KARST_WATER));
    assert_ok(karst_world_revert(world, 1, NULL));
    must_apply(world, karst_explode(dig.a, KARST_ENERGY(1)));
    assert_ok(karst_world_undo(world, NULL));
    karst_prefab_release(prefab);
    karst_field_release(field);
    add_blobs(world, &dig);
}

static void add_sculpture(karst_world *world) {
    karst_op dig = karst_carve_sphere(karst_voxel_centre(12, 12, 12), KARST_VOXELS(1));
    must_apply(world, dig);
    assert_ok(karst_world_compact(world));
    dig.a.x += KARST_VOXELS(1);
    must_apply(world, dig);
    must_apply(world, karst_with_mode(dig, KARST_SMOOTHEN, KARST_AIR));
    assert_ok(karst_world_undo(world, NULL));
}

static void add_ticks(karst_world *world, uint64_t *random) {
    build_ruin(world);
    start_ruin(world, random);
    assert_ok(karst_world_tick(world, 1, true, NULL));
    assert_ok(karst_world_compact(world));
    must_apply(world, karst_carve_sphere(karst_voxel_centre(10, 14, 10), KARST_VOXELS(2)));
    assert_ok(karst_world_tick(world, 1, true, NULL));
}

static karst_reader sample_file(uint8_t choice) {
    static contents files[SAMPLES];
    const int kind = choice % SAMPLES;
    if (!files[kind].bytes) {
        uint64_t random = 1;
        scratch_path path = path_in_scratch("sample.karst");
        karst_world_desc desc = quiet_cave();
        desc.generator = kind == SIMULATED ? &karst_empty_generator : &karst_solid_generator;
        desc.smooth = kind == SCULPTED;
        karst_world *world = must_open(path.text, KARST_OPEN_REPLACE, &desc);
        assert_ok(karst_world_load(world, around_zero(1), NULL));
        if (kind == EDITED) {
            add_edits(world, &random);
        } else if (kind == SCULPTED) {
            add_sculpture(world);
        } else {
            add_ticks(world, &random);
        }
        karst_world_destroy(world);
        files[kind] = read_file(path.text);
    }
    return reader_of(files[kind].bytes, files[kind].size);
}

// Uses --------------------------------------------------------------------------------------------

// What a check has passed can be loaded.
static karst_result check(karst_world *world) {
    TRY(karst_world_check(world, NULL));
    karst_damage damage = {.size = sizeof damage};
    for (size_t i = 0; i < karst_world_damage_count(world); i++) {
        assert_ok(karst_world_get_damage(world, i, &damage));
        assert_printable(damage.message);
    }
    return damage.message[0] == '\0' ? must_work(karst_world_load(world, site, NULL))
                                     : FAIL(KARST_ERROR_FORMAT, "%s", damage.message);
}

static karst_result edit(karst_world *world) {
    uint64_t random = karst_world_hash(world);
    for (int i = 0; i < 3; i++) {
        karst_op op = i == 1 ? random_mould(&random, site, 3) : random_op(&random, site, 4);
        op.material = op.material == KARST_WATER && i == 1 ? KARST_ROCK : op.material;
        op.load_first = true;
        TRY(karst_world_apply(world, &op, NULL));
    }
    return must_work(karst_world_undo(world, NULL));
}

static karst_result take_back(karst_world *world) {
    TRY(history_of(world).redo != 0 ? karst_world_redo(world, NULL) : KARST_OK);
    for (int i = 0; i < 6 && history_of(world).undo != 0; i++) {
        TRY(karst_world_undo(world, NULL));
    }
    return karst_world_redo(world, NULL);
}

static bool can_tick(karst_world *world) {
    return ticks_are_cheap(karst_archive_simulation(world->archive), reader_of(NULL, 0));
}

static karst_result replay(karst_world *world) {
    karst_replay *replay;
    TRY(karst_replay_create(world, &replay));
    karst_result result = KARST_OK;
    if (can_tick(karst_replay_world(replay))) {
        result = karst_replay_step(replay, UINT64_MAX, NULL);
    }
    bool differs = result == KARST_OK && !karst_replay_matches(replay);
    karst_replay_destroy(replay);
    return differs ? FAIL(KARST_ERROR_FORMAT, "the replay does not match") : result;
}

static karst_result tick(karst_world *world) {
    karst_sim_desc desc = karst_sim_defaults();
    desc.looks_back = true;
    TRY(karst_world_is_simulated(world) ? KARST_OK : karst_world_simulate(world, &desc));
    return karst_world_tick(world, 2, true, NULL);
}

static karst_result see_summary(void *context, karst_chunk_key key, karst_brick summary) {
    assert_true(karst_chunk_key_is_sound(key));
    assert_true(summary.data || summary.uniform < karst_world_material_count(context));
    return KARST_OK;
}

static bool see_input(void *user, const karst_server_input *input) {
    (void)user;
    assert_true(((const char *)input->bytes)[input->byte_count] == '\0');
    return true;
}

static karst_result browse(karst_world *world) {
    karst_int3 voxels[2];
    size_t count;
    karst_input_book book;
    karst_result result = karst_input_book_open(&book, world);
    karst_input_book_close(&book);
    TRY(result);
    TRY(karst_world_read_inputs(world, see_input, NULL));
    TRY(karst_world_find_voxel_blobs(world, (karst_chunk_key){0}, voxels, 2, &count));
    return karst_archive_visit(world->archive, NULL, see_summary, world);
}

// What Karst has written, it opens again.
static karst_result copy(karst_world *world) {
    scratch_path path = path_in_scratch("copy.karst");
    TRY(karst_world_save_as(world, path.text, KARST_OPEN_REPLACE));
    karst_world_desc desc = karst_world_defaults();
    desc.workers = 0;
    karst_world *second = must_open(path.text, KARST_OPEN_EXISTING, &desc);
    assert_int_equal(karst_world_hash(second), karst_world_hash(world));
    karst_result result = edit(second);
    result = result == KARST_OK ? karst_world_compact(second) : result;
    karst_world_destroy(second);
    karst_world_destroy(must_open(path.text, KARST_OPEN_READ_ONLY, &desc));
    return result;
}

// Writing waits for the disk, so it is rare.
static karst_result use(karst_world *world, uint8_t choice) {
    karst_result (*const uses[])(karst_world *) = {check, edit, take_back, replay, tick, browse};
    return choice >= 248 ? copy(world) : uses[choice % COUNT_OF(uses)](world);
}

static bool is_cheap(karst_world *world) {
    karst_id_map ids = karst_archive_ids(world->archive);
    karst_log_reader log = {0};
    karst_entry entry;
    size_t bytes;
    bool is_cheap = !world->source.generator.open && can_tick(world);
    for (uint64_t next = history_of(world).base + 1;
         is_cheap && karst_world_read_entry(world, next, &ids, &log, &entry, &bytes) == KARST_OK;
         next++) {
        is_cheap = entry_is_cheap(&entry);
    }
    karst_log_reader_release(world, &log);
    return is_cheap;
}

static karst_result open_and_use(const char *path, uint8_t choice,
                                 const karst_allocator *allocator) {
    karst_world_desc desc = karst_world_defaults();
    desc.workers = 0;
    desc.allocator = allocator;
    karst_world *world;
    TRY(karst_world_open(path, KARST_OPEN_READ_ONLY, &desc, &world));
    karst_result result = is_cheap(world) ? use(world, choice) : karst_world_check(world, NULL);
    karst_world_destroy(world);
    return result;
}

// Rows --------------------------------------------------------------------------------------------
//
// Each section has a table, a key, and a value without its checksum. No value removes the row.

typedef struct row_choice {
    uint64_t *random;
    uint64_t seen;
    karst_table table;
    uint8_t *start, *end;
} row_choice;

// Takes each row with the same chance, and most of them unpacked.
static karst_result consider_row(void *context, const karst_key *key, karst_reader value) {
    row_choice *choice = context;
    karst_heap heap;
    karst_bytes content = {0};
    karst_heap_init(&heap, NULL);
    assert_ok(karst_row_unseal(&heap, choice->table, key, value, &content));
    if (content.count < MOST_SEED_BYTES - 100 &&
        random_next(choice->random) % ++choice->seen == 0) {
        uint8_t *out = put_string(put_varint(choice->start, choice->table), key->bytes, key->size);
        take_word(&value);
        choice->end = random_next(choice->random) % 16 == 0
                          ? put_bytes(out, value.next, value.left)
                          : put_bytes(put_varint(out, 0), content.items, content.count);
    }
    ARRAY_RELEASE(&heap, &content);
    return KARST_OK;
}

static void connect_to(karst_connection *file, const char *path) {
    *file = (karst_connection){0};
    assert_ok(karst_connection_open(file, path, SQLITE_OPEN_READWRITE, "input"));
    assert_ok(karst_connection_run(
        file, "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; BEGIN", NULL, 0));
}

static uint8_t *put_choices(uint8_t *out, uint64_t *random) {
    return put_bytes(out, &(uint64_t){random_next(random)}, 2);
}

static uint8_t *put_row(uint8_t *out, uint64_t *random) {
    row_choice choice = {.random = random, .start = put_choices(out, random)};
    scratch_path path = write_scratch("seed.karst", sample_file(out[0]));
    karst_connection file;
    connect_to(&file, path.text);
    for (; choice.table < TABLE_COUNT; choice.table += choice.table == TABLE_HEAD ? 2 : 1) {
        karst_range range = karst_range_of_table(choice.table);
        assert_ok(karst_connection_scan(&file, &range, true, SIZE_MAX, consider_row, &choice));
    }
    karst_connection_close(&file);
    return choice.end;
}

static void change_row(karst_connection *file, karst_reader row) {
    karst_table table = take_byte(&row) % TABLE_COUNT;
    karst_key key = {.size = (uint8_t)take_bounded(&row, KEY_MAX_BYTES)};
    take_bytes(&row, key.bytes, key.size);
    uint8_t value[sizeof(uint64_t) + MOST_INPUT_BYTES];
    uint64_t checksum =
        XXH3_64bits_withSeed(row.next, row.left, XXH3_64bits_withSeed(key.bytes, key.size, table));
    size_t size = (size_t)(put_bytes(put_word(value, checksum), row.next, row.left) - value);
    karst_range range = range_of_key(table, &key);
    assert_ok(row.left == 0 ? karst_connection_erase(file, &range)
                            : karst_connection_put(file, table, &key, reader_of(value, size)));
}

static karst_result read_rows(karst_reader input, const karst_allocator *allocator) {
    scratch_path path = write_scratch("input.karst", sample_file(take_byte(&input)));
    uint8_t choice = take_byte(&input);
    karst_connection file;
    connect_to(&file, path.text);
    while (input.left != 0) {
        change_row(&file, take_section(&input));
    }
    assert_ok(karst_connection_run(&file, "COMMIT", NULL, 0));
    karst_connection_close(&file);
    return open_and_use(path.text, choice, allocator);
}

// Pages -------------------------------------------------------------------------------------------
//
// Each section has an offset, and the bytes to put there.

// SQLite keeps a page's head at its start, and fills it from its end.
static uint8_t *put_page_part(uint8_t *out, uint64_t *random) {
    enum { PAGE = 4096, PART = 112 };
    uint8_t *start = put_choices(out, random);
    karst_reader file = sample_file(out[0]);
    size_t page = random_next(random) % 2 ? 0 : random_next(random) % (file.left / PAGE);
    size_t offset = page * PAGE + (random_next(random) % 2 ? 0 : PAGE - PART);
    return put_bytes(put_varint(start, offset), file.next + offset, PART);
}

static karst_result read_pages(karst_reader input, const karst_allocator *allocator) {
    karst_reader sound = sample_file(take_byte(&input));
    uint8_t choice = take_byte(&input), *bytes = malloc(sound.left);
    assert_non_null(bytes);
    memcpy(bytes, sound.next, sound.left);
    while (input.left != 0) {
        karst_reader part = take_section(&input);
        size_t offset = take_bounded(&part, (uint32_t)sound.left);
        put_bytes(bytes + offset, part.next, MIN(part.left, sound.left - offset));
    }
    scratch_path path = write_scratch("input.karst", reader_of(bytes, sound.left));
    free(bytes);
    return open_and_use(path.text, choice, allocator);
}

const fuzz_reader fuzz_readers[] = {
    {"rows", put_row, read_rows, 16, .is_rationed = true, .seeds = 20},
    {"pages", put_page_part, read_pages, 16, .is_rationed = true, .seeds = 5},
    {0},
};
