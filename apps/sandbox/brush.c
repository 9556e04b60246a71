// Strokes. Each sample is joined to the one before it, so no hand is fast enough to leave a gap.
#include "sandbox/brush.h"

#include "common/places.h"
#include "sandbox/geometry.h"

enum {
    BITE_TICKS = 10,    // Between the samples of a brush that is held still.
    CAPSULE_RADII = 2,  // From a capsule's middle to either end, along the line of sight.
    FLOATING_RADII = 6, // From the eye to a brush that touches nothing.
    MOST_BOXES = 64,    // Between two samples. Past that they become a capsule.
    LONGEST_MOULD = 64, // Voxels between the ends of one op that blends, smoothens or flattens.
};

const char *const shape_names[SHAPE_COUNT] = {"sphere", "box", "capsule"};
const char *const kit_names[KIT_COUNT] = {"plain", "blend", "mould", "stamp"};

static const struct {
    const char *name;
    karst_mode mode;
} tools[] = {
    [TOOL_DIG] = {"dig", KARST_CARVE},           [TOOL_FILL] = {"fill", KARST_FILL},
    [TOOL_PAINT] = {"paint", KARST_PAINT},       [TOOL_SMOOTHEN] = {"smoothen", KARST_SMOOTHEN},
    [TOOL_FLATTEN] = {"flatten", KARST_FLATTEN},
};

karst_fixed brush_radius(const player *me) {
    return (karst_fixed)(4 + me->radius_step % 4) * (KARST_FIXED_ONE / 8) << me->radius_step / 4;
}

karst_op brush_dab(const player *me, karst_point centre, karst_int3 direction) {
    karst_fixed r = brush_radius(me);
    switch (me->shape) {
    case SHAPE_BOX:
        return karst_carve_box(moved(centre, -r, -r, -r), moved(centre, r, r, r));
    case SHAPE_CAPSULE:
        return karst_carve_capsule(advanced(centre, direction, -CAPSULE_RADII * r),
                                   advanced(centre, direction, CAPSULE_RADII * r), r);
    default:
        return karst_carve_sphere(centre, r);
    }
}

static karst_fixed brush_distance(const player *me, const karst_hit *hit) {
    if (hit->outcome == KARST_RAY_HIT) {
        return hit->distance;
    }
    return me->stroke.tool != TOOL_NONE ? me->stroke.distance
                                        : FLOATING_RADII * brush_radius(me) + KARST_VOXELS(10);
}

karst_point brush_centre(const player *me, const karst_ray *ray, const karst_hit *hit) {
    karst_int3 voxel = hit->voxel;
    if (hit->outcome != KARST_RAY_HIT) {
        voxel = karst_voxel_of(advanced(ray->origin, ray->direction, brush_distance(me, hit)));
    }
    return karst_voxel_centre(voxel.x, voxel.y, voxel.z);
}

karst_ray brush_sight(const game *play) {
    const player *me = &play->player;
    return (karst_ray){game_eye(play), heading(me->yaw, me->pitch), KARST_VOXELS(REACH)};
}

karst_hit brush_cast(game *play) {
    karst_ray ray = brush_sight(play);
    karst_hit hit = {.outcome = KARST_RAY_MISSED};
    if (!game_accepts(play, karst_world_aim(play->world, &ray, &hit)) ||
        hit.outcome != KARST_RAY_UNLOADED) {
        return hit;
    }
    karst_box missing = {hit.voxel, {hit.voxel.x + 1, hit.voxel.y + 1, hit.voxel.z + 1}};
    if (game_accepts(play, karst_world_load(play->world, missing, NULL))) {
        hit = brush_cast(play);
    }
    game_accepts(play, karst_world_unload(play->world, missing));
    return hit;
}

static uint32_t tool_in_kit(const player *me, uint32_t held) {
    if (me->kit == KIT_MOULD && (held == TOOL_DIG || held == TOOL_FILL)) {
        return held == TOOL_DIG ? TOOL_SMOOTHEN : TOOL_FLATTEN;
    }
    return held;
}

// The radius of the stroke's seam, or the width over which it fades.
static karst_fixed blend_of(const player *me) {
    bool blends =
        me->stroke.tool >= TOOL_SMOOTHEN || (me->kit == KIT_BLEND && me->stroke.tool != TOOL_PAINT);
    karst_fixed most = KARST_VOXELS(KARST_MAX_BLEND), wanted = brush_radius(me) / 2;
    return blends ? (wanted < most ? wanted : most) : 0;
}

