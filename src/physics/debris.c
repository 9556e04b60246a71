// Weighing and meshing a piece of debris, and having its hulls made.
#include "physics/debris.h"

#include "base/floats.h"
#include "base/options.h"
#include "physics/hulls.h"
#include "physics/rods.h"
#include "voxel/rounding.h"

// A prefab's entries in a plain array, with air all round.
typedef struct casting {
    karst_debris *debris;
    karst_box box; // In the prefab's chunks.
    karst_material *voxels;
} casting;

static void read_voxels(const karst_prefab *prefab, const casting *cast) {
    karst_box bricks = box_coarsen(prefab->solid_box, BRICK_SHIFT);
    FOR_EACH_IN_BOX (place, bricks) {
        karst_brick brick = prefab_brick(prefab, place);
        karst_mask solid = brick_solid(brick);
        karst_material voxels[BRICK_VOXELS];
        karst_brick_read(brick, voxels);
        FOR_EACH_BIT (index, &solid) {
            karst_int3 at = place_within(place, index);
            cast->voxels[box_index(cast->box, at)] = voxels[index];
        }
    }
}

static karst_mask solid_in(const void *prefab, karst_int3 brick) {
    return brick_solid(prefab_brick(prefab, brick));
}

// The prefab's own distances, or else those of its voxels rounded off.
static karst_result read_field(const casting *cast) {
    karst_debris *debris = cast->debris;
    const karst_prefab *prefab = debris->body.voxels;
    debris->field_box = box_from(cast->box, prefab->origin);
    debris->field = karst_allocate(debris->home.store->heap, (size_t)box_volume(cast->box));
    TRY(debris->field ? KARST_OK : FAIL_MEMORY());
    karst_box bricks = box_coarsen(cast->box, BRICK_SHIFT);
    FOR_EACH_IN_BOX (place, bricks) {
        int8_t distances[BRICK_VOXELS];
        if (prefab->has_distances) {
            karst_brick_read_channel(prefab_brick(prefab, place), KARST_CHANNEL_DISTANCE,
                                     distances);
        } else {
            karst_round_off(solid_in, prefab, place, distances);
        }
        karst_box part = box_intersection(cast->box, box_cube(int3_scale(place, 8), 8));
        FOR_EACH_IN_BOX (at, part) {
            debris->field[box_index(cast->box, at)] = distances[place_index(at)];
        }
    }
    return KARST_OK;
}

// Gives the sums of density times the products of (x, y, z, 1), and the number of voxels.
static uint64_t sum_moments(const karst_prefab *prefab, const casting *cast, double sums[4][4]) {
    const karst_int3 size = int3_subtract(cast->box.max, cast->box.min);
    const karst_box rows = {{0, 0, 0}, {1, size.y, size.z}};
    const karst_material *voxel = cast->voxels;
    karst_material known = KARST_AIR;
    uint64_t count = 0, density = 0;
    FOR_EACH_IN_BOX (row, rows) {
        uint64_t powers[3] = {0};
        for (uint64_t x = 0; x < (uint64_t)size.x; x++, voxel++) {
            if (*voxel == KARST_AIR) {
                continue;
            }
            if (*voxel != known) {
                known = *voxel;
                density = prefab->materials.items[karst_prefab_find_entry(prefab, known)].density;
                density = MAX(density, 1); // A physics engine cannot move what weighs nothing.
            }
            count++;
            powers[0] += density;
            powers[1] += density * x;
            powers[2] += density * x * x;
        }
        const double factors[4] = {1, row.y, row.z, 1};
        for (int i = 0; i < 4; i++) {
            for (int j = 0; j < 4; j++) {
                sums[i][j] += (double)powers[(i == 0) + (j == 0)] * factors[i] * factors[j];
            }
        }
    }
    return count;
}

// Also moves the mesh's origin to the centre.
static void weigh(void *context) {
    const casting *cast = context;
    karst_debris_body *body = &cast->debris->body;
    double sums[4][4] = {{0}}, spread[3][3];
    body->voxel_count = sum_moments(body->voxels, cast, sums);
    const double total = sums[3][3], edge = (double)cast->debris->home.voxel_size;
    body->mass = total * edge * edge * edge;
    karst_fixed centre[3];
    for (int i = 0; i < 3; i++) {
        centre[i] = KARST_VOXELS(sums[i][3] / total + 0.5);
        for (int j = 0; j < 3; j++) {
            spread[i][j] = (sums[i][j] - sums[i][3] * sums[j][3] / total) / total + (i == j) / 12.0;
        }
    }
    const double trace = spread[0][0] + spread[1][1] + spread[2][2];
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            body->inertia[i][j] = ((i == j ? trace : 0) - spread[i][j]) * body->mass * edge * edge;
        }
    }
    karst_int3 first = int3_subtract(cast->box.min, body->voxels->origin);
    karst_point corner = karst_voxel_corner(first.x, first.y, first.z);
    body->centre = (karst_point){corner.x + centre[0], corner.y + centre[1], corner.z + centre[2]};
    karst_mesh *mesh = &cast->debris->skin.mesh;
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++) {
        mesh->positions[i] -= (float)centre[i % 3] / KARST_FIXED_ONE;
    }
}

