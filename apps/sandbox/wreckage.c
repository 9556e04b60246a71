// Shooting, and the life of a piece. ODE is open only while there are pieces, so that what happens
// next depends on the world alone.
#include "sandbox/wreckage.h"

#include "common/places.h"
#include "sandbox/brush.h"
#include "sandbox/geometry.h"

#include <math.h>

enum {
    SHOT_PIECES = 8,
    BLAST_SHARDS = 48,
    SHOT_SPEED = 60, // In voxels a second.
    RESTING_TICKS = 20,
    LONGEST_FLIGHT = 20 * TICK_RATE,
    LOST_DEPTH = 1024, // Below the player's home, in voxels.
};

// It sinks a little, so that its voxels touch the ground that its hulls lay on.
static void lay_down(game *play, size_t index) {
    const rigid_body *body = play->wrecks.bodies[index];
    const karst_box around = rigid_surroundings(body);
    const karst_point at = moved(rigid_position(body), 0, -KARST_VOXELS(0.4), 0);
    if (game_accepts(play, karst_world_load(play->world, around, NULL))) {
        game_accepts(play, karst_debris_settle(body->debris, at, rigid_orientation(body), NULL));
    }
    game_accepts(play, karst_world_unload(play->world, around));
    rigid_remove(&play->wrecks, index);
}

static size_t oldest(const rigid_world *wrecks) {
    size_t found = 0;
    for (size_t i = 1; i < wrecks->count; i++) {
        found = wrecks->bodies[i]->age > wrecks->bodies[found]->age ? i : found;
    }
    return found;
}

static karst_result add_wreck(game *play, const karst_prefab *piece, karst_int3 origin,
                              rigid_body **body) {
    karst_hulls_desc hulls = karst_hulls_defaults();
    hulls.max_vertices = HULL_VERTICES;
    karst_debris_desc desc = karst_debris_defaults();
    desc.hulls = &hulls;
    karst_result result = KARST_OK;
    if (!play->wrecks.ode) {
        result = rigid_open(&play->wrecks, play->world, KARST_COLLIDER_BOXES);
    }
    if (play->wrecks.count == MAX_WRECKS) {
        lay_down(play, oldest(&play->wrecks));
    }
    karst_debris *debris;
    result = result == KARST_OK ? karst_debris_create(play->world, piece, &desc, &debris) : result;
    return result == KARST_OK ? rigid_add_debris(&play->wrecks, debris, origin, body) : result;
}

// A piece that cannot be a body, such as one that is too large, goes back where it was.
static void launch(game *play, const karst_prefab *piece, karst_int3 origin, karst_int3 direction) {
    rigid_body *body = NULL;
    if (game_accepts(play, add_wreck(play, piece, origin, &body))) {
        const double x = (double)direction.x / UNIT, y = (double)direction.y / UNIT,
                     z = (double)direction.z / UNIT;
        rigid_set_motion(body, (double[]){SHOT_SPEED * x, SHOT_SPEED * y, SHOT_SPEED * z},
                         (double[]){z, 0, -x});
    } else {
        karst_op stamp = karst_stamp_prefab(piece, (karst_placement){.at = origin});
        stamp.load_first = true;
        game_accepts(play, karst_world_apply(play->world, &stamp, NULL));
    }
}

// On through a wall that the shot has holed, and otherwise back out of the hollow.
static karst_int3 way_out(const game *play, karst_point centre, karst_int3 direction) {
    karst_ray ray = {centre, direction, 3 * brush_radius(&play->player)};
    karst_hit hit = {.outcome = KARST_RAY_HIT};
    karst_box near = around(karst_voxel_of(centre), 256, 256);
    if (karst_world_load(play->world, near, NULL) == KARST_OK) {
        (void)karst_world_aim(play->world, &ray, &hit);
    }
    (void)karst_world_unload(play->world, near);
    return hit.outcome == KARST_RAY_MISSED
               ? direction
               : (karst_int3){-direction.x / 2, UNIT / 2 - direction.y / 2, -direction.z / 2};
}

// The charge that clears a ball of a radius in rock, as far as a charge can.
static karst_op charge_at(karst_point centre, karst_fixed radius) {
    const karst_fixed energy =
        radius * radius * radius * 46 / 100 / KARST_FIXED_ONE / KARST_FIXED_ONE;
    const karst_fixed most = KARST_ENERGY(KARST_MAX_ENERGY) / 4;
    return karst_explode(centre, energy < most ? energy : most);
}

// Gives every piece the last op's impulse, over the cross-section of a cube of its volume.
static void push_wrecks(game *play) {
    const double edge = karst_world_voxel_size(play->world);
    for (size_t i = 0; i < play->wrecks.count; i++) {
        rigid_body *wreck = play->wrecks.bodies[i];
        const karst_debris_body *body = karst_debris_get_body(wreck->debris);
        const karst_int3 push = karst_report_impulse(play->report, rigid_position(wreck));
        const double side = cbrt((double)body->voxel_count), gain = side * side * edge / body->mass;
        const double *now = rigid_velocity(wreck);
        if (push.x != 0 || push.y != 0 || push.z != 0) {
            rigid_set_motion(
                wreck,
                (double[]){now[0] + gain * push.x, now[1] + gain * push.y, now[2] + gain * push.z},
                (double[]){gain * push.z / side, 0, -gain * push.x / side});
        }
    }
}

