// The public questions that the simulation answers: support, erosion and stress.
#include "world/sim.h"

typedef struct question {
    karst_box where;
    void *answer;
    uint64_t cells; // That were looked at.
} question;

static karst_result ask_support(karst_world *world, void *context) {
    question *asked = context;
    karst_sim *sim = &world->simulation->sim;
    TRY(karst_sim_is_supported(sim, asked->where.min, asked->answer));
    if (box_holds(world->store.bounds, asked->where.min)) {
        asked->cells = sim->survey.work + sim->survey.pieces.count + 8 * sim->survey.by_place.count;
    }
    return KARST_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through the question.
karst_result karst_world_is_supported(karst_world *world, karst_int3 voxel, bool *is_supported) {
    REQUIRE(world);
    REQUIRE(is_supported);
    return karst_run_errand(world, ask_support, &(question){{voxel, voxel}, is_supported, 0}, 0);
}

// NOLINTNEXTLINE(readability-non-const-parameter): likewise.
karst_result karst_world_find_support(karst_world *world, karst_int3 voxel, bool *is_supported,
                                      uint64_t *cells) {
    question asked = {{voxel, voxel}, is_supported, 0};
    karst_result result = karst_run_errand(world, ask_support, &asked, LOADING_WAITS);
    *cells = asked.cells;
    return result;
}

static karst_result ask_erosion(karst_world *world, void *erosion) {
    *(karst_erosion *)erosion = world->simulation->sim.state.erosion;
    return KARST_OK;
}

karst_result karst_world_get_erosion(karst_world *world, karst_erosion *erosion) {
    REQUIRE(world);
    REQUIRE(erosion);
    return karst_run_errand(world, ask_erosion, erosion, 0);
}

static karst_result ask_stress(karst_world *world, void *context) {
    const question *asked = context;
    return karst_sim_read_stress(&world->simulation->sim, asked->where, asked->answer);
}

// NOLINTNEXTLINE(readability-non-const-parameter): likewise.
karst_result karst_world_read_stress(karst_world *world, karst_box bricks, uint16_t *stress) {
    REQUIRE(world);
    REQUIRE(stress);
    if (!box_covers(box_coarsen(box_everywhere(), BRICK_SHIFT), bricks) ||
        box_volume(bricks) > KARST_MAX_STRESS_BRICKS) {
        return FAIL(KARST_ERROR_LIMIT,
                    "the bricks " BOX_FORMAT " are more than %d, or past the coordinate limits",
                    BOX_ARGUMENTS(bricks), KARST_MAX_STRESS_BRICKS);
    }
    return karst_run_errand(world, ask_stress, &(question){bricks, stress, 0}, 0);
}