static void apply(game *play, karst_op op) {
    const player *me = &play->player;
    op = karst_with_mode(op, tools[me->stroke.tool].mode, play->slots[me->slot]);
    op.blend = blend_of(me);
    op.power = KARST_FULL_POWER - 1; // So that it digs under water, and leaves the water.
    if (op.mode == KARST_FLATTEN) {
        karst_point level = {op.a.x, KARST_VOXELS(me->stroke.level), op.a.z};
        op = karst_flatten_to(op, level, (karst_int3){0, me->stroke.side, 0}, op.material);
    }
    game_edit(play, op, tools[me->stroke.tool].name);
}

static void join(game *play, karst_point from, karst_point to) {
    int64_t parts = blend_of(&play->player) ? gap(from, to) / KARST_VOXELS(LONGEST_MOULD) + 1 : 1;
    for (int64_t i = 0; i < parts; i++) {
        apply(play,
              karst_carve_capsule(between(from, to, i, parts), between(from, to, i + 1, parts),
                                  brush_radius(&play->player)));
    }
}

// Covers the way from the stroke's last sample to a new one, and the new one itself.
static void drag(game *play, karst_point to, karst_int3 direction) {
    const player *me = &play->player;
    karst_point from = me->stroke.last;
    karst_fixed radius = brush_radius(me);
    karst_fixed boxes = 2 * gap(from, to) / radius;
    if (me->shape == SHAPE_BOX && boxes <= MOST_BOXES) {
        for (karst_fixed i = 1; i < boxes; i++) {
            apply(play, brush_dab(me, between(from, to, i, boxes), direction));
        }
    } else if (gap(from, to) > 0) {
        join(play, from, to);
        if (me->shape == SHAPE_SPHERE) {
            return;
        }
    }
    apply(play, brush_dab(me, to, direction));
}

// A brush that is swept takes its next sample once it has left the last one's hollow or heap.
// Sooner, each sample would land on the one before it, and the stroke would leave the surface.
static bool is_due(const player *me, const karst_ray *ray) {
    const stroke *line = &me->stroke;
    karst_point now = advanced(ray->origin, ray->direction, line->distance);
    return line->rest == 0 || gap(now, line->last) > brush_radius(me) + KARST_FIXED_ONE;
}

static bool would_cover_eye(const game *play, karst_point centre) {
    karst_fixed radii = play->player.shape == SHAPE_CAPSULE ? CAPSULE_RADII + 1 : 1;
    return gap(centre, game_eye(play)) < radii * brush_radius(&play->player) + play->person.radius;
}

static void take_sample(game *play, uint32_t held, const karst_ray *ray) {
    player *me = &play->player;
    stroke *line = &me->stroke;
    karst_hit hit = brush_cast(play);
    karst_point centre = brush_centre(me, ray, &hit);
    bool starts = line->tool == TOOL_NONE;
    if (held == TOOL_FILL ? would_cover_eye(play, centre)
                          : starts && hit.outcome != KARST_RAY_HIT) {
        return;
    }
    karst_fixed distance = brush_distance(me, &hit);
    if (starts) {
        karst_world_begin_stroke(play->world);
        int32_t side = hit.face == KARST_FACE_NEGATIVE_Y ? -1 : 1;
        *line = (stroke){centre, .tool = held, .level = hit.voxel.y + (side > 0), .side = side};
    }
    drag(play, centre, ray->direction);
    *line = (stroke){centre, distance, held, BITE_TICKS, line->level, line->side};
}

void brush_lift(game *play) {
    if (play->player.stroke.tool != TOOL_NONE) {
        karst_world_end_stroke(play->world);
        play->player.stroke = (stroke){0};
    }
}

void brush_use(game *play, uint32_t held) {
    stroke *line = &play->player.stroke;
    held = tool_in_kit(&play->player, held);
    if (held != line->tool) {
        brush_lift(play);
    }
    if (held == TOOL_NONE || held >= LENGTH_OF(tools)) {
        return;
    }
    karst_ray ray = brush_sight(play);
    line->rest -= line->rest > 0;
    if (is_due(&play->player, &ray)) {
        take_sample(play, held, &ray);
    }
}

const char *brush_advice(const game *play, uint32_t held) {
    karst_material around = KARST_AIR;
    if (karst_world_get(play->world, karst_voxel_of(game_eye(play)), &around) == KARST_OK &&
        around != KARST_AIR) {
        return "You are buried. Dig to make room";
    }
    const player *me = &play->player;
    held = tool_in_kit(me, held);
    if (held == TOOL_NONE || me->stroke.tool != TOOL_NONE || me->kit == KIT_STAMP) {
        return "";
    }
    return held == TOOL_FILL ? "Too near to build. Step back, or shrink the brush" : "Out of reach";
}
