// Walking, through the library's controller, and flying, as a ball around the eye.
#include "common/places.h"
#include "sandbox/game.h"
#include "sandbox/geometry.h"

// As multiples of the walking speed.
enum { RUNNING = 2, FLYING = 2, FLYING_FAST = 12 };

enum { FLIGHT_EASING = 8 }; // A tick closes this part of the gap to the speed that is asked for.

// The push along the world's axes, at most UNIT long on the level. `pitch` tilts the way forward.
static karst_point push_of(const command *order, int32_t yaw, int32_t pitch) {
    int32_t square = order->right * order->right + order->forward * order->forward;
    int32_t length = FULL_PUSH;
    while (length * length < square) {
        length++;
    }
    karst_point push =
        advanced((karst_point){0}, heading(yaw, pitch), order->forward * UNIT / length);
    return advanced(push, heading(yaw + QUARTER_TURN, 0), order->right * UNIT / length);
}

static void walk(game *play, const command *order) {
    player *me = &play->player;
    karst_point push = push_of(order, me->yaw, 0);
    int32_t speed = KARST_FULL_SPEED * (order->runs ? RUNNING : 1);
    karst_character_input input = karst_walk((int32_t)(push.x * speed / UNIT),
                                             (int32_t)(push.z * speed / UNIT), order->up > 0);
    input.dive = order->up < 0;
    game_accepts(play, karst_controller_step(play->controller, &me->body, &input));
    uint32_t resting = KARST_CHARACTER_GROUNDED | KARST_CHARACTER_BURIED | KARST_CHARACTER_HELD |
                       KARST_CHARACTER_SWIMMING;
    me->falling = me->body.flags & resting ? 0 : me->falling + 1;
}

// Gives the part of a motion that is free. A ball that starts inside rock may move out of it.
static karst_point glide(game *play, karst_point motion) {
    karst_body ball = karst_sphere_body(play->person.radius * 2 / 3);
    karst_point eye = game_eye(play);
    karst_contact contact;
    if (!game_accepts(play, karst_world_sweep(play->world, &ball, eye, motion, &contact))) {
        return (karst_point){0};
    }
    return contact.outcome == KARST_CONTACT_INSIDE
               ? motion
               : moved(contact.position, -eye.x, -eye.y, -eye.z);
}

static karst_fixed eased(karst_fixed speed, karst_fixed push, karst_fixed top_speed) {
    karst_fixed wanted = push * top_speed / UNIT;
    return wanted + (speed - wanted) * (FLIGHT_EASING - 1) / FLIGHT_EASING;
}

static void fly(game *play, const command *order) {
    karst_character *body = &play->player.body;
    karst_point push = push_of(order, play->player.yaw, play->player.pitch);
    push.y = clamp((int32_t)push.y + order->up * UNIT / FULL_PUSH, -UNIT, UNIT);
    karst_fixed top_speed = play->person.speed * (order->runs ? FLYING_FAST : FLYING);
    body->velocity = (karst_point){eased(body->velocity.x, push.x, top_speed),
                                   eased(body->velocity.y, push.y, top_speed),
                                   eased(body->velocity.z, push.z, top_speed)};
    // An axis at a time, so that it slides along whatever it meets.
    const karst_point legs[] = {{0, body->velocity.y / TICK_RATE, 0},
                                {body->velocity.x / TICK_RATE, 0, 0},
                                {0, 0, body->velocity.z / TICK_RATE}};
    for (size_t i = 0; i < LENGTH_OF(legs); i++) {
        karst_point leg = glide(play, legs[i]);
        body->position = moved(body->position, leg.x, leg.y, leg.z);
    }
    play->player.falling = 0;
}

// Holds every voxel that a tick's movement can read.
static karst_box surroundings(const game *play) {
    const karst_controller_desc *person = &play->person;
    karst_fixed stride = (person->speed * FLYING_FAST + person->fall_speed) / TICK_RATE;
    karst_fixed across = person->radius + person->step_height + stride;
    karst_fixed above = person->height + (play->player.flies ? 0 : person->lift_height);
    karst_point foot = play->player.body.position;
    karst_box box = {karst_voxel_of(foot), karst_voxel_of(moved(foot, 0, above, 0))};
    int32_t margin = (int32_t)(across >> KARST_FIXED_BITS) + KARST_BRICK_SIZE;
    karst_box bounds;
    karst_world_bounds(play->world, &bounds);
    return clip_to(bounds, grown(box, margin, margin));
}

void move_player(game *play, const command *order) {
    karst_box box = surroundings(play);
    if (has_voxels(box) && !karst_world_is_loaded(play->world, box)) {
        game_accepts(play, karst_world_unload(play->world, play->borrowed));
        game_accepts(play, karst_world_load(play->world, box, NULL));
        play->borrowed = box;
    }
    (play->player.flies ? fly : walk)(play, order);
}
