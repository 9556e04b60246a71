// Checking the lighting's options, and bringing the game's lights to the GPU.
#include "base/error.h"
#include "base/options.h"
#include "base/vector.h"
#include "render/options.h"
#include "render/renderer.h"
#include "voxel/cast.h"
#include "world/world.h"

#include <math.h>
#include <string.h>

#define MAX_BRIGHTNESS 1e6F
#define MAX_RADIUS 256
#define MAX_FOG 1000

void karst_light_init(karst_light *light, size_t size) {
    karst_light defaults = {.colour = {1, 1, 1},
                            .intensity = 1,
                            .direction = {0, -1, 0},
                            .inner_angle = 180,
                            .outer_angle = 180};
    karst_options_write(light, size, &defaults, sizeof defaults);
}

static karst_result read_light(const karst_frame_desc *desc, uint32_t index, karst_light *light) {
    karst_light_init(light, sizeof *light);
    const void *theirs = karst_options_at(desc->lights, index);
    return karst_options_read(light, sizeof *light, theirs, "karst_light");
}

static double length_of(const float v[3]) {
    return sqrt((double)v[0] * v[0] + (double)v[1] * v[1] + (double)v[2] * v[2]);
}

static bool is_direction(const float v[3]) {
    return length_of(v) > 0 && isfinite(length_of(v));
}

static vec3 unit(const float v[3]) {
    double length = length_of(v);
    return (vec3){(float)(v[0] / length), (float)(v[1] / length), (float)(v[2] / length)};
}

vec3 karst_sun_direction(const karst_frame_desc *desc) {
    return unit(desc->sun);
}

static karst_result check_light(const karst_light *light, uint32_t index) {
    const struct {
        const char *name;
        float value, most;
    } numbers[] = {
        {"red", light->colour[0], MAX_BRIGHTNESS},  {"green", light->colour[1], MAX_BRIGHTNESS},
        {"blue", light->colour[2], MAX_BRIGHTNESS}, {"intensity", light->intensity, MAX_BRIGHTNESS},
        {"radius", light->radius, MAX_RADIUS},      {"outer angle", light->outer_angle, 180},
        {"inner angle", light->inner_angle, 180},
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (!(numbers[i].value >= 0 && numbers[i].value <= numbers[i].most)) {
            return FAIL(KARST_ERROR_ARGUMENT, "the %s of light %u is %g; it must be from 0 to %.0f",
                        numbers[i].name, index, numbers[i].value, numbers[i].most);
        }
    }
    if (light->outer_angle < 180 && !is_direction(light->direction)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the direction of light %u must be finite and not 0",
                    index);
    }
    return karst_point_check(light->position, "a light's position");
}

static karst_result check_quality(const karst_frame_desc *desc) {
    if (!karst_lighting_name(desc->lighting)) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no lighting %d", (int)desc->lighting);
    }
    if (desc->light_scale != 1 && desc->light_scale != 2 && desc->light_scale != 4) {
        return FAIL(KARST_ERROR_ARGUMENT, "the light scale is %u; it must be 1, 2 or 4",
                    desc->light_scale);
    }
    TRY(karst_check_range(desc->bounces, 1, KARST_MAX_BOUNCES, "number of bounces"));
    TRY(karst_check_range(desc->filter_passes, 0, KARST_MAX_FILTER_PASSES,
                          "number of filter passes"));
    return karst_check_range(desc->probe_reach, KARST_MIN_PROBE_REACH, KARST_MAX_PROBE_REACH,
                             "probes' reach");
}

