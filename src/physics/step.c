// One step of a character. Its motion is cut into strides of at most half its radius. A stride goes
// across, to a place where the body is known to fit, and then up or down within the gap there.
#include "physics/controller.h"

#include "base/error.h"
#include "base/point.h"
#include "physics/sounding.h"
#include "voxel/cast.h"

enum {
    MAX_INPUT = 16 * KARST_FULL_SPEED,
    VIEW_DECAY = 15,  // Each second, as a multiple of the view's offset.
    SLIDES_AHEAD = 4, // How soon lost ground must be won back.
    TOP_SPEED = KARST_MAX_SPEED * KARST_FIXED_ONE,
};

_Static_assert(sizeof(karst_character) == 72, "a character has no padding");

static karst_fixed clamp_to(karst_fixed value, karst_fixed limit) {
    return MIN(MAX(value, -limit), limit);
}

static bool is_grounded(const karst_character *character) {
    return character->flags & KARST_CHARACTER_GROUNDED;
}

// Velocity ----------------------------------------------------------------------------------------

static void set_velocity(karst_character *character, karst_flat velocity) {
    character->velocity.x = clamp_to(velocity.x, TOP_SPEED);
    character->velocity.z = clamp_to(velocity.z, TOP_SPEED);
}

static void steer(const karst_controller *controller, karst_character *character, karst_flat wish) {
    karst_fixed most =
        is_grounded(character) ? controller->ground_steering : controller->air_steering;
    karst_flat change = flat_subtract(wish, flat_of(character->velocity));
    if (flat_square(change) > most * most) {
        change = flat_resize(change, most);
    }
    set_velocity(character, flat_add(flat_of(character->velocity), change));
}

// Leaves the velocity no more along a direction than `speed` has.
static void limit_speed(karst_character *character, karst_flat direction, karst_flat speed) {
    karst_flat velocity = flat_of(character->velocity);
    int64_t excess = flat_dot(flat_subtract(velocity, speed), direction);
    if (excess > 0) {
        karst_flat change = flat_scale(direction, excess, flat_square(direction));
        set_velocity(character, flat_subtract(velocity, change));
    }
}

// Starts a jump or goes on with a fall. Returns the tick's mean speed upwards.
static karst_fixed fly(const karst_controller *controller, karst_character *character, bool jump) {
    karst_fixed *speed = &character->velocity.y;
    if (is_grounded(character)) {
        *speed = MAX(*speed, jump ? controller->desc.jump_speed : 0);
        if (*speed == 0) {
            return 0;
        }
        character->flags &= ~(uint32_t)KARST_CHARACTER_GROUNDED;
    }
    karst_fixed before = *speed;
    *speed = MAX(before - controller->gravity, MIN(before, -controller->desc.fall_speed));
    return (before + *speed) / 2;
}

// Steers a character whose chest is in liquid, if it is. It floats with its head and shoulders out.
static bool swim(karst_walker *walker, const karst_character_input *input, karst_flat *wish) {
    enum { RISE_RATE = 4 }; // Each second, as a multiple of the way to where it floats.
    const karst_controller *controller = walker->controller;
    const karst_controller_desc *desc = &controller->desc;
    karst_character *character = walker->character;
    karst_point chest = character->position;
    chest.y += desc->height * 5 / 8;
    if (!may_be_wet(&walker->solids, chest) || desc->swim_speed == 0) {
        return false;
    }
    karst_liquid_sample liquid = karst_sound(controller->store, chest);
    if (liquid.liquid == KARST_AIR) {
        return false;
    }
    *wish =
        flat_add(flat_scale((karst_flat){input->x, input->z}, desc->swim_speed, KARST_FULL_SPEED),
                 (karst_flat){(karst_fixed)liquid.flow.x * desc->flow_rate,
                              (karst_fixed)liquid.flow.z * desc->flow_rate});
    *wish = (karst_flat){clamp_to(wish->x, TOP_SPEED), clamp_to(wish->z, TOP_SPEED)};
    karst_fixed under = liquid.depth - desc->height / 8;
    karst_fixed rise = input->dive
                           ? -desc->swim_speed
                           : clamp_to(RISE_RATE * under, desc->swim_speed / (input->jump ? 1 : 2));
    rise = clamp_to(rise + (karst_fixed)liquid.flow.y * desc->flow_rate, TOP_SPEED);
    character->velocity.y += clamp_to(rise - character->velocity.y, controller->ground_steering);
    if (input->jump && character->flags & KARST_CHARACTER_AT_WALL && under < desc->height / 8) {
        character->velocity.y = desc->jump_speed;
    }
    character->flags = 0;
    return true;
}

