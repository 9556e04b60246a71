// The voxels that a piece of debris fills where it lies, at any angle.
#include "physics/debris.h"

#include "base/floats.h"
#include "edit/canvas.h"
#include "physics/solids.h"
#include "voxel/region.h"

#include <math.h>
#include <stdlib.h>

enum { TURN_BITS = 20 };

typedef struct pose {
    karst_quaternion orientation;
    bool is_sound;
    int64_t axes[3][3]; // Where the body's axes point, in units of 2^-TURN_BITS.
    karst_point position, centre;
} pose;

static void find_axes(void *context) {
    pose *lie = context;
    const double x = lie->orientation.x, y = lie->orientation.y, z = lie->orientation.z,
                 w = lie->orientation.w, norm = x * x + y * y + z * z + w * w;
    lie->is_sound = isnormal(norm) && isnormal(4 * norm);
    const double axes[3][3] = {
        {w * w + x * x - y * y - z * z, 2 * (x * y + w * z), 2 * (x * z - w * y)},
        {2 * (x * y - w * z), w * w - x * x + y * y - z * z, 2 * (y * z + w * x)},
        {2 * (x * z + w * y), 2 * (y * z - w * x), w * w - x * x - y * y + z * z}};
    for (int i = 0; i < 9 && lie->is_sound; i++) {
        double part = axes[i / 3][i % 3] / norm;
        lie->axes[i / 3][i % 3] = (int64_t)(part * (1 << TURN_BITS) + (part < 0 ? -0.5 : 0.5));
    }
}

// The voxel of the prefab that the centre of one of the world's lies in.
static karst_int3 source_of(const pose *lie, karst_int3 voxel) {
    const karst_point at = karst_voxel_centre(voxel.x, voxel.y, voxel.z);
    karst_fixed along[3];
    for (int i = 0; i < 3; i++) {
        along[i] = (lie->axes[i][0] * (at.x - lie->position.x) +
                    lie->axes[i][1] * (at.y - lie->position.y) +
                    lie->axes[i][2] * (at.z - lie->position.z)) >>
                   TURN_BITS;
    }
    return (karst_int3){voxel_at(lie->centre.x + along[0]), voxel_at(lie->centre.y + along[1]),
                        voxel_at(lie->centre.z + along[2])};
}

// The voxel of the world that a point of the prefab lies in.
static karst_int3 place_of(const pose *lie, karst_point at) {
    karst_fixed along[3];
    for (int i = 0; i < 3; i++) {
        along[i] =
            (lie->axes[0][i] * (at.x - lie->centre.x) + lie->axes[1][i] * (at.y - lie->centre.y) +
             lie->axes[2][i] * (at.z - lie->centre.z)) >>
            TURN_BITS;
    }
    return (karst_int3){voxel_at(lie->position.x + along[0]), voxel_at(lie->position.y + along[1]),
                        voxel_at(lie->position.z + along[2])};
}

static karst_box turned_box(const pose *lie, karst_box box) {
    karst_box turned = {{0, 0, 0}, {0, 0, 0}};
    for (int corner = 0; corner < 8; corner++) {
        karst_point at = karst_voxel_corner(corner & 1 ? box.max.x : box.min.x,
                                            corner & 2 ? box.max.y : box.min.y,
                                            corner & 4 ? box.max.z : box.min.z);
        turned = box_union(turned, box_cube(place_of(lie, at), 1));
    }
    return turned;
}

static karst_result put_in_air(karst_canvas *canvas, const karst_region *site, karst_int3 at,
                               karst_material entry) {
    karst_brick brick = region_brick(site, int3_shift_down(at, BRICK_SHIFT));
    bool has_room = box_holds(site->box, at) && brick_get(brick, place_index(at)) == KARST_AIR;
    return has_room ? karst_canvas_put(canvas, at, entry) : KARST_OK;
}

static karst_result draw(const karst_prefab *prefab, const pose *lie, const karst_region *site,
                         karst_canvas *canvas) {
    FOR_EACH_IN_BOX (at, site->box) {
        karst_material entry = karst_prefab_get(prefab, source_of(lie, at));
        TRY(entry != KARST_AIR ? put_in_air(canvas, site, at, entry) : KARST_OK);
    }
    if (canvas->sheets.count > 0) {
        return KARST_OK;
    }
    // A crumb can lie between all the centres. Its own voxels then say where they go.
    karst_box solid = karst_prefab_solid_bounds(prefab);
    FOR_EACH_IN_BOX (at, solid) {
        karst_material entry = karst_prefab_get(prefab, at);
        karst_int3 place = place_of(lie, karst_voxel_centre(at.x, at.y, at.z));
        TRY(entry != KARST_AIR ? put_in_air(canvas, site, place, entry) : KARST_OK);
    }
    return KARST_OK;
}

static bool is_addressable(karst_fixed coordinate) {
    const karst_fixed limit = voxel_start(KARST_COORDINATE_LIMIT);
    return coordinate >= -limit && coordinate < limit;
}

karst_result karst_debris_imprint(const karst_debris *debris, karst_point position,
                                  karst_quaternion orientation, karst_prefab **imprint) {
    const karst_prefab *prefab = debris->body.voxels;
    karst_store *store = debris->home.store;
    pose lie = {.orientation = orientation, .position = position, .centre = debris->body.centre};
    karst_with_standard_floats(find_axes, &lie);
    if (!lie.is_sound) {
        return FAIL(KARST_ERROR_ARGUMENT, "the orientation (%g, %g, %g, %g) is no rotation",
                    orientation.x, orientation.y, orientation.z, orientation.w);
    }
    if (!is_addressable(position.x) || !is_addressable(position.y) || !is_addressable(position.z)) {
        return FAIL(KARST_ERROR_LIMIT, "the position lies past ±2^30 voxels");
    }
    karst_box box =
        box_intersection(turned_box(&lie, karst_prefab_solid_bounds(prefab)), store->bounds);
    if (box_is_empty(box)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the debris lies outside the world");
    }
    karst_region site;
    TRY(karst_region_take(&site, store, box));
    karst_canvas canvas;
    karst_canvas_init(&canvas, store->heap, SIZE_MAX);
    karst_result result = draw(prefab, &lie, &site, &canvas);
    result = result == KARST_OK ? karst_canvas_copy(&canvas, prefab, imprint) : result;
    karst_canvas_release(&canvas);
    karst_region_release(&site);
    return result;
}
