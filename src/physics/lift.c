// Freeing a character that an edit has filled in: up by a step, or else aside, or else further up.
#include "physics/controller.h"

// Moves to the lowest room straight above, if that is no more than `reach` up.
static bool lift_up(karst_walker *walker, karst_fixed reach) {
    karst_fixed height = walker->controller->desc.height;
    karst_point *position = &walker->character->position;
    for (karst_fixed y = position->y; y <= position->y + reach;) {
        // With the split on a voxel's top, the floor is the highest voxel that the body overlaps.
        karst_point top = {position->x, voxel_start(voxel_past(y + height)), position->z};
        karst_gap gap =
            karst_gap_find(&walker->solids, &walker->controller->disc, top, top.y - y, 0);
        if (gap.floor <= y) {
            position->y = y;
            return true;
        }
        y = gap.floor;
    }
    return false;
}

// Tries eight directions, nearest first. A move of at most the body's width cannot take it through
// a wall that it was clear of.
static bool lift_aside(karst_walker *walker) {
    static const karst_flat directions[] = {{1, 0}, {-1, 0},  {0, 1},  {0, -1},
                                            {1, 1}, {-1, -1}, {1, -1}, {-1, 1}};
    static const int quarters[] = {1, 2, 4, 6, 8}; // Of the radius.
    karst_point *position = &walker->character->position;
    for (size_t ring = 0; ring < COUNT_OF(quarters); ring++) {
        karst_fixed distance = walker->controller->desc.radius * quarters[ring] / 4;
        for (size_t i = 0; i < COUNT_OF(directions); i++) {
            karst_flat to = flat_add(flat_of(*position), flat_resize(directions[i], distance));
            karst_gap gap = walker_gap(walker, flat_at_height(to, position->y), 0);
            if (walker_fits(walker, gap, position->y)) {
                *position = flat_at_height(to, MAX(position->y, gap.floor));
                return true;
            }
        }
    }
    return false;
}

bool karst_walker_lift(karst_walker *walker) {
    const karst_controller_desc *desc = &walker->controller->desc;
    return lift_up(walker, desc->step_height) || lift_aside(walker) ||
           lift_up(walker, desc->lift_height);
}
