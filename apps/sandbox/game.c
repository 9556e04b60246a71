// One tick: looking, the action, moving, and then the tool.
#include "sandbox/game.h"

#include "common/edits.h"
#include "common/places.h"
#include "sandbox/brush.h"
#include "sandbox/geometry.h"
#include "sandbox/stamp.h"
#include "sandbox/wreckage.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { FIRST_RADIUS_STEP = 17 }; // 10 voxels: a tunnel that a person fits into.

void game_find_slots(game *play, uint64_t count) {
    play->player.materials = count;
    play->slot_count = 0;
    for (uint32_t id = 1; id < count && play->slot_count < MATERIAL_SLOTS; id++) {
        uint32_t flags = describe_material(play->world, (karst_material)id).flags;
        if (!(flags & (KARST_MATERIAL_INDESTRUCTIBLE | KARST_MATERIAL_LIQUID))) {
            play->slots[play->slot_count++] = (karst_material)id;
        }
    }
}

status game_start(game *play, karst_world *world) {
    play->world = play->shelf = world;
    play->person = karst_controller_defaults(karst_world_voxel_size(world));
    play->person.tick_rate = play->person.flow_rate = TICK_RATE;
    STEP(check(karst_controller_create(world, &play->person, &play->controller)));
    return check(karst_report_create(NULL, &play->report));
}

void game_stop(game *play) {
    rigid_close(&play->wrecks);
    karst_prefab_release(play->prefab);
    karst_report_destroy(play->report);
    karst_controller_destroy(play->controller);
    *play = (game){0};
}

static karst_fixed eye_height(const game *play) {
    return play->person.height * 23 / 25;
}

karst_point game_eye(const game *play) {
    const karst_character *body = &play->player.body;
    return moved(body->position, 0, eye_height(play) + body->view_offset, 0);
}

static void look(player *me, int32_t turn, int32_t tilt) {
    me->yaw = (me->yaw + turn) & (FULL_TURN - 1);
    me->pitch = clamp(me->pitch + tilt, -QUARTER_TURN, QUARTER_TURN);
}

int32_t angle_of(float degrees) {
    return (int32_t)lround(remainder(degrees, 360) * FULL_TURN / 360);
}

status game_place(game *play, karst_point eye, float yaw, float pitch, bool flies) {
    karst_history history = {.size = sizeof history};
    STEP(check(karst_world_get_history(play->world, &history)));
    player *me = &play->player;
    *me = (player){.home = moved(eye, 0, -eye_height(play), 0),
                   .tick = history.tick,
                   .radius_step = FIRST_RADIUS_STEP,
                   .flies = flies};
    me->body = karst_character_at(me->home);
    look(me, angle_of(yaw), angle_of(pitch));
    me->home_yaw = me->yaw;
    game_find_slots(play, karst_world_material_count(play->world));
    return STATUS_OK;
}

static bool is_within(karst_fixed value, karst_fixed limit) {
    return value >= -limit && value <= limit;
}

static bool is_near(karst_point point, karst_fixed limit) {
    return is_within(point.x, limit) && is_within(point.y, limit) && is_within(point.z, limit);
}

static bool is_sound_tally(const game *play, const tally_row *rows) {
    for (size_t i = 0; i < TALLY_ROWS; i++) {
        if ((uint64_t)rows[i].material >= karst_world_material_count(play->world) ||
            !is_within(rows[i].mined, INT64_MAX / 2)) {
            return false;
        }
    }
    return true;
}