// The motion of one tick along one axis.
static karst_fixed travel(karst_fixed speed, int32_t *carry, int32_t tick_rate) {
    int32_t total = (int32_t)speed + *carry;
    *carry = total % tick_rate;
    return total / tick_rate;
}

// Strides -----------------------------------------------------------------------------------------

// Moves across if the body fits there, perhaps a step higher, and gives the gap.
static ALWAYS_INLINE bool try_move(karst_walker *walker, karst_flat move, karst_fixed rise,
                                   karst_gap *gap) {
    karst_point *position = &walker->character->position;
    karst_flat to = flat_add(flat_of(*position), move);
    karst_gap found = walker_gap(walker, flat_at_height(to, position->y), rise);
    gap->floor = found.floor;
    gap->ceiling = found.ceiling;
    gap->axis_floor = found.axis_floor;
    if (!walker_fits(walker, *gap, position->y) ||
        (gap->floor > position->y &&
         (flat_is_zero(move) || !karst_walker_may_step(walker, to, move, gap)))) {
        return false;
    }
    *position = flat_at_height(to, position->y);
    return true;
}

const karst_walls *karst_walker_plan(karst_walker *walker, walker_plan plan, karst_flat foot,
                                     karst_fixed y) {
    const karst_controller_desc *desc = &walker->controller->desc;
    const karst_fixed bottoms[PLAN_COUNT] = {desc->step_height, 0, -1};
    karst_fixed top = plan == PLAN_TREAD ? 0 : desc->height;
    karst_fixed view = plan == PLAN_TREAD ? desc->radius : karst_walls_view(desc->radius);
    karst_box voxels = {
        {voxel_at(foot.x - view), voxel_at(y + bottoms[plan]), voxel_at(foot.z - view)},
        {voxel_past(foot.x + view), voxel_past(y + top), voxel_past(foot.z + view)}};
    karst_walls *walls = &walker->plans[plan];
    if (!(walker->plans_drawn >> plan & 1)) {
        walls_init(walls, desc->radius, walker->controller->simd);
    }
    walker->plans_drawn |= 1U << plan;
    walker->plans_used |= 1U << plan;
    karst_walls_find(walls, &walker->solids, &voxels, foot);
    return walls;
}

// What the walls of a plan leave of a move that starts `ahead` of the foot.
static karst_flat slide_from(karst_walker *walker, karst_flat ahead, karst_flat move,
                             walker_plan plan) {
    const karst_point *position = &walker->character->position;
    return karst_walls_slide(
        karst_walker_plan(walker, plan, flat_add(flat_of(*position), ahead), position->y), move);
}

// A slide may lose ground to get out of a notch, but only if the next few lead on and win it back.
// A steady push would else take the character to and fro for ever.
static karst_flat slide(karst_walker *walker, karst_flat move, walker_plan plan) {
    const karst_flat none = {0, 0};
    karst_flat first = slide_from(walker, none, move, plan);
    karst_flat sum = first;
    for (int i = 0; flat_dot(sum, move) <= 0; i++) {
        if (i == SLIDES_AHEAD || flat_is_zero(first)) {
            return none;
        }
        karst_flat next = slide_from(walker, sum, move, plan);
        if (flat_dot(next, first) <= 0) {
            return none;
        }
        sum = flat_add(sum, next);
    }
    return first;
}

