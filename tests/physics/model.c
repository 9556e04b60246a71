// Bodies against a plain array of voxels.
#include "model.h"

model model_of(karst_world *world, karst_box box) {
    return (model){world, box, read_voxels(world, box)};
}

void model_release(model *scene) {
    free(scene->voxels);
    karst_world_destroy(scene->world);
}

// From a coordinate to the nearest one in a voxel.
static int64_t apart(karst_fixed coordinate, karst_fixed corner) {
    return coordinate < corner ? corner - coordinate : MAX(coordinate - corner - 256, 0);
}

static bool spans_meet(karst_fixed low, karst_fixed high, karst_fixed corner) {
    return low < corner + 256 && corner < high;
}

bool model_touches(const karst_body *body, karst_point position, karst_int3 voxel) {
    karst_point corner = karst_voxel_corner(voxel.x, voxel.y, voxel.z);
    if (body->shape == KARST_BODY_BOX) {
        karst_point half = body->half_size;
        return spans_meet(position.x - half.x, position.x + half.x, corner.x) &&
               spans_meet(position.y - half.y, position.y + half.y, corner.y) &&
               spans_meet(position.z - half.z, position.z + half.z, corner.z);
    }
    karst_point d = {apart(position.x, corner.x), apart(position.y, corner.y),
                     apart(position.z, corner.z)};
    if (body->shape == KARST_BODY_SPHERE) {
        return d.x * d.x + d.y * d.y + d.z * d.z < body->radius * body->radius;
    }
    return d.x * d.x + d.z * d.z < body->radius * body->radius &&
           spans_meet(position.y, position.y + body->height, corner.y);
}

static karst_int3 voxel_of(karst_point point) {
    return (karst_int3){(int32_t)(point.x >> 8), (int32_t)(point.y >> 8), (int32_t)(point.z >> 8)};
}

karst_contact_outcome model_overlap(const model *scene, const karst_body *body,
                                    karst_point position) {
    karst_point high = body->shape == KARST_BODY_BOX
                           ? body->half_size
                           : (karst_point){body->radius, body->radius, body->radius};
    karst_point low = {-high.x, -high.y, -high.z};
    if (body->shape == KARST_BODY_CYLINDER) {
        low.y = 0;
        high.y = body->height;
    }
    karst_box near = {voxel_of(point_add(position, low)),
                      int3_add(voxel_of(point_add(position, high)), int3_splat(1))};
    karst_contact_outcome outcome = KARST_CONTACT_NONE;
    FOR_EACH_IN_BOX (at, near) {
        if (box_holds(scene->box, at)) {
            karst_material material = scene->voxels[box_index(scene->box, at)];
            if (material != KARST_AIR && material != KARST_WATER &&
                model_touches(body, position, at)) {
                return KARST_CONTACT_INSIDE;
            }
        } else if (box_holds(box_everywhere(), at) && model_touches(body, position, at)) {
            outcome = KARST_CONTACT_UNLOADED;
        }
    }
    return outcome;
}