bool game_restore(game *play, const player *saved) {
    const karst_fixed far = KARST_VOXELS(KARST_COORDINATE_LIMIT + KARST_MAX_SWEEP);
    const karst_character *body = &saved->body;
    bool is_sound =
        body->size == sizeof *body && is_near(body->position, far) && is_near(saved->home, far) &&
        is_near(body->velocity, KARST_VOXELS(KARST_MAX_SPEED)) &&
        is_within(body->view_offset, KARST_VOXELS(KARST_MAX_BODY_SIZE)) &&
        is_within(saved->yaw, FULL_TURN) && is_within(saved->home_yaw, FULL_TURN) &&
        is_within(saved->pitch, QUARTER_TURN) && saved->slot < MATERIAL_SLOTS &&
        saved->shape < SHAPE_COUNT && saved->radius_step < RADIUS_STEPS && saved->kit < KIT_COUNT &&
        saved->materials <= karst_world_material_count(play->world) &&
        saved->rotation < KARST_ROTATIONS && is_sound_tally(play, saved->tally) &&
        stamp_fetch(play, saved->shelved) == KARST_OK;
    if (is_sound) {
        play->player = *saved;
        play->player.stroke = (stroke){0};
        game_find_slots(play, saved->materials);
    }
    return is_sound;
}

void game_say(game *play, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(play->message, sizeof play->message, format, arguments);
    va_end(arguments);
}

bool game_accepts(game *play, karst_result result) {
    if (result != KARST_OK) {
        game_say(play, "%s", karst_last_error());
    }
    return result == KARST_OK;
}

void game_tally(game *play, karst_material material, uint64_t removed, uint64_t added) {
    if (material != KARST_AIR) {
        play->edited.removed += removed;
        play->edited.added += added;
    }
    for (tally_row *row = play->player.tally; row < play->player.tally + TALLY_ROWS; row++) {
        if (row->material == KARST_AIR || row->material == material) {
            row->material = material;
            row->mined += (int64_t)removed - (int64_t)added;
            return;
        }
    }
}

void game_count_edit(game *play, const char *name) {
    play->edit_name = name;
    play->edited =
        (edit_news){.number = play->edited.number + 1, .bounds = karst_report_bounds(play->report)};
    size_t count;
    const karst_material *materials = karst_report_materials(play->report, &count);
    for (size_t i = 0; i < count; i++) {
        game_tally(play, materials[i], karst_report_removed(play->report, materials[i]),
                   karst_report_added(play->report, materials[i]));
    }
}

void game_edit(game *play, karst_op op, const char *name) {
    op.load_first = true;
    if (play->client) { // The verdict will not say where it was.
        karst_hit hit = brush_cast(play);
        play->edited.bounds = karst_box_around(
            hit.outcome == KARST_RAY_HIT ? hit.voxel : karst_voxel_of(game_eye(play)), 1);
        game_accepts(play, karst_client_request(play->client, &op, NULL));
    } else if (game_accepts(play, karst_world_apply(play->world, &op, play->report))) {
        game_count_edit(play, name);
    }
}

bool game_owns_world(game *play, const char *deed) {
    if (play->client) {
        game_say(play, "Only the host can %s", deed);
    }
    return !play->client;
}

static void take_back(game *play, bool undoes) {
    const char *name = undoes ? "undo" : "redo";
    if (!game_owns_world(play, name)) {
        return;
    }
    brush_lift(play);
    wreckage_settle(play); // Or a piece would be back in its place, and still in the air.
    karst_history history = {.size = sizeof history};
    if (!game_accepts(play, karst_world_get_history(play->world, &history))) {
        return;
    }
    if ((undoes ? history.undo : history.redo) <= play->player.undo_floor) {
        game_say(play, "Nothing to %s", name);
    } else if (game_accepts(play, (undoes ? karst_world_undo : karst_world_redo)(play->world,
                                                                                 play->report))) {
        game_count_edit(play, name);
    }
}

static void pick_material(game *play) {
    karst_hit hit = brush_cast(play);
    for (uint32_t slot = 0; hit.outcome == KARST_RAY_HIT && slot < play->slot_count; slot++) {
        if (play->slots[slot] == hit.material) {
            play->player.slot = slot;
        }
    }
}

static void go_home(game *play) {
    player *me = &play->player;
    brush_lift(play);
    me->body = karst_character_at(me->home);
    me->yaw = me->home_yaw;
    me->pitch = 0;
    me->falling = 0;
}