// Makes what it can of a move that is blocked. At first only what cannot be stepped on counts as a
// wall, so that a character keeps to rough ground as it slides. False if it cannot even stay put.
static bool move_along_walls(karst_walker *walker, karst_flat *move, karst_fixed rise,
                             karst_gap *gap) {
    const karst_flat blocked = *move;
    if (flat_is_zero(blocked)) {
        return false;
    }
    if (!walker_fits(walker, *gap, walker->character->position.y)) {
        *move = slide(walker, blocked, PLAN_HIGH);
        if (!flat_is_zero(flat_subtract(*move, blocked)) && try_move(walker, *move, rise, gap)) {
            return true;
        }
    }
    *move = slide(walker, blocked, PLAN_WHOLE);
    if (try_move(walker, *move, rise, gap)) {
        return true;
    }
    *move = (karst_flat){0, 0};
    return try_move(walker, *move, rise, gap);
}

static void stop_flying(karst_character *character, uint32_t flag) {
    character->flags |= flag;
    character->velocity.y = 0;
    character->carry.y = 0;
}

// Follows the ground, or moves by `rise` as far as the gap allows.
static void settle(karst_walker *walker, karst_gap gap, karst_fixed rise) {
    const karst_controller_desc *desc = &walker->controller->desc;
    karst_character *character = walker->character;
    karst_fixed y = character->position.y;
    bool follows = is_grounded(character) && y - gap.floor <= desc->step_height;
    karst_fixed stepped = follows ? gap.floor : MAX(y, gap.floor);
    character->view_offset =
        (int32_t)clamp_to(character->view_offset + y - stepped, desc->step_height);
    character->flags &= ~(uint32_t)KARST_CHARACTER_GROUNDED;
    y = follows ? stepped : stepped + rise;
    if (y <= gap.floor && character->velocity.y <= 0) {
        stop_flying(character, KARST_CHARACTER_GROUNDED);
    } else if (y + desc->height > gap.ceiling) {
        stop_flying(character, KARST_CHARACTER_AT_CEILING);
    }
    character->position.y = MAX(MIN(y, gap.ceiling - desc->height), gap.floor);
}

// Returns false if the body turns out to be inside something.
static bool stride(karst_walker *walker, karst_flat move, karst_fixed rise, karst_flat wish) {
    karst_character *character = walker->character;
    karst_gap gap;
    if (!try_move(walker, move, rise, &gap)) {
        karst_flat made = move;
        if (!move_along_walls(walker, &made, rise, &gap)) {
            return false;
        }
        // A wall takes away momentum, but not the push that is asked for: each notch of a rough
        // wall would else take its share of the speed along it.
        karst_flat into = flat_subtract(move, made);
        limit_speed(character, into, flat_dot(wish, into) > 0 ? wish : (karst_flat){0, 0});
        character->flags |= KARST_CHARACTER_AT_WALL;
    }
    settle(walker, gap, rise);
    karst_flat downhill;
    if (is_grounded(character) && karst_walker_slips(walker, &gap, &downhill)) {
        character->flags &= ~(uint32_t)KARST_CHARACTER_GROUNDED;
        character->flags |= KARST_CHARACTER_SLIPPING;
        limit_speed(character, (karst_flat){-downhill.x, -downhill.z},
                    flat_resize(downhill, walker->controller->desc.speed / 3));
    }
    return true;
}

// Returns false if the body turns out to be inside something.
static bool advance(karst_walker *walker, karst_point motion, karst_flat wish) {
    karst_fixed across = llabs(motion.x) + llabs(motion.z); // At least the length.
    karst_fixed longest = walker->controller->desc.radius / 2;
    for (int64_t left = across <= longest ? 1 : across / longest + 1; left > 1; left--) {
        karst_point part = {motion.x / left, motion.y / left, motion.z / left};
        if (!stride(walker, flat_of(part), part.y, wish)) {
            return false;
        }
        motion = point_between(part, motion);
        if (walker->character->velocity.y == 0) {
            motion.y = 0;
        }
    }
    return stride(walker, flat_of(motion), motion.y, wish);
}

// The step ----------------------------------------------------------------------------------------

static void decay_view(karst_character *character, int32_t tick_rate) {
    // Rounded towards zero, so that it gets there.
    character->view_offset = character->view_offset * tick_rate / (tick_rate + VIEW_DECAY);
}

