// Copying, turning and stamping prefabs.
#include "sandbox/stamp.h"

#include "common/edits.h"
#include "common/places.h"
#include "sandbox/brush.h"
#include "sandbox/geometry.h"

#include <stdio.h>

enum { SPINS = 4 }; // Rotations that differ only by turns about y have numbers in a row.

typedef struct shelf_name {
    char text[KARST_BLOB_NAME_MAX + 1];
} shelf_name;

static shelf_name name_on_shelf(uint32_t number) {
    shelf_name name;
    (void)snprintf(name.text, sizeof name.text, "karst.sandbox.prefab/%u", number);
    return name;
}

karst_result stamp_offer(game *play, const karst_prefab *prefab) {
    karst_op op = karst_stamp_prefab(prefab, (karst_placement){.keeps_air = true});
    const void *bytes = NULL;
    size_t size = 0;
    ATTEMPT(karst_op_check(&op));
    ATTEMPT(karst_prefab_bytes(prefab, &bytes, &size));
    // A replay only reads its shelf, which has them all already.
    if (play->shelf != play->world) {
        return KARST_OK;
    }
    return karst_world_set_blob(play->shelf, name_on_shelf(play->player.shelved + 1).text, bytes,
                                size);
}

static karst_result read_shelf(karst_world *shelf, uint32_t number, karst_prefab **prefab) {
    shelf_name name = name_on_shelf(number);
    size_t size = 0;
    ATTEMPT(karst_world_get_blob(shelf, name.text, NULL, 0, &size));
    void *bytes = allocate(size, 1);
    karst_result result = karst_world_get_blob(shelf, name.text, bytes, size, &size);
    result = result == KARST_OK ? karst_prefab_decode(bytes, size, NULL, prefab) : result;
    free(bytes);
    return result;
}

karst_result stamp_fetch(game *play, uint32_t number) {
    karst_prefab *prefab = NULL;
    ATTEMPT(number != 0 ? read_shelf(play->shelf, number, &prefab) : KARST_OK);
    karst_prefab_release(play->prefab);
    play->prefab = prefab;
    return KARST_OK;
}

static void receive(game *play, bool is_copy) {
    player *me = &play->player;
    if (game_accepts(play, stamp_fetch(play, me->shelved + 1))) {
        me->shelved++;
        me->kit = KIT_STAMP;
        me->rotation = 0;
        me->is_copy = is_copy;
        me->pressed = is_copy ? me->pressed : TOOL_NONE; // Or its release would copy over it.
    }
}

karst_box copy_box(const player *me, karst_int3 voxel) {
    int32_t reach = (int32_t)((brush_radius(me) + KARST_FIXED_ONE - 1) / KARST_FIXED_ONE);
    return around(voxel, reach, reach);
}

static bool is_ground(const game *play, karst_box box, int32_t y) {
    int32_t balance = 0;
    for (int32_t z = box.min.z; z < box.max.z; z += 2) {
        for (int32_t x = box.min.x; x < box.max.x; x += 2) {
            karst_material material = KARST_AIR;
            (void)karst_world_get(play->world, (karst_int3){x, y, z}, &material);
            balance += material != KARST_AIR ? 1 : -1;
        }
    }
    return balance >= 0;
}

// A thing that is taken by its wall or its roof is held by the ground under it: the first layer of
// the box that is half solid.
static karst_int3 find_grip(const game *play, karst_box box, karst_int3 voxel) {
    for (int32_t y = voxel.y; y >= box.min.y; y--) {
        if (is_ground(play, box, y)) {
            return (karst_int3){voxel.x, y, voxel.z};
        }
    }
    return voxel;
}

static void copy(game *play) {
    karst_hit hit = brush_cast(play);
    if (hit.outcome != KARST_RAY_HIT) {
        game_say(play, "Nothing to copy within reach");
        return;
    }
    karst_box bounds;
    karst_world_bounds(play->world, &bounds);
    karst_box box = clip_to(bounds, copy_box(&play->player, hit.voxel));
    karst_prefab *prefab = NULL;
    if (game_accepts(play, karst_world_load(play->world, box, NULL)) &&
        game_accepts(
            play, karst_world_copy(play->world, box, find_grip(play, box, hit.voxel), &prefab)) &&
        game_accepts(play, stamp_offer(play, prefab))) {
        receive(play, true);
    }
    karst_prefab_release(prefab);
    game_accepts(play, karst_world_unload(play->world, box));
}