static void act(game *play, uint32_t what) {
    player *me = &play->player;
    switch (what) {
    case ACTION_NEXT_SLOT:
        me->slot = me->slot + 1 < play->slot_count ? me->slot + 1 : 0;
        break;
    case ACTION_PREVIOUS_SLOT:
        me->slot = (me->slot > 0 ? me->slot : play->slot_count) - (play->slot_count > 0);
        break;
    case ACTION_PICK:
        pick_material(play);
        break;
    case ACTION_SHAPE:
        me->shape = (me->shape + 1) % SHAPE_COUNT;
        break;
    case ACTION_GROW:
        me->radius_step += me->radius_step + 1 < RADIUS_STEPS;
        break;
    case ACTION_SHRINK:
        me->radius_step -= me->radius_step > 0;
        break;
    case ACTION_UNDO:
    case ACTION_REDO:
        take_back(play, what == ACTION_UNDO);
        break;
    case ACTION_FLY:
        me->flies = !me->flies;
        me->body = karst_character_at(moved(me->body.position, 0, me->body.view_offset, 0));
        break;
    case ACTION_LAMP:
        me->lamp = !me->lamp;
        break;
    case ACTION_HOME:
        go_home(play);
        break;
    case ACTION_KIT:
        brush_lift(play);
        me->kit = (me->kit + 1) % KIT_COUNT;
        break;
    default:
        if (what >= ACTION_RECEIVE && what <= ACTION_AIR) {
            stamp_act(play, what);
        } else if (what >= ACTION_FIRST_SLOT && what < ACTION_FIRST_SLOT + play->slot_count) {
            me->slot = what - ACTION_FIRST_SLOT;
        }
    }
}

// A stamp has no use for a material or a shape, so their keys turn it.
static uint32_t action_in_kit(const player *me, uint32_t what) {
    static const uint8_t for_stamps[] = {[ACTION_NEXT_SLOT] = ACTION_SPIN,
                                         [ACTION_PREVIOUS_SLOT] = ACTION_SPIN_BACK,
                                         [ACTION_SHAPE] = ACTION_TIP};
    bool differs = me->kit == KIT_STAMP && what < LENGTH_OF(for_stamps) && for_stamps[what];
    return differs ? for_stamps[what] : what;
}

// A copy waits for its button to come up, so that its box can be aimed.
static void use_stamp_kit(game *play, uint32_t held) {
    uint32_t before = play->player.pressed;
    brush_lift(play);
    if (held != before && before == TOOL_DIG) {
        stamp_act(play, ACTION_COPY);
    }
    if (held != before && (held == TOOL_FILL || held == TOOL_PAINT)) {
        stamp_act(play, held == TOOL_FILL ? ACTION_STAMP : ACTION_AIR);
    }
}

static void use_tool(game *play, uint32_t held) {
    player *me = &play->player;
    if (me->kit == KIT_STAMP && held <= TOOL_PAINT) {
        use_stamp_kit(play, held);
    } else if (!play->shoots || held != TOOL_DIG) {
        brush_use(play, held);
    } else if (me->pressed != TOOL_DIG) {
        brush_lift(play);
        wreckage_shoot(play);
    }
    me->pressed = held;
}

void game_tick(game *play, const command *order) {
    enum { ENDLESS_FALL = 8 * TICK_RATE };
    player *me = &play->player;
    me->tick++;
    game_accepts(play, play->client ? KARST_OK : karst_world_set_tick(play->world, me->tick));
    look(me, order->turn, order->tilt);
    act(play, action_in_kit(me, order->action));
    move_player(play, order);
    if (me->falling > ENDLESS_FALL) {
        go_home(play);
    }
    use_tool(play, order->tool);
    if (!play->client && karst_world_is_simulated(play->world)) {
        game_accepts(play, karst_world_tick(play->world, 1, true, NULL));
    }
    wreckage_tick(play);
    if (order->action == ACTION_SETTLE) {
        wreckage_settle(play);
    }
}