static bool is_chunky(const karst_prefab *shard, karst_point centre, karst_fixed radius) {
    const karst_box box = karst_prefab_solid_bounds(shard);
    const int32_t reach = (int32_t)(radius / KARST_FIXED_ONE) + 2;
    const karst_box near = around(karst_voxel_of(centre), reach, reach);
    return box.min.x >= near.min.x && box.min.y >= near.min.y && box.min.z >= near.min.z &&
           box.max.x <= near.max.x && box.max.y <= near.max.y && box.max.z <= near.max.z;
}

// A few shards from the middle of the crater fly. The rest is dust.
static size_t shatter(const karst_prefab *spoil, karst_point centre, karst_fixed radius,
                      karst_prefab **pieces) {
    karst_prefab *shards[BLAST_SHARDS];
    size_t count, kept = 0;
    (void)karst_prefab_shatter(spoil, shards, BLAST_SHARDS, &count);
    for (size_t i = 0; i < count; i++) {
        if (kept < SHOT_PIECES && is_chunky(shards[i], centre, radius)) {
            pieces[kept++] = karst_prefab_retain(shards[i]);
        }
        karst_prefab_release(shards[i]);
    }
    return kept;
}

void wreckage_shoot(game *play) {
    const karst_hit hit = brush_cast(play);
    const karst_int3 direction = heading(play->player.yaw, play->player.pitch);
    const karst_point centre = karst_voxel_centre(hit.voxel.x, hit.voxel.y, hit.voxel.z);
    karst_op blast = play->explodes ? charge_at(centre, brush_radius(&play->player) * 3 / 2)
                                    : brush_dab(&play->player, centre, direction);
    blast.load_first = true;
    karst_prefab *removed, *pieces[SHOT_PIECES];
    if (hit.outcome != KARST_RAY_HIT ||
        !game_accepts(play, karst_world_cut(play->world, &blast, play->report, &removed))) {
        return;
    }
    game_count_edit(play, "shot");
    size_t count;
    if (play->explodes) {
        count = shatter(removed, centre, brush_radius(&play->player), pieces);
    } else if (karst_prefab_split(removed, pieces, SHOT_PIECES, &count) != KARST_OK) {
        pieces[count++] = karst_prefab_retain(removed);
    }
    const karst_int3 away = way_out(play, centre, direction);
    for (size_t i = 0; i < count; i++) {
        launch(play, pieces[i], (karst_int3){0, 0, 0}, away);
        karst_prefab_release(pieces[i]);
    }
    karst_prefab_release(removed);
    push_wrecks(play);
}

// As with the player, a tick loads what it needs.
static void move_wrecks(game *play) {
    karst_box needed[MAX_WRECKS];
    size_t count = 0;
    for (size_t i = 0; i < play->wrecks.count; i++) {
        const int32_t margin = KARST_COLLIDER_SIZE + KARST_BRICK_SIZE;
        needed[count] = grown(rigid_surroundings(play->wrecks.bodies[i]), margin, margin);
        if (!karst_world_is_loaded(play->world, needed[count])) {
            game_accepts(play, karst_world_load(play->world, needed[count++], NULL));
        }
    }
    game_accepts(play, rigid_tick(&play->wrecks));
    while (count > 0) {
        game_accepts(play, karst_world_unload(play->world, needed[--count]));
    }
}

static void note_fall(game *play, const karst_fall_event *fall) {
    fall_news *news = fall->phase == KARST_FALL_LANDED ? &play->landed : &play->loosened;
    bool is_under_way = fall->phase == KARST_FALL_MOVED || fall->phase == KARST_FALL_JOINED ||
                        fall->phase == KARST_FALL_LOST || fall->phase == KARST_FALL_SUSPENDED;
    if (!is_under_way && fall->voxels > news->voxels) {
        *news = (fall_news){fall->bounds, fall->voxels};
    }
}

void wreckage_tick(game *play) {
    play->loosened.voxels = play->landed.voxels = 0;
    for (karst_fall_event fall; karst_world_poll_falls(play->world, &fall, 1, sizeof fall) > 0;) {
        note_fall(play, &fall);
        if (fall.prefab) {
            launch(play, fall.prefab, fall.bounds.min, (karst_int3){0, 0, 0});
            karst_prefab_release(fall.prefab);
        }
    }
    if (play->wrecks.count > 0) {
        move_wrecks(play);
    }
    for (size_t i = play->wrecks.count; i-- > 0;) {
        const rigid_body *body = play->wrecks.bodies[i];
        if (rigid_position(body).y < play->player.home.y - KARST_VOXELS(LOST_DEPTH)) {
            rigid_remove(&play->wrecks, i);
        } else if (body->still_ticks >= RESTING_TICKS || body->age >= LONGEST_FLIGHT) {
            lay_down(play, i);
        }
    }
    if (play->wrecks.count == 0) {
        rigid_close(&play->wrecks);
    }
}

void wreckage_settle(game *play) {
    while (play->wrecks.count > 0) {
        lay_down(play, 0);
    }
    rigid_close(&play->wrecks);
}
