// The makings of the fixtures. Files that have been kept are never made again, so this may change.
#include "save/story.h"

#include "support/prefabs.h"

#include <karst/net.h>

static const karst_box room = {{-24, 4, -56}, {24, 56, -8}};

// The cast ----------------------------------------------------------------------------------------

static karst_result fill_painted(const karst_generate_request *request, karst_writer *writer) {
    uint16_t paint[512] = {0};
    for (uint32_t brick = 0; request->state && brick < 512; brick++) {
        karst_write_uniform(writer, brick, request->materials[KARST_ROCK]);
        if (brick % 37 == 0) {
            paint[brick] = (uint16_t)(1 + 100 * brick);
            karst_write_channel(writer, brick, KARST_CHANNEL_PAINT, paint);
        }
    }
    return KARST_OK;
}

karst_generator story_generator(bool tells_the_story) {
    return (karst_generator){.size = sizeof(karst_generator),
                             .name = "painted",
                             .version = 2,
                             .flags = KARST_GENERATOR_UNSTABLE,
                             .bounds = STORY_BOX,
                             .user = tells_the_story ? (void *)&room : NULL,
                             .describe_material = karst_solid_generator.describe_material,
                             .fill = fill_painted};
}

typedef struct memory {
    uint64_t digs, outcome_tag, removed;
} memory;

static void start(karst_host *host, memory *own, uint64_t seed) {
    (void)seed;
    karst_host_load(host, own, sizeof *own);
}

static void tick(karst_host *host, memory *own, uint64_t now) {
    (void)now;
    karst_guest_yield yield = {0};
    for (karst_guest_input input; karst_host_next_input(host, &input, &yield, sizeof yield);) {
        if (input.kind == KARST_GUEST_REQUEST) {
            input.op.tag = 700 + ++own->digs;
            (void)karst_host_apply(host, &input.op);
        } else if (input.kind == KARST_GUEST_OUTCOME) {
            own->outcome_tag = input.tag;
            own->removed = yield.removed;
        }
    }
    karst_host_save(host, own, sizeof *own);
    karst_host_send(host, KARST_GUEST_EVERYONE, own, sizeof *own, true);
}

KARST_GUEST(story_logic, memory, start, tick);

karst_prefab *story_prefab(void) {
    uint64_t random = 15;
    return random_prefab(&random, (karst_box){{-3, -2, -1}, {4, 3, 3}}, 3, NULL);
}

karst_op story_op(const props *stage, uint32_t shape, uint32_t mode) {
    karst_int3 at = {-18 + 6 * (int32_t)(shape % 7), 4, -50 + 7 * (int32_t)(mode % 6)};
    karst_op op = karst_op_defaults();
    op.shape = (karst_shape)shape;
    op.mode = (karst_mode)mode;
    op.material = (karst_material)(KARST_ROCK + (shape + mode) % 3);
    op.a = op.plane_point = karst_voxel_centre(at.x - 2, at.y - 2, at.z - 2);
    op.b = karst_voxel_centre(at.x + 3, at.y + 3, at.z + 2);
    op.radius = KARST_VOXELS(2.75);
    op.ray = (karst_ray){karst_voxel_centre(at.x, 30, at.z), {1, -9, 2}, KARST_VOXELS(60)};
    op.depth = KARST_VOXELS(3);
    op.strength = mode > KARST_REPLACE ? KARST_FIXED_ONE * 3 / 4 : op.strength;
    op.plane_normal = (karst_int3){-1, 5, 2};
    op.field = stage->field;
    op.field_origin = karst_voxel_centre(at.x, at.y, at.z);
    op.field_scale = KARST_FIXED_ONE / 2;
    op.prefab = stage->prefab;
    op.placement = (karst_placement){at, 13, true};
    op.energy = KARST_ENERGY(20);
    return op;
}

karst_viewer *story_watch(karst_world *world) {
    karst_viewer_desc desc = karst_viewer_defaults();
    desc.position = karst_voxel_centre(-1, 20, -30);
    desc.simulation_radius = 1;
    karst_viewer *viewer;
    assert_ok(karst_viewer_create(world, &desc, &viewer));
    return viewer;
}

// The chapters ------------------------------------------------------------------------------------

static karst_material named(karst_world *world, const char *name) {
    karst_material material;
    assert_ok(karst_world_find_material(world, name, &material));
    return material;
}

static void fill(karst_world *world, karst_int3 corner, int32_t edge, const char *material) {
    must_apply(world, op_on_box(box_cube(corner, edge), KARST_FILL, named(world, material)));
}