// Along one axis, where the origin goes if a stamp from `low` to `high` is to lie against a face of
// a voxel. On the other two axes it is centred.
static int32_t rest_against(int32_t voxel, int32_t low, int32_t high, int face, int lower_face) {
    if (face == lower_face) {
        return voxel - high;
    }
    return face == lower_face + 1 ? voxel + 1 - low : voxel - (low + (high - low) / 2);
}

karst_op stamp_aim(const game *play, const karst_ray *ray, const karst_hit *hit) {
    const player *me = &play->player;
    karst_placement place = {.rotation = (karst_rotation)me->rotation};
    karst_box box = {0};
    (void)karst_placement_bounds(play->prefab, place, &box);
    karst_int3 voxel = hit->voxel;
    int face = (int)hit->face;
    if (hit->outcome != KARST_RAY_HIT) {
        karst_fixed longest = gap(karst_voxel_corner(box.min.x, box.min.y, box.min.z),
                                  karst_voxel_corner(box.max.x, box.max.y, box.max.z));
        voxel =
            karst_voxel_of(advanced(ray->origin, ray->direction, 2 * longest + KARST_VOXELS(10)));
        face = KARST_FACE_NONE;
    }
    karst_int3 resting = {rest_against(voxel.x, box.min.x, box.max.x, face, KARST_FACE_NEGATIVE_X),
                          rest_against(voxel.y, box.min.y, box.max.y, face, KARST_FACE_NEGATIVE_Y),
                          rest_against(voxel.z, box.min.z, box.max.z, face, KARST_FACE_NEGATIVE_Z)};
    // A copy has the ground that it stood on, so it sinks in as far as it was.
    place.at = me->is_copy ? voxel : resting;
    place.keeps_air = me->keeps_air;
    return karst_stamp_prefab(play->prefab, place);
}

// The stamp would add what is missing by itself. But a replay's world has it all from the start,
// and must still count the same ops.
static karst_result bring_material(game *play, karst_material entry) {
    karst_material_desc desc = karst_material_defaults();
    karst_material id = KARST_AIR;
    ATTEMPT(karst_prefab_material(play->prefab, entry, &desc));
    if (karst_world_find_material(play->world, desc.name, &id) == KARST_OK) {
        if (id < play->player.materials) {
            return KARST_OK;
        }
        desc = describe_material(play->world, id);
    }
    ATTEMPT(karst_world_set_material(play->world, &desc, &id));
    game_find_slots(play, id + 1U);
    return KARST_OK;
}

static void stamp(game *play) {
    if (!game_owns_world(play, "stamp")) {
        return;
    }
    if (!play->prefab) {
        game_say(play, "Nothing to stamp. Copy something, or drop a model on the window");
        return;
    }
    karst_ray ray = brush_sight(play);
    karst_hit hit = brush_cast(play);
    karst_op op = stamp_aim(play, &ray, &hit);
    brush_lift(play);
    size_t count;
    const karst_material *entries = karst_prefab_entries(play->prefab, &count);
    for (size_t i = 0; i < count; i++) {
        if (!game_accepts(play, bring_material(play, entries[i]))) {
            return;
        }
    }
    game_edit(play, op, "stamp");
}

void stamp_act(game *play, uint32_t what) {
    player *me = &play->player;
    switch (what) {
    case ACTION_RECEIVE:
        receive(play, false);
        break;
    case ACTION_COPY:
        copy(play);
        break;
    case ACTION_STAMP:
        stamp(play);
        break;
    case ACTION_SPIN:
    case ACTION_SPIN_BACK:
        me->rotation =
            karst_turn((karst_rotation)me->rotation, KARST_AXIS_Y, what == ACTION_SPIN ? -1 : 1);
        break;
    case ACTION_TIP:
        me->rotation = (uint16_t)((me->rotation + SPINS) % KARST_ROTATIONS);
        break;
    default:
        me->keeps_air = !me->keeps_air;
    }
}