karst_result karst_lights_check(const karst_frame_desc *desc) {
    TRY(karst_check_range(desc->headlamp, 0, MAX_BRIGHTNESS, "headlamp"));
    TRY(karst_check_range(desc->daylight, 0, MAX_BRIGHTNESS, "daylight"));
    TRY(karst_check_range(desc->fog, 0, MAX_FOG, "fog"));
    TRY(check_quality(desc));
    if (!is_direction(desc->sun)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the way to the sun must be finite and not 0");
    }
    if (desc->light_count > KARST_MAX_LIGHTS) {
        return FAIL(KARST_ERROR_LIMIT, "the frame has %u lights; the limit is %d",
                    desc->light_count, KARST_MAX_LIGHTS);
    }
    if (desc->light_count > 0 && !desc->lights) {
        return FAIL(KARST_ERROR_ARGUMENT, "the frame has %u lights, but `lights` is NULL",
                    desc->light_count);
    }
    for (uint32_t i = 0; i < desc->light_count; i++) {
        karst_light light;
        TRY(read_light(desc, i, &light));
        TRY(check_light(&light, i));
    }
    return KARST_OK;
}

static placed_light place(const karst_light *light, karst_int3 corner, float voxel_metres) {
    float power = light->intensity / (voxel_metres * voxel_metres);
    placed_light placed = {
        .position =
            vector_between(karst_voxel_corner(corner.x, corner.y, corner.z), light->position),
        .radius = light->radius,
        .power = {light->colour[0] * power, light->colour[1] * power, light->colour[2] * power},
        .cone_offset = 1,
    };
    if (light->outer_angle < 180) {
        float outer = cosf(light->outer_angle * (float)RADIANS_PER_DEGREE);
        placed.axis = unit(light->direction);
        placed.cone_slope =
            1 / fmaxf(cosf(light->inner_angle * (float)RADIANS_PER_DEGREE) - outer, 1e-4F);
        placed.cone_offset = -outer * placed.cone_slope;
    }
    return placed;
}

static bool is_same_light(const karst_light *a, const karst_light *b) {
    bool same = a->position.x == b->position.x && a->position.y == b->position.y &&
                a->position.z == b->position.z && a->intensity == b->intensity &&
                a->radius == b->radius && a->inner_angle == b->inner_angle &&
                a->outer_angle == b->outer_angle;
    for (int i = 0; i < 3; i++) {
        same = same && a->colour[i] == b->colour[i] &&
               (a->direction[i] == b->direction[i] || a->outer_angle == 180);
    }
    return same;
}

static void stir_around(karst_stir *stir, const karst_light *light) {
    karst_stir_add(stir, box_cube(karst_voxel_of(light->position), 1));
}

// Replaces the last frame's lights with this one's.
static karst_result keep(karst_renderer *renderer) {
    const karst_frame_desc *desc = &renderer->desc;
    karst_lights *lights = &renderer->lighting.lights;
    TRY(desc->light_count > 0 ? ARRAY_RESERVE(&renderer->heap, &lights->last, desc->light_count)
                              : KARST_OK);
    for (uint32_t i = 0; i < MAX(desc->light_count, lights->last.count); i++) {
        karst_light *kept = &lights->last.items[i];
        karst_light light = {0};
        bool was = i < lights->last.count, is = i < desc->light_count;
        TRY(is ? read_light(desc, i, &light) : KARST_OK);
        if (!was || !is || !is_same_light(kept, &light)) {
            stir_around(&renderer->lighting.stir, was ? kept : &light);
            stir_around(&renderer->lighting.stir, is ? &light : kept);
            *kept = light;
        }
    }
    lights->last.count = desc->light_count;
    return KARST_OK;
}

karst_result karst_lights_upload(karst_renderer *renderer) {
    karst_lights *lights = &renderer->lighting.lights;
    TRY(keep(renderer));
    if (lights->last.count == 0) {
        return KARST_OK;
    }
    void *staged = NULL;
    TRY(karst_gpu_provide(renderer->gpu, &lights->room, KARST_MAX_LIGHTS * sizeof(placed_light),
                          "the lights"));
    TRY(karst_gpu_upload(renderer->gpu, lights->room.buffer, 0,
                         lights->last.count * sizeof(placed_light), &staged));
    karst_int3 corner = emitters_corner(&renderer->lighting.emitters);
    for (uint32_t i = 0; i < lights->last.count; i++) {
        placed_light placed = place(&lights->last.items[i], corner, renderer->world->voxel_size);
        memcpy((placed_light *)staged + i, &placed, sizeof placed);
    }
    return KARST_OK;
}
