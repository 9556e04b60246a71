// Building a scene with ops, and asking only at the end whether they worked.
#ifndef KARST_SANDBOX_BUILDER_H
#define KARST_SANDBOX_BUILDER_H

#include "sandbox/command.h"
#include "sandbox/scene.h"

// After a failure it builds nothing more.
typedef struct builder {
    karst_world *world;
    karst_result result;
} builder;

static inline void apply(builder *site, karst_op op, karst_mode mode, const char *material) {
    op.mode = mode;
    op.load_first = true;
    if (site->result == KARST_OK) {
        site->result = karst_world_find_material(site->world, material, &op.material);
    }
    if (site->result == KARST_OK) {
        site->result = karst_world_apply(site->world, &op, NULL);
    }
}

static inline karst_op box_between(karst_int3 low, karst_int3 high) {
    return karst_carve_box(karst_voxel_corner(low.x, low.y, low.z),
                           karst_voxel_corner(high.x, high.y, high.z));
}

static inline void block(builder *site, karst_int3 low, karst_int3 high, const char *material) {
    apply(site, box_between(low, high), KARST_REPLACE, material);
}

// The default gravity is for 30 ticks a second.
static inline karst_sim_desc scene_sim_defaults(void) {
    karst_sim_desc desc = karst_sim_defaults();
    desc.gravity = desc.gravity * 30 * 30 / (TICK_RATE * TICK_RATE);
    return desc;
}

#endif
