// A stand-in for a game that draws a surface.
#include "screen.h"

static uint64_t mix(uint64_t a, uint64_t b) {
    uint64_t state = a * 0x9E3779B97F4A7C15U + b;
    return random_next(&state);
}

static uint64_t hash_point(const float *point, karst_int3 origin) {
    const double from[3] = {origin.x, origin.y, origin.z};
    uint64_t hash = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        hash = mix(hash, (uint64_t)(int64_t)((from[axis] + point[axis]) * 4096));
    }
    return hash;
}

// An edge cancels one that runs the other way.
static uint64_t rim_of(const uint64_t corners[3]) {
    uint64_t rim = 0;
    for (size_t k = 0; k < 3; k++) {
        rim += mix(corners[k], corners[(k + 1) % 3]) - mix(corners[(k + 1) % 3], corners[k]);
    }
    return rim;
}

static uint64_t hash_attributes(const karst_mesh *mesh, size_t vertex) {
    uint64_t hash = mesh->normals ? hash_point(mesh->normals + 3 * vertex, int3_splat(0)) : 0;
    hash = mix(hash, mesh->materials ? mesh->materials[vertex] : 0);
    hash = mix(hash, mesh->tiles ? mesh->tiles[vertex] : 0);
    hash = mix(hash, mesh->uvs ? (uint64_t)(mesh->uvs[2 * vertex] * 4096) : 0);
    return mix(hash, mesh->occlusion ? mesh->occlusion[vertex] : 0);
}

static void tally_triangles(const karst_surface_mesh *shown, tally *sums) {
    const karst_mesh *mesh = shown->triangles;
    uint64_t(*hashes)[3] = malloc(MAX(mesh->vertex_count, 1) * sizeof *hashes);
    assert_non_null(hashes);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        bool moves = mesh->borders && karst_uses_secondary(mesh->borders[i], shown->finer_faces);
        hashes[i][0] = hash_point((moves ? mesh->secondary_positions : mesh->positions) + 3 * i,
                                  shown->origin);
        hashes[i][1] =
            shown->morph_targets ? hash_point(shown->morph_targets + 3 * i, shown->origin) : 0;
        hashes[i][2] = mix(mix(hashes[i][0], hashes[i][1]), hash_attributes(mesh, i));
    }
    const uint32_t *indices = mesh->indices;
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        uint64_t corners[3][3];
        for (size_t k = 0; k < 9; k++) {
            corners[k % 3][k / 3] = hashes[indices[i + k / 3]][k % 3];
        }
        sums->rim += rim_of(corners[0]);
        sums->morphed_rim += rim_of(corners[1]);
        sums->content += mix(rim_of(corners[2]), 1);
    }
    free(hashes);
}

// A weight for a stretch of an axis, which is the sum of those of its parts.
static uint64_t weigh(int axis, int64_t low, int64_t length) {
    return mix((uint64_t)axis + 1, (uint64_t)(low + length)) -
           mix((uint64_t)axis + 1, (uint64_t)low);
}

// A line along an axis enters a closed surface as often as it leaves.
static void tally_quad(const karst_surface_mesh *mesh, karst_quad quad, tally *sums) {
    int64_t cell = (int64_t)1 << mesh->chunk.level;
    const int64_t low[3] = {mesh->origin.x + quad.x * cell, mesh->origin.y + quad.y * cell,
                            mesh->origin.z + quad.z * cell};
    karst_face face = karst_quad_face(quad);
    int across = ((int)face / 2 + 1) % 3;
    int up = ((int)face / 2 + 2) % 3;
    uint64_t area = weigh(across, low[across], karst_quad_width(quad) * cell) *
                    weigh(up, low[up], karst_quad_height(quad) * cell);
    sums->rim += face & 1 ? area : -area;
    sums->content +=
        area * mix(mix(mix(face, (uint64_t)low[face / 2]), quad.material), quad.occlusion);
}

tally tally_mesh(const karst_surface_mesh *mesh) {
    tally sums = {0};
    if (mesh->is_liquid) {
        return sums;
    }
    for (size_t i = 0; !mesh->triangles && i < mesh->quad_count; i++) {
        tally_quad(mesh, mesh->quads[i], &sums);
    }
    if (mesh->triangles) {
        tally_triangles(mesh, &sums);
    }
    return sums;
}

