// The voxels that a body overlaps, found a row of eight at a time.
#include "physics/body.h"

#include "base/error.h"

static karst_result check_length(const char *name, karst_fixed length, int voxels) {
    if (length <= 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "the body's %s must be positive", name);
    }
    if (length > voxel_start(voxels)) {
        return FAIL(KARST_ERROR_LIMIT, "the body's %s is past the limit of %d voxels", name,
                    voxels);
    }
    return KARST_OK;
}

karst_result karst_body_check(const karst_body *body) {
    switch (body->shape) {
    case KARST_BODY_CYLINDER:
        TRY(check_length("height", body->height, KARST_MAX_BODY_SIZE));
        return check_length("radius", body->radius, KARST_MAX_BODY_SIZE / 2);
    case KARST_BODY_SPHERE:
        return check_length("radius", body->radius, KARST_MAX_BODY_SIZE / 2);
    case KARST_BODY_BOX:
        TRY(check_length("half size along x", body->half_size.x, KARST_MAX_BODY_SIZE / 2));
        TRY(check_length("half size along y", body->half_size.y, KARST_MAX_BODY_SIZE / 2));
        return check_length("half size along z", body->half_size.z, KARST_MAX_BODY_SIZE / 2);
    }
    return FAIL(KARST_ERROR_ARGUMENT, "unknown body shape %d", (int)body->shape);
}

karst_bulk karst_bulk_of(const karst_body *body, karst_point a, karst_point b) {
    karst_point half = body->shape == KARST_BODY_BOX ? body->half_size : (karst_point){0, 0, 0};
    karst_fixed top = body->shape == KARST_BODY_CYLINDER ? body->height : half.y;
    return (karst_bulk){
        .low = {MIN(a.x, b.x) - half.x, MIN(a.y, b.y) - half.y, MIN(a.z, b.z) - half.z},
        .high = {MAX(a.x, b.x) + half.x, MAX(a.y, b.y) + top, MAX(a.z, b.z) + half.z},
        .radius = body->shape == KARST_BODY_BOX ? 0 : body->radius,
        .round_ends = body->shape == KARST_BODY_SPHERE,
    };
}

static karst_box bulk_voxels(const karst_bulk *bulk) {
    karst_fixed across = bulk->radius;
    karst_fixed up = bulk->round_ends ? bulk->radius : 0;
    return (karst_box){{voxel_at(bulk->low.x - across), voxel_at(bulk->low.y - up),
                        voxel_at(bulk->low.z - across)},
                       {voxel_past(bulk->high.x + across), voxel_past(bulk->high.y + up),
                        voxel_past(bulk->high.z + across)}};
}

static int64_t distance_squared(int32_t voxel, karst_fixed low, karst_fixed high) {
    karst_fixed distance = voxel_distance(voxel, low, high);
    return distance * distance;
}

static int64_t bulk_distance_squared(const karst_bulk *bulk, karst_int3 voxel) {
    return distance_squared(voxel.x, bulk->low.x, bulk->high.x) +
           distance_squared(voxel.y, bulk->low.y, bulk->high.y) +
           distance_squared(voxel.z, bulk->low.z, bulk->high.z);
}

typedef struct search {
    const karst_bulk *bulk;
    karst_box voxels;
    // A voxel of `voxels` counts if its squared distance from the bulk's box is below this.
    int64_t within;
    bool deepest, found;
    karst_int3 voxel;
} search;

// Tries the nearest voxel of a box that is not empty. Returns whether the search goes on.
static bool try_box(search *state, karst_box box) {
    karst_int3 voxel = karst_voxel_of(state->bulk->low);
    voxel = int3_min(int3_max(voxel, box.min), int3_add(box.max, int3_splat(-1)));
    int64_t distance = bulk_distance_squared(state->bulk, voxel);
    if (distance < state->within) {
        state->found = true;
        state->voxel = voxel;
        state->within = state->deepest ? distance : 0;
    }
    return state->within > 0;
}

// Of a row of voxels, only the nearest on either side of the bulk's low corner can be the nearest.
static bool try_row(search *state, karst_int3 start, uint32_t row) {
    int32_t middle = MIN(MAX(voxel_at(state->bulk->low.x) - start.x, 0), 8);
    uint32_t before = row & ((1U << middle) - 1);
    if (row != before) {
        karst_int3 offset = {(int32_t)lowest_bit(row ^ before), 0, 0};
        try_box(state, box_cube(int3_add(start, offset), 1));
    }
    if (before != 0) {
        karst_int3 offset = {(int32_t)highest_bit(before), 0, 0};
        try_box(state, box_cube(int3_add(start, offset), 1));
    }
    return state->within > 0;
}

static bool try_brick(void *context, karst_int3 place, const karst_mask *solid) {
    search *state = context;
    karst_int3 origin = int3_scale(place, KARST_BRICK_SIZE);
    karst_mask near = mask_of_box(box_from(state->voxels, origin));
    near = mask_and(&near, solid);
    for (int32_t z = 0; z < 8; z++) {
        for (uint64_t rest = near.words[z]; rest != 0;) {
            uint32_t shift = lowest_bit(rest) & ~7U;
            karst_int3 start = int3_add(origin, (karst_int3){0, (int32_t)shift / 8, z});
            if (!try_row(state, start, (uint32_t)(rest >> shift & 0xFF))) {
                return false;
            }
            rest &= ~((uint64_t)0xFF << shift);
        }
    }
    return true;
}

static void try_unloaded(search *state, karst_solids *solids) {
    karst_box chunks = box_coarsen(state->voxels, CHUNK_SHIFT);
    FOR_EACH_IN_BOX (at, chunks) {
        if (!solids_chunk(solids, at)) {
            try_box(state, box_intersection(state->voxels, chunk_key_cells(chunk_key(at, 0))));
        }
    }
}

karst_contact_outcome karst_bulk_overlap(karst_solids *solids, const karst_bulk *bulk, bool deepest,
                                         karst_int3 *voxel) {
    search state = {bulk, bulk_voxels(bulk), MAX(bulk->radius * bulk->radius, 1), deepest,
                    .found = false};
    solids->met_unloaded = false;
    solids_visit(solids, coarser(state.voxels), try_brick, &state);
    karst_contact_outcome outcome = state.found ? KARST_CONTACT_INSIDE : KARST_CONTACT_UNLOADED;
    if (!state.found && solids->met_unloaded) {
        try_unloaded(&state, solids);
    }
    *voxel = state.voxel;
    return state.found ? outcome : KARST_CONTACT_NONE;
}