static void walk(karst_walker *walker, karst_flat wish, bool jump, bool swims) {
    karst_character *character = walker->character;
    int32_t tick_rate = (int32_t)walker->controller->desc.tick_rate;
    character->flags &= KARST_CHARACTER_GROUNDED;
    karst_fixed upwards = swims ? character->velocity.y : fly(walker->controller, character, jump);
    karst_point motion = {travel(character->velocity.x, &character->carry.x, tick_rate),
                          travel(upwards, &character->carry.y, tick_rate),
                          travel(character->velocity.z, &character->carry.z, tick_rate)};
    if (!advance(walker, motion, wish)) {
        bool freed = karst_walker_lift(walker);
        *character = karst_character_at(character->position);
        character->flags = freed ? KARST_CHARACTER_LIFTED : KARST_CHARACTER_BURIED;
    }
    character->flags |= swims ? KARST_CHARACTER_SWIMMING : 0;
    decay_view(character, tick_rate);
}

static bool within(karst_point v, karst_fixed limit) {
    return MIN(v.x, MIN(v.y, v.z)) >= -limit && MAX(v.x, MAX(v.y, v.z)) <= limit;
}

karst_result karst_step_check(const karst_character *character,
                              const karst_character_input *input) {
    if (character->size != sizeof *character || input->size != sizeof *input) {
        return FAIL(KARST_ERROR_ARGUMENT, "a character or its input has the wrong `size`: start "
                                          "from karst_character_at() and karst_walk()");
    }
    TRY(karst_point_check(character->position, "the character"));
    if (!within(character->velocity, TOP_SPEED)) {
        return FAIL(KARST_ERROR_LIMIT, "the character is faster than %d voxels a second",
                    KARST_MAX_SPEED);
    }
    karst_int3 carry = character->carry;
    if (!within((karst_point){carry.x, carry.y, carry.z}, MAX_TICK_RATE) ||
        llabs(character->view_offset) > voxel_start(KARST_MAX_BODY_SIZE)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the character's carry or view_offset is damaged");
    }
    if (!within((karst_point){input->x, 0, input->z}, MAX_INPUT)) {
        return FAIL(KARST_ERROR_LIMIT, "the input asks for more than %d times KARST_FULL_SPEED",
                    MAX_INPUT / KARST_FULL_SPEED);
    }
    return KARST_OK;
}

void karst_walker_step(karst_walker *walker, karst_character *character,
                       const karst_character_input *input) {
    const karst_controller *controller = walker->controller;
    karst_flat wish =
        flat_scale((karst_flat){input->x, input->z}, controller->desc.speed, KARST_FULL_SPEED);
    const karst_character before = *character;
    walker->character = character;
    walker->plans_used = 0;
    bool swims = swim(walker, input, &wish);
    steer(controller, character, wish);
    karst_flat steered = flat_of(character->velocity);
    walk(walker, wish, input->jump, swims);
    if (walker->solids.met_unloaded ||
        !within(character->position, voxel_start(KARST_COORDINATE_LIMIT))) {
        // A character that is held still steers, so that it can turn away from what is not loaded.
        *character = before;
        set_velocity(character, steered);
        character->flags = (before.flags & KARST_CHARACTER_GROUNDED) | KARST_CHARACTER_HELD;
        walker_forget(walker);
    }
}

karst_result karst_controller_step(const karst_controller *controller, karst_character *character,
                                   const karst_character_input *input) {
    REQUIRE(controller);
    REQUIRE(character);
    REQUIRE(input);
    TRY(karst_step_check(character, input));
    _Alignas(NEARBY_ALIGNMENT) karst_mask masks[NEARBY_MASKS(NEARBY_SPAN)];
    karst_walker walker;
    karst_walls plans[PLAN_COUNT];
    walker_init(&walker, controller, masks, plans);
    karst_read_lock(&controller->store->view);
    karst_walker_step(&walker, character, input);
    karst_read_unlock(&controller->store->view);
    return KARST_OK;
}