// Every pair of shape and mode, and some of them again with a power, and with a blend.
static void use_every_brush(karst_world *world, const props *stage) {
    for (uint32_t pair = 0; pair < ENUM_BOUND * ENUM_BOUND; pair++) {
        karst_op op = story_op(stage, pair / ENUM_BOUND, pair % ENUM_BOUND);
        if (karst_op_check(&op) != KARST_OK) {
            continue;
        }
        must_apply(world, op);
        op.a.y -= KARST_FIXED_ONE;
        op.power = 15;
        op.blend = pair % 2 == 0 ? KARST_VOXELS(1.5) : 0;
        op.placement = (karst_placement){op.placement.at, 6, false};
        if (op.mode != KARST_PAINT && op.mode <= KARST_REPLACE) {
            op.blend = karst_op_check(&op) == KARST_OK ? op.blend : 0;
            must_apply(world, op);
        }
    }
}

static void write_and_take_back(karst_world *world) {
    const karst_material voxels[8] = {KARST_ORE, 0, KARST_CRYSTAL, 0, 0, KARST_ROCK, KARST_ORE, 0};
    karst_world_begin_stroke(world);
    assert_ok(karst_world_write(world, box_cube((karst_int3){-1, 3, -12}, 2), voxels, NULL));
    assert_ok(karst_world_demolish(world, box_cube((karst_int3){20, 2, -20}, 7), 100, NULL));
    karst_world_end_stroke(world);
    assert_ok(karst_world_undo(world, NULL));
    assert_ok(karst_world_redo(world, NULL));
    assert_ok(karst_world_revert(world, history_of(world).sequence - 3, NULL));
    karst_material_desc ore = karst_material_defaults();
    assert_ok(karst_world_get_material(world, KARST_ORE, &ore));
    ore.hardness = 23;
    assert_ok(karst_world_set_material(world, &ore, NULL));
}

static void start_simulation(karst_world *world, bool detaches) {
    const karst_box far = {{64, 0, -64}, {128, 64, 0}};
    const karst_box anchor = box_cube((karst_int3){-20, 44, -52}, 4);
    const karst_spring springs[] = {{"water", box_cube((karst_int3){4, 12, -14}, 1), 90},
                                    {"water", box_cube((karst_int3){8, 4, -16}, 2), -3}};
    const karst_reaction reaction = {"lava", "water", "marble"};
    karst_rain rain = karst_rain_on((karst_box){{-24, 0, -56}, {0, 20, -32}});
    rain.rate = 1000;
    rain.sky = 8;
    memcpy(rain.sediment, "grit", sizeof "grit");
    karst_sim_desc desc = karst_sim_defaults();
    desc.budget = 9000;
    desc.cap = 1500;
    desc.gravity = 40;
    desc.liquid_budget = 5000;
    desc.detaches = detaches;
    desc.active = &far;
    desc.anchors = &anchor;
    desc.active_count = desc.anchor_count = desc.reaction_count = 1;
    desc.springs = springs;
    desc.spring_count = COUNT_OF(springs);
    desc.reactions = &reaction;
    desc.rain = &rain;
    assert_ok(karst_world_simulate(world, &desc));
}

// It stops with rock in the air, and with liquids and grit on the move.
static void set_things_going(karst_world *world, int32_t z) {
    fill(world, (karst_int3){-4, 42, z}, 7, "rock");
    fill(world, (karst_int3){-20, 44, -52}, 4, "ore");
    fill(world, (karst_int3){10, 9, z}, 4, "water");
    fill(world, (karst_int3){14, 9, z}, 2, "lava");
    fill(world, (karst_int3){-14, 16, z}, 3, "grit");
    assert_ok(karst_world_tick(world, 6, true, NULL));
}

// Every kind of input, with a request in each shape that can be asked for.
static void serve(karst_world *world, const props *stage) {
    karst_server_desc options = karst_server_defaults();
    options.simulation_interval = 0;
    karst_server *server;
    assert_ok(karst_server_create(world, &options, &server));
    karst_client_desc desc = karst_client_defaults();
    desc.server = server;
    desc.name = "Zoë";
    desc.identity = 9;
    desc.position = karst_voxel_centre(0, 20, -30);
    karst_client *client;
    assert_ok(karst_client_create(&desc, &client));
    while (karst_client_get_state(client) != KARST_CLIENT_PLAYING) {
        assert_ok(karst_server_tick(server));
        assert_ok(karst_client_update(client, 17));
    }
    for (uint32_t shape = 0; shape <= KARST_SHAPE_BLAST; shape++) {
        karst_op op =
            story_op(stage, shape, shape == KARST_SHAPE_BOX ? KARST_FLATTEN : KARST_CARVE);
        op.blend = shape == KARST_SHAPE_BOX ? KARST_FIXED_ONE : 0;
        op.power = 25;
        op.ray.direction.y = 9; // The roof is out of this tool's reach.
        op.ray.reach = KARST_VOXELS(5);
        if (shape != KARST_SHAPE_FIELD && shape != KARST_SHAPE_PREFAB) {
            assert_ok(karst_client_request(client, &op, NULL));
        }
    }
    karst_op op = karst_carve_sphere(karst_voxel_centre(900, 9, -9), KARST_FIXED_ONE);
    assert_ok(karst_client_request(client, &op, NULL));
    assert_ok(karst_client_send(client, "hello", 5, true));
    assert_ok(karst_client_update(client, 17));
    assert_ok(karst_server_tick(server));
    op.a = karst_voxel_centre(24, 30, -30);
    assert_ok(karst_server_apply(server, karst_server_input_at(server, 0)->number, &op, NULL));
    karst_client_destroy(client);
    assert_ok(karst_server_tick(server));
    karst_server_destroy(server);
}

