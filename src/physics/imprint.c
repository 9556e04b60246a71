// The voxels that a piece of debris fills where it lies, at any angle.
#include "physics/debris.h"

#include "base/floats.h"
#include "base/point.h"
#include "edit/canvas.h"
#include "edit/stage.h"
#include "physics/solids.h"
#include "voxel/liquid.h"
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

// Where in the prefab the centre of one of the world's voxels lies.
static karst_point source_of(const pose *lie, karst_int3 voxel) {
    const karst_point at = centre_of_voxel(voxel);
    karst_fixed along[3];
    for (int i = 0; i < 3; i++) {
        along[i] = (lie->axes[i][0] * (at.x - lie->position.x) +
                    lie->axes[i][1] * (at.y - lie->position.y) +
                    lie->axes[i][2] * (at.z - lie->position.z)) >>
                   TURN_BITS;
    }
    return (karst_point){lie->centre.x + along[0], lie->centre.y + along[1],
                         lie->centre.z + along[2]};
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

// Air has, and so has liquid.
static bool has_room(const karst_region *site, karst_int3 at) {
    karst_material there =
        brick_get(region_brick(site, int3_shift_down(at, BRICK_SHIFT)), place_index(at));
    bool is_open = there == KARST_AIR;
    if (!is_open) {
        karst_store *store = (karst_store *)site->store;
        karst_read_lock(&store->view);
        is_open = material_is_liquid(&store->materials, there);
        karst_read_unlock(&store->view);
    }
    return is_open && box_holds(site->box, at);
}

// Cubes -------------------------------------------------------------------------------------------

static karst_result put_in_room(karst_canvas *canvas, const karst_region *site, karst_int3 at,
                                karst_material entry) {
    return has_room(site, at) ? karst_canvas_put(canvas, at, entry) : KARST_OK;
}

static karst_result draw(const karst_prefab *prefab, const pose *lie, const karst_region *site,
                         karst_canvas *canvas) {
    FOR_EACH_IN_BOX (at, site->box) {
        karst_material entry = karst_prefab_get(prefab, karst_voxel_of(source_of(lie, at)));
        TRY(entry != KARST_AIR ? put_in_room(canvas, site, at, entry) : KARST_OK);
    }
    if (canvas->sheets.count > 0) {
        return KARST_OK;
    }
    // A crumb can lie between all the centres. Its own voxels then say where they go.
    karst_box solid = karst_prefab_solid_bounds(prefab);
    FOR_EACH_IN_BOX (at, solid) {
        karst_material entry = karst_prefab_get(prefab, at);
        karst_int3 place = place_of(lie, centre_of_voxel(at));
        TRY(entry != KARST_AIR ? put_in_room(canvas, site, place, entry) : KARST_OK);
    }
    return KARST_OK;
}

static karst_result imprint_cubes(const karst_prefab *prefab, const pose *lie,
                                  const karst_region *site, karst_prefab **imprint) {
    karst_canvas canvas;
    karst_canvas_init(&canvas, site->store->heap, SIZE_MAX);
    karst_result result = draw(prefab, lie, site, &canvas);
    result = result == KARST_OK ? karst_canvas_copy(&canvas, prefab, imprint) : result;
    karst_canvas_release(&canvas);
    return result;
}

// Distances ---------------------------------------------------------------------------------------

typedef struct sample {
    int32_t distance;
    bool is_near;       // One of the eight voxels around it is solid,
    karst_int3 nearest; // and this is the one that counts for most.
} sample;

// Interpolates the field at the centre of one of the world's voxels.
static sample sample_at(const karst_debris *debris, const pose *lie, karst_int3 voxel) {
    const karst_fixed one = KARST_FIXED_ONE;
    karst_point at = source_of(lie, voxel);
    at = (karst_point){at.x - one / 2, at.y - one / 2, at.z - one / 2};
    const karst_box corners = box_cube(karst_voxel_of(at), 2);
    sample found = {.distance = KARST_DISTANCE_LIMIT};
    if (!box_covers(debris->field_box, corners)) {
        return found;
    }
    int64_t sum = one * one * one / 2, heaviest = 0;
    FOR_EACH_IN_BOX (corner, corners) {
        int64_t weight = (one - llabs(at.x - voxel_start(corner.x))) *
                         (one - llabs(at.y - voxel_start(corner.y))) *
                         (one - llabs(at.z - voxel_start(corner.z)));
        int8_t distance = debris->field[box_index(debris->field_box, corner)];
        sum += weight * distance;
        if (distance <= 0 && weight > heaviest) {
            heaviest = weight;
            found.is_near = true;
            found.nearest = corner;
        }
    }
    found.distance = (int32_t)(sum >> 3 * KARST_FIXED_BITS);
    return found;
}

// Interpolation wears edges and thin parts away. This gives the distance at which to draw the
// surface so that it holds about as many voxels as the body has, and false if none holds any.
static bool find_level(const karst_debris *debris, const pose *lie, karst_box box, int32_t *level) {
    enum { MOST = KARST_DISTANCE_ONE / 2 };
    uint64_t counts[MOST + 1] = {0};
    FOR_EACH_IN_BOX (at, box) {
        sample here = sample_at(debris, lie, at);
        counts[MIN(MAX(here.distance, 0), MOST)] += here.is_near && here.distance <= MOST;
    }
    uint64_t held = counts[0];
    for (*level = 0; *level < MOST && held + counts[*level + 1] / 2 < debris->body.voxel_count;) {
        held += counts[++*level];
    }
    return held != 0;
}

static void write_brick(const karst_debris *debris, const pose *lie, const karst_region *site,
                        int32_t level, karst_int3 brick, karst_writer *writer) {
    karst_material voxels[BRICK_VOXELS] = {0};
    int8_t distances[BRICK_VOXELS];
    memset(distances, KARST_DISTANCE_LIMIT, sizeof distances);
    karst_box part = box_intersection(site->box, box_cube(int3_scale(brick, 8), 8));
    FOR_EACH_IN_BOX (at, part) {
        sample here = sample_at(debris, lie, at);
        if (here.distance < KARST_DISTANCE_LIMIT) {
            distances[place_index(at)] = clamp_distance(here.distance - level);
        }
        if (here.is_near && here.distance <= level && has_room(site, at)) {
            voxels[place_index(at)] = karst_prefab_get(debris->body.voxels, here.nearest);
        }
    }
    karst_write_voxels(writer, place_index(brick), voxels);
    karst_write_channel(writer, place_index(brick), KARST_CHANNEL_DISTANCE, distances);
}

static karst_result imprint_field(const karst_debris *debris, const pose *lie,
                                  const karst_region *site, int32_t level, karst_prefab **imprint) {
    const karst_prefab *original = debris->body.voxels;
    karst_prefab *made;
    TRY(karst_prefab_begin(&original->heap.allocator, &made));
    made->box = site->box;
    karst_writer *writer;
    karst_result result = karst_writer_create(&made->heap, &writer);
    FOR_EACH_IN_BOX (chunk, site->extent) {
        if (result == KARST_OK) {
            karst_writer_begin(writer, NULL);
            karst_box bricks = bricks_in(chunk, site->box);
            FOR_EACH_IN_BOX (brick, bricks) {
                write_brick(debris, lie, site, level, brick, writer);
            }
            result = karst_prefab_add_chunk(made, chunk, writer);
        }
    }
    karst_writer_destroy(writer);
    result = result == KARST_OK
                 ? karst_prefab_finish(made, karst_describe_from_prefab, (void *)original)
                 : result;
    return karst_prefab_hand_over(result, made, imprint);
}

// Either ------------------------------------------------------------------------------------------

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
    karst_box extent = debris->field ? debris->field_box : karst_prefab_solid_bounds(prefab);
    karst_box box = box_intersection(turned_box(&lie, extent), store->bounds);
    if (box_is_empty(box)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the debris lies outside the world");
    }
    karst_region site;
    TRY(karst_region_take(&site, store, box));
    int32_t level;
    karst_result result = debris->field && find_level(debris, &lie, box, &level)
                              ? imprint_field(debris, &lie, &site, level, imprint)
                              : imprint_cubes(prefab, &lie, &site, imprint);
    karst_region_release(&site);
    return result;
}