static karst_result make_body(karst_debris *debris) {
    karst_heap *heap = debris->home.store->heap;
    const karst_prefab *prefab = debris->body.voxels;
    casting cast = {debris, box_grow(prefab->solid_box, debris->skin.is_smooth ? BAND_VOXELS : 1),
                    NULL};
    TRY(debris->skin.is_smooth ? read_field(&cast) : KARST_OK);
    size_t bytes = (size_t)box_volume(cast.box) * sizeof *cast.voxels;
    cast.voxels = karst_allocate_zeroed(heap, bytes);
    if (!cast.voxels) {
        return FAIL_MEMORY();
    }
    read_voxels(prefab, &cast);
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = int3_subtract(cast.box.max, cast.box.min);
    samples.materials.data = cast.voxels;
    samples.distances = (karst_sample_array){.data = debris->field, .type = KARST_SAMPLE_INT8};
    karst_result result = karst_skin_make(&debris->skin, &samples);
    karst_skin_trim(&debris->skin);
    if (result == KARST_OK) {
        karst_with_standard_floats(weigh, &cast);
    }
    karst_release(heap, cast.voxels, bytes);
    return result;
}

static void find_hulls(karst_job *job) {
    karst_debris *debris = (karst_debris *)job;
    karst_hulls *hulls;
    karst_result result = karst_hulls_create(debris->body.voxels, &debris->wanted, &hulls);
    karst_mutex_lock(&debris->lock);
    karst_failure_keep(&debris->failure, result);
    debris->hulls = hulls;
    debris->is_done = true;
    karst_condition_wake_all(&debris->done);
    karst_mutex_unlock(&debris->lock);
}

// Frees debris whose job is neither queued nor running.
static void release(karst_debris *debris) {
    karst_hulls_destroy(debris->hulls);
    karst_skin_release(&debris->skin);
    karst_release(debris->home.store->heap, debris->field, (size_t)box_volume(debris->field_box));
    karst_prefab_release(debris->body.voxels);
    karst_condition_destroy(&debris->done);
    karst_mutex_destroy(&debris->lock);
    karst_release(debris->home.store->heap, debris, sizeof *debris);
}

void karst_debris_init(karst_debris_desc *desc, size_t size) {
    const karst_debris_desc defaults = {0};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

karst_result karst_debris_make(karst_debris_home home, const karst_prefab *voxels,
                               const karst_debris_desc *desc, karst_debris **debris) {
    karst_debris_desc whole = karst_debris_defaults();
    karst_hulls_desc wanted = karst_hulls_defaults();
    TRY(karst_options_read(&whole, sizeof whole, desc, "karst_debris_desc"));
    TRY(whole.hulls ? karst_hulls_read_desc(whole.hulls, &wanted) : KARST_OK);
    TRY(karst_check_debris_size(voxels));
    if (box_is_empty(voxels->solid_box)) {
        return FAIL(KARST_ERROR_ARGUMENT, "debris needs at least one voxel that is not air");
    }
    karst_debris *made = karst_allocate(home.store->heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    *made = (karst_debris){
        .job.run = find_hulls, // Its priority is 0, as a player is watching.
        .home = home,
        .body = {.size = sizeof made->body,
                 .voxels = karst_prefab_retain(voxels),
                 .mesh = &made->skin.mesh},
        .skin = {.heap = home.store->heap,
                 .is_smooth = home.store->is_smooth,
                 .is_for_drawing = true},
        .wanted = wanted,
    };
    karst_mutex_init(&made->lock);
    karst_condition_init(&made->done);
    karst_result result = make_body(made);
    made->wanted.origin = made->body.centre;
    result = result == KARST_OK ? karst_jobs_submit(home.jobs, &made->job) : result;
    if (result != KARST_OK) {
        release(made);
        return result;
    }
    *debris = made;
    return KARST_OK;
}

static bool is_done(karst_debris *debris, bool wait) {
    karst_mutex_lock(&debris->lock);
    while (wait && !debris->is_done) {
        karst_condition_wait(&debris->done, &debris->lock);
    }
    bool answer = debris->is_done;
    karst_mutex_unlock(&debris->lock);
    return answer;
}

void karst_debris_destroy(karst_debris *debris) {
    if (debris) {
        (void)is_done(debris, !karst_jobs_cancel(debris->home.jobs, &debris->job));
        release(debris);
    }
}

const karst_debris_body *karst_debris_get_body(const karst_debris *debris) {
    return &debris->body;
}

karst_result karst_debris_get_hulls(karst_debris *debris, bool wait, const karst_hulls **hulls) {
    REQUIRE(hulls);
    *hulls = NULL;
    REQUIRE(debris);
    karst_jobs *jobs = debris->home.jobs;
    if ((wait || karst_jobs_workers(jobs) == 0) && karst_jobs_cancel(jobs, &debris->job)) {
        find_hulls(&debris->job);
    }
    if (!is_done(debris, wait)) {
        return KARST_OK;
    }
    *hulls = debris->hulls;
    return karst_failure_raise(&debris->failure);
}