// The outcome of its dig is left waiting.
static void run_logic(karst_world *world) {
    karst_logic_desc desc = karst_logic_defaults();
    desc.guest = &story_logic;
    karst_logic *logic;
    assert_ok(karst_logic_create(world, &desc, &logic));
    karst_op dig = karst_carve_sphere(karst_voxel_centre(-28, 40, -30), KARST_VOXELS(1));
    karst_logic_input input = {.size = sizeof input, .kind = KARST_GUEST_JOINED, .player = 1};
    assert_ok(karst_logic_push(logic, &input));
    input.kind = KARST_GUEST_REQUEST;
    input.op = &dig;
    assert_ok(karst_logic_push(logic, &input));
    assert_ok(karst_logic_tick(logic, 1));
    karst_logic_destroy(logic);
}

void story_tell(const char *path, const props *stage, bool is_smooth) {
    karst_generator painted = story_generator(true);
    karst_world_desc desc = quiet_cave();
    desc.generator = is_smooth ? &karst_solid_generator : &painted;
    desc.smooth = is_smooth;
    desc.voxel_size = is_smooth ? 0.1F : 0.125F;
    karst_world *world = must_open(path, KARST_OPEN_NEW, &desc);
    size_t count;
    const karst_material_desc *materials = karst_material_table_entries(stage->table, &count);
    for (size_t i = 0; i < count; i++) {
        assert_ok(karst_world_set_material(world, &materials[i], NULL));
    }
    assert_ok(karst_world_load(world, box_grow(STORY_BOX, 1), NULL));
    karst_viewer *viewer = story_watch(world);
    must_apply(world, op_on_box(room, KARST_CARVE, KARST_AIR));
    fill(world, (karst_int3){-10, 4, -38}, 6, "grit"); // For the rain to wear down.
    start_simulation(world, false);
    set_things_going(world, -20);
    assert_ok(karst_world_compact(world));

    assert_ok(karst_world_set_tick(world, 1234));
    assert_ok(karst_world_tick(world, 3, true, NULL));
    use_every_brush(world, stage);
    write_and_take_back(world);
    serve(world, stage);
    run_logic(world);
    start_simulation(world, true);
    assert_ok(karst_world_tick(world, 2, true, NULL));
    start_simulation(world, false);
    assert_ok(karst_viewer_move(viewer, karst_voxel_centre(1, 20, -30), NULL));
    set_things_going(world, -40);
    fill(world, (karst_int3){16, 48, -50}, 5, "rock"); // No tick has seen this.
    if (is_smooth) {
        assert_ok(karst_world_undo(world, NULL));
    }
    assert_ok(karst_world_set_blob(world, "score", "12", 2));
    assert_ok(karst_world_set_voxel_blob(world, (karst_int3){-1, 2, -3}, "chest", 5));
    karst_world_destroy(world);
}

void story_generate(const char *path, const props *stage, const char *generator, bool is_smooth) {
    karst_world_desc desc = quiet_cave();
    desc.generator = karst_find_generator(generator);
    desc.seed = 77;
    desc.smooth = is_smooth;
    uint8_t bytes[256];
    desc.parameters = bytes;
    if (desc.generator == &karst_heightmap_generator) {
        karst_heightmap_parameters(1.0F / 100, 30, bytes);
        desc.parameter_bytes = KARST_HEIGHTMAP_PARAMETER_BYTES;
    } else if (desc.generator == &karst_relief_generator) {
        karst_relief_desc relief = karst_relief_defaults();
        relief.samples = (const uint16_t[]){0, 65535, 20000, 50000, 9000, 30000};
        relief.width = 3;
        relief.depth = 2;
        relief.spacing = relief.height = 24;
        desc.parameter_bytes = sizeof bytes;
        assert_ok(karst_relief_parameters(&relief, bytes, &desc.parameter_bytes));
    } else if (desc.generator == &karst_field_generator) {
        desc.parameters = karst_field_bytes(stage->field, &desc.parameter_bytes);
    } else if (desc.generator == &karst_prefab_generator) {
        assert_ok(karst_prefab_bytes(stage->prefab, &desc.parameters, &desc.parameter_bytes));
    }
    karst_world_destroy(must_open(path, KARST_OPEN_NEW, &desc));
}
