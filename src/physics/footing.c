// Which ground is too steep. Every slope of voxels is a stair, and a flat foot can rest its rim on
// any tread, however narrow. So a slope is judged by how far it falls from the rim to the axis:
// more than a step is too steep.
#include "physics/controller.h"

// An axis between two columns, where a riser often stops it, must not count on the higher one.
static bool axis_is_supported(const karst_walker *walker, karst_flat axis, const karst_gap *gap) {
    bool between = axis.x % KARST_FIXED_ONE == 0 || axis.z % KARST_FIXED_ONE == 0;
    return gap->floor - gap->axis_floor <= (between ? 0 : walker->controller->desc.step_height);
}

// From what a foot rests on towards its axis. False if that gives no direction.
static bool find_downhill(karst_walker *walker, karst_point foot, karst_flat *downhill) {
    const karst_walls *tread = karst_walker_plan(walker, PLAN_TREAD, flat_of(foot), foot.y);
    return karst_walls_nearest(tread, downhill) && !flat_is_zero(*downhill);
}

// The gap for a foot that is moved some way along a direction.
static karst_gap gap_towards(karst_walker *walker, karst_point foot, karst_flat direction,
                             karst_fixed distance) {
    karst_flat moved = flat_add(flat_of(foot), flat_resize(direction, distance));
    return walker_gap(walker, flat_at_height(moved, foot.y), 0);
}

// Whether there is nothing but a drop of more than a step on one side of the axis.
static bool drops_away(karst_walker *walker, karst_point foot, karst_flat side) {
    const karst_controller_desc *desc = &walker->controller->desc;
    karst_gap gap = gap_towards(walker, foot, side, desc->radius);
    return foot.y - gap.floor > desc->step_height;
}

bool karst_walker_may_step(karst_walker *walker, karst_flat to, karst_flat move,
                           const karst_gap *gap) {
    if (axis_is_supported(walker, to, gap)) {
        return true;
    }
    if (!(walker->character->flags & KARST_CHARACTER_GROUNDED)) {
        return false;
    }
    // The axis may be over a crack, or over an edge that the character is walking along. Looking
    // back rules out climbing a gully, and looking downhill climbing at a slant.
    karst_point foot = flat_at_height(to, gap->floor);
    karst_flat downhill;
    return !drops_away(walker, foot, (karst_flat){-move.x, -move.z}) &&
           !(find_downhill(walker, foot, &downhill) && drops_away(walker, foot, downhill));
}

bool karst_walker_slips(karst_walker *walker, const karst_gap *gap, karst_flat *downhill) {
    karst_point foot = walker->character->position;
    if (axis_is_supported(walker, flat_of(foot), gap) || !find_downhill(walker, foot, downhill)) {
        return false;
    }
    karst_fixed radius = walker->controller->desc.radius;
    // The edge of a cliff has room behind it, and holds a character. So does a wedge.
    if (walker_fits(walker, gap_towards(walker, foot, *downhill, -radius), foot.y) ||
        !drops_away(walker, foot, *downhill)) {
        return false;
    }
    karst_gap next = gap_towards(walker, foot, *downhill, radius / 4);
    return next.floor <= foot.y && walker_fits(walker, next, foot.y);
}