screen screen_open(karst_world *world, karst_surface_desc desc) {
    screen view = {.world = world};
    assert_ok(karst_surface_create(world, &desc, &view.surface));
    return view;
}

screen screen_of_region(karst_world *world, karst_surface_desc desc, karst_box region) {
    desc.follows_viewers = false;
    screen view = screen_open(world, desc);
    assert_ok(karst_surface_set_regions(view.surface, &region, 1));
    screen_settle(&view);
    return view;
}

void screen_close(screen *view) {
    karst_surface_destroy(view->surface);
    free(view->sprites);
}

static void prepare(screen *view, karst_surface_mesh *mesh) {
    assert_int_equal(mesh->user, 0);
    assert_true(mesh->triangles ? mesh->triangles->index_count != 0 : mesh->quad_count != 0);
    sprite *sprites = realloc(view->sprites, (view->count + 1) * sizeof *sprites);
    assert_non_null(sprites);
    view->sprites = sprites;
    sprites[view->count] = (sprite){.mesh = mesh};
    mesh->user = ++view->count;
}

static void take(screen *view, karst_surface_event event) {
    view->events[event.kind]++;
    if (event.kind == KARST_SURFACE_PREPARE) {
        prepare(view, event.mesh);
        return;
    }
    assert_in_range(event.mesh->user, 1, view->count);
    sprite *own = &view->sprites[event.mesh->user - 1];
    assert_ptr_equal(own->mesh, event.mesh);
    assert_int_equal(own->is_shown, event.kind != KARST_SURFACE_SHOW);
    tally sums = event.kind == KARST_SURFACE_REMOVE ? (tally){0} : tally_mesh(event.mesh);
    view->sums.content += sums.content - own->sums.content;
    view->sums.rim += sums.rim - own->sums.rim;
    view->sums.morphed_rim += sums.morphed_rim - own->sums.morphed_rim;
    *own = (sprite){event.mesh, sums, true};
    if (event.kind == KARST_SURFACE_REMOVE) {
        *own = view->sprites[--view->count];
        own->mesh->user = event.mesh->user;
    }
}

void screen_poll(screen *view) {
    memset(view->events, 0, sizeof view->events);
    for (karst_surface_event event; karst_surface_poll(view->surface, &event);) {
        take(view, event);
    }
}

void screen_frame(screen *view, uint32_t microseconds) {
    assert_ok(karst_world_update(view->world, 2000));
    assert_ok(karst_surface_update(view->surface, microseconds));
    screen_poll(view);
}

karst_surface_stats screen_stats(const screen *view) {
    karst_surface_stats stats = {.size = sizeof stats};
    assert_ok(karst_surface_get_stats(view->surface, &stats));
    return stats;
}

void screen_settle(screen *view) {
    do {
        assert_ok(karst_world_load_wanted(view->world, NULL));
        screen_frame(view, AMPLE_MICROSECONDS);
    } while (!screen_stats(view).is_settled || !stats_of(view->world).is_settled);
    assert_int_equal(screen_stats(view).shown_meshes, view->count);
}

karst_surface_desc surface_desc(karst_mesher mesher) {
    karst_surface_desc desc = karst_surface_defaults();
    desc.mesher = mesher;
    desc.packed_quads = mesher < KARST_MESHER_MARCHING_CUBES;
    return desc;
}

karst_world *make_island(karst_int3 half_size, bool is_smooth, uint32_t workers,
                         const karst_allocator *allocator) {
    karst_generator hills = karst_heightmap_generator;
    hills.bounds = (karst_box){int3_scale(half_size, -1), half_size};
    uint8_t parameters[KARST_HEIGHTMAP_PARAMETER_BYTES];
    karst_heightmap_parameters(1.0F / 128, 40, parameters);
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &hills;
    desc.parameters = parameters;
    desc.parameter_bytes = sizeof parameters;
    desc.smooth = is_smooth;
    desc.workers = workers;
    desc.allocator = allocator;
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    return world;
}
