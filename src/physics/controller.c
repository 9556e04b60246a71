// Kinds of character: their defaults and their limits.
#include "physics/controller.h"

#include "base/error.h"
#include "base/options.h"
#include "base/point.h"

enum {
    MIN_RADIUS = KARST_FIXED_ONE / 16,
    MAX_ACCELERATION = 1 << 20, // In voxels a second squared.
};

// `voxel` is in micrometres.
static karst_fixed from_millimetres(int64_t millimetres, int64_t voxel) {
    return divide_nearest(millimetres * 1000 * KARST_FIXED_ONE, voxel);
}

void karst_controller_init(karst_controller_desc *desc, size_t size, float voxel_size) {
    // A size that makes no sense gives a description that is refused.
    bool sound = voxel_size >= 1e-5F && voxel_size <= 1e6F;
    int64_t voxel = sound ? in_micrometres(voxel_size) : INT64_MAX;
    const karst_controller_desc person = {
        .tick_rate = 60,
        .radius = from_millimetres(300, voxel),
        .height = from_millimetres(1800, voxel),
        .step_height = MAX(from_millimetres(500, voxel), voxel <= 1000000 ? KARST_FIXED_ONE : 0),
        .lift_height = from_millimetres(4000, voxel),
        .speed = from_millimetres(4500, voxel),
        .acceleration = from_millimetres(45000, voxel),
        .air_acceleration = from_millimetres(12000, voxel),
        .gravity = from_millimetres(20000, voxel),
        .jump_speed = from_millimetres(7100, voxel),
        .fall_speed = from_millimetres(55000, voxel),
        .swim_speed = from_millimetres(2000, voxel),
        .flow_rate = 30,
    };
    karst_options_write(desc, size, &person, sizeof person);
}

static karst_result check_desc(const karst_controller_desc *desc) {
    if (desc->tick_rate < MIN_TICK_RATE || desc->tick_rate > MAX_TICK_RATE) {
        return FAIL(KARST_ERROR_LIMIT, "the controller's tick_rate must be from %d to %d",
                    MIN_TICK_RATE, MAX_TICK_RATE);
    }
    if (desc->flow_rate > MAX_TICK_RATE) {
        return FAIL(KARST_ERROR_LIMIT, "the controller's flow_rate must be at most %d",
                    MAX_TICK_RATE);
    }
    const struct {
        const char *name;
        karst_fixed value, least;
        int32_t most_voxels;
    } fields[] = {
        {"radius", desc->radius, MIN_RADIUS, KARST_MAX_CHARACTER_RADIUS},
        {"height", desc->height, 1, KARST_MAX_BODY_SIZE},
        {"step_height", desc->step_height, 0, KARST_MAX_BODY_SIZE},
        {"lift_height", desc->lift_height, 0, 2 * KARST_MAX_BODY_SIZE},
        {"speed", desc->speed, 0, KARST_MAX_SPEED},
        {"acceleration", desc->acceleration, 0, MAX_ACCELERATION},
        {"air_acceleration", desc->air_acceleration, 0, MAX_ACCELERATION},
        {"gravity", desc->gravity, 0, MAX_ACCELERATION},
        {"jump_speed", desc->jump_speed, 0, KARST_MAX_SPEED},
        {"fall_speed", desc->fall_speed, 0, KARST_MAX_SPEED},
        {"swim_speed", desc->swim_speed, 0, KARST_MAX_SPEED},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        karst_fixed most = voxel_start(fields[i].most_voxels);
        if (fields[i].value < fields[i].least || fields[i].value > most) {
            return FAIL(fields[i].value < 0 ? KARST_ERROR_ARGUMENT : KARST_ERROR_LIMIT,
                        "the controller's %s is %lld, and must be from %lld to %lld (%d voxels)",
                        fields[i].name, (long long)fields[i].value, (long long)fields[i].least,
                        (long long)most, fields[i].most_voxels);
        }
    }
    if (desc->step_height >= desc->height) {
        return FAIL(KARST_ERROR_ARGUMENT, "the controller's step_height must be below its height");
    }
    return KARST_OK;
}

// An acceleration that is not zero stays so.
static karst_fixed in_one_tick(karst_fixed acceleration, uint32_t tick_rate) {
    return MAX(divide_nearest(acceleration, tick_rate), MIN(acceleration, 1));
}

karst_result karst_controller_make(karst_store *store, const karst_controller_desc *desc,
                                   karst_controller **controller) {
    karst_controller_desc whole = {.size = sizeof whole};
    TRY(karst_options_read(&whole, sizeof whole, desc, "karst_controller_desc"));
    TRY(check_desc(&whole));
    karst_controller *made = karst_allocate(store->heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    made->store = store;
    made->desc = whole;
    made->ground_steering = in_one_tick(whole.acceleration, whole.tick_rate);
    made->air_steering = in_one_tick(whole.air_acceleration, whole.tick_rate);
    made->gravity = in_one_tick(whole.gravity, whole.tick_rate);
    made->simd = karst_simd_detect();
    karst_disc_init(&made->disc, whole.radius);
    made->copies_nearby = made->simd >= SIMD_AVX2 && made->disc.span <= NEARBY_SPAN;
    *controller = made;
    return KARST_OK;
}

void karst_controller_destroy(karst_controller *controller) {
    if (controller) {
        karst_release(controller->store->heap, controller, sizeof *controller);
    }
}
