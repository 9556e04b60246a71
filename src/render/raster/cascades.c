// The sun's shadow maps. Cascades are squares around the first eye that move by whole texels, so
// their shadows neither crawl nor depend on where it looks.
//
// The world's maps are kept until the sun, the eye or a mesh within them has moved. The nearest is
// then drawn again at once, and the others take turns at one strip a frame. The game's own meshes
// have maps of their own, which are drawn in every frame.
#include "base/error.h"
#include "render/renderer.h"

#include <math.h>

// How far the eye may be from a map's centre, in its radii: before it is stale, and at all.
#define STALE_DRIFT 0.125
#define MOST_DRIFT 0.25
#define LEAST_SUN_COSINE 0.999F // Between the sun and that of a map that is kept.

// The last cascade leaves out what is this near the eye, which is most of the triangles. Whatever
// that shadows is in the cascade before, so long as the eye drifts by no more than half of this.
#define INNER_REACH 1280.0F

enum { LAST_CASCADE = KARST_MAX_SHADOW_CASCADES - 1, STRIPS = 6 };

_Static_assert(sizeof(sun_arguments) <= GPU_ARGUMENT_BYTES, "they fit");

typedef struct sun_axes {
    vec3 across, up, sun;
} sun_axes;

// As in raster_sun.comp.
static sun_axes axes_of(vec3 sun) {
    float level = hypotf(sun.x, sun.z);
    vec3 across = level > 1e-3F ? (vec3){sun.z / level, 0, -sun.x / level} : (vec3){1, 0, 0};
    vec3 up = {sun.y * across.z, sun.z * across.x - sun.x * across.z, -sun.y * across.x};
    return (sun_axes){across, up, sun};
}

static double along(vec3 axis, karst_point point) {
    return (axis.x * (double)point.x + axis.y * (double)point.y + axis.z * (double)point.z) /
           KARST_FIXED_ONE;
}

// From a point to a map's centre.
static sun_point offset_of(const shadow_map *map, karst_point point) {
    sun_axes axes = axes_of(map->sun);
    return (sun_point){map->centre.x - along(axes.across, point),
                       map->centre.y + along(axes.up, point),
                       map->centre.z - along(axes.sun, point)};
}

static float radius_of(uint32_t cascade) {
    return NEAREST_CASCADE * powf(CASCADE_GROWTH, (float)cascade);
}

sun_arguments karst_cascades_describe(const shadow_cascades *cascades, uint32_t size,
                                      karst_point eye) {
    sun_arguments arguments = {
        .maps = cascades->room.address, .size = size, .count = cascades->count};
    for (uint32_t i = 0; i < cascades->count; i++) {
        const shadow_map *map = &cascades->maps[i];
        sun_point centre = offset_of(map, eye);
        arguments.cascades[i] =
            (cascade_place){(float)centre.x, (float)centre.y, (float)centre.z, map->sun.x,
                            map->sun.y,      map->sun.z,      map->place};
    }
    return arguments;
}

// Drawing -----------------------------------------------------------------------------------------

karst_result karst_draw_casters(karst_renderer *renderer, cull_arguments culling, gpu_pass pass,
                                gpu_sides sides, uint32_t casters) {
    culling.stage = sides == SIDES_BOTH ? CULL_TWO_SIDED : CULL_CASTERS;
    TRY(casters & CASTERS_GROUND ? karst_lists_cull(renderer, culling) : KARST_OK);
    TRY(karst_gpu_begin_pass(renderer->gpu, &pass));
    if (casters & CASTERS_GROUND) {
        karst_lists_draw(renderer, &culling.lens, LIST_STEADY, (gpu_style){.sides = sides});
    }
    if (casters & CASTERS_GUESTS) {
        karst_raster_draw_guests(renderer, &culling.lens, sides, false);
    }
    return karst_gpu_end_pass(renderer->gpu);
}

// Centres a map on the eye, under the frame's sun.
static void begin_map(const karst_renderer *renderer, uint32_t cascade, shadow_map *map) {
    *map = (shadow_map){.sun = renderer->views[0].frame.sun, .place = map->place};
    sun_point origin = offset_of(map, renderer->views[0].lens.eye);
    double texel = 2.0 * radius_of(cascade) / renderer->raster.shadows.size;
    map->centre =
        (sun_point){round(-origin.x / texel) * texel, round(-origin.y / texel) * texel, -origin.z};
}

static karst_result draw_rows(karst_renderer *renderer, uint32_t casters, uint32_t cascade,
                              const shadow_map *map, uint32_t first, uint32_t rows) {
    raster_shadows *shadows = &renderer->raster.shadows;
    sun_axes axes = axes_of(map->sun);
    sun_point centre = offset_of(map, renderer->views[0].lens.eye);
    float radius = radius_of(cascade), half_row = radius / (float)shadows->size;
    float half_height = half_row * (float)rows;
    float middle = (float)centre.y - radius + half_row * (float)(2 * first + rows);
    cull_arguments culling = {
        .lens = {{vector_scale(axes.across, 1 / radius), (float)-centre.x / radius},
                 {vector_scale(axes.up, -1 / half_height), -middle / half_height},
                 {vector_scale(axes.sun, 0.5F / SUN_REACH),
                  0.5F - (float)centre.z / (2 * SUN_REACH)},
                 {.offset = 1}},
        .source = vector_scale(axes.sun, -1),
        .inner_reach = cascade == LAST_CASCADE ? INNER_REACH : 0,
    };
    // The faces that look away from the sun are few, and cast the same shadows. But where a cave's
    // roof is rough, light leaks past them by a texel, which only the rock's far side stops.
    TRY(karst_draw_casters(renderer, culling, (gpu_pass){.width = shadows->size, .height = rows},
                           cascade < NEAR_CASCADES ? SIDES_BOTH : SIDES_BACK, casters));
    const gpu_room *room =
        casters == CASTERS_GROUND ? &shadows->ground.room : &shadows->guests.room;
    uint64_t row = (uint64_t)map->place * shadows->size + first;
    karst_gpu_copy_depth(renderer->gpu, room->buffer, row * shadows->size * sizeof(float));
    return KARST_OK;
}

static karst_result draw_whole(karst_renderer *renderer, uint32_t casters, uint32_t cascade,
                               shadow_map *map) {
    begin_map(renderer, cascade, map);
    return draw_rows(renderer, casters, cascade, map, 0, renderer->raster.shadows.size);
}

static karst_result provide_maps(karst_renderer *renderer, shadow_cascades *cascades,
                                 uint32_t count) {
    uint64_t size = renderer->raster.shadows.size;
    for (uint32_t i = 0; i < KARST_MAX_SHADOW_CASCADES; i++) {
        cascades->maps[i].place = i;
    }
    return karst_gpu_provide(renderer->gpu, &cascades->room, count * size * size * sizeof(float),
                             "the shadow maps");
}

// Keeping the world's maps ------------------------------------------------------------------------

static bool has_drifted(const karst_renderer *renderer, uint32_t cascade, double radii) {
    const shadow_map *map = &renderer->raster.shadows.ground.maps[cascade];
    sun_point offset = offset_of(map, renderer->views[0].lens.eye);
    double radius = cascade == LAST_CASCADE ? INNER_REACH / 2 / MOST_DRIFT : radius_of(cascade);
    return fmax(fabs(offset.x), fmax(fabs(offset.y), fabs(offset.z))) > radii * radius;
}

// By the ball around the box.
static bool may_show(const shadow_map *map, float radius, karst_box box) {
    karst_point low = karst_voxel_corner(box.min.x, box.min.y, box.min.z);
    karst_point high = karst_voxel_corner(box.max.x, box.max.y, box.max.z);
    vec3 diagonal = vector_between(low, high);
    sun_point offset = offset_of(
        map, (karst_point){(low.x + high.x) / 2, (low.y + high.y) / 2, (low.z + high.z) / 2});
    return fmax(fabs(offset.x), fabs(offset.y)) < radius + vector_length(diagonal) / 2;
}

static void note_changes(const karst_renderer *renderer, uint32_t cascade, shadow_map *map) {
    const raster_ground *ground = &renderer->raster.ground;
    vec3 sun = renderer->views[0].frame.sun;
    map->is_stale |= sun.x != map->sun.x || sun.y != map->sun.y || sun.z != map->sun.z;
    for (size_t i = 0; i < ground->change_count && !map->is_stale; i++) {
        map->is_stale = may_show(map, radius_of(cascade), ground->changes[i]);
    }
}

// The second cascade has every other turn.
static void choose_draft(karst_renderer *renderer, uint32_t count) {
    static const uint32_t turns[] = {1, 2, 1, LAST_CASCADE};
    raster_shadows *shadows = &renderer->raster.shadows;
    for (size_t i = 0; i < COUNT_OF(turns) && shadows->drafted_cascade == 0; i++) {
        uint32_t cascade = turns[shadows->turn++ % COUNT_OF(turns)];
        if (cascade < count && shadows->ground.maps[cascade].is_stale) {
            shadows->drafted_cascade = cascade;
            shadows->drafted_rows = 0;
            begin_map(renderer, cascade, &shadows->draft);
        }
    }
}

static karst_result draw_strip(karst_renderer *renderer) {
    raster_shadows *shadows = &renderer->raster.shadows;
    uint32_t cascade = shadows->drafted_cascade, first = shadows->drafted_rows;
    uint32_t strips = cascade < NEAR_CASCADES ? STRIPS / 2 : STRIPS;
    uint32_t rows = MIN(groups(shadows->size, strips), shadows->size - first);
    TRY(draw_rows(renderer, CASTERS_GROUND, cascade, &shadows->draft, first, rows));
    shadows->drafted_rows += rows;
    if (shadows->drafted_rows == shadows->size) {
        shadow_map spare = shadows->ground.maps[cascade];
        shadows->ground.maps[cascade] = shadows->draft;
        shadows->draft = spare;
        shadows->drafted_cascade = 0;
    }
    return KARST_OK;
}

// Whether a map that is kept cannot wait for its turn.
static bool is_urgent(const karst_renderer *renderer, uint32_t cascade) {
    const shadow_map *map = &renderer->raster.shadows.ground.maps[cascade];
    return map->is_stale && (cascade == 0 || renderer->desc.wait_until_current ||
                             has_drifted(renderer, cascade, MOST_DRIFT) ||
                             vector_dot(map->sun, renderer->views[0].frame.sun) < LEAST_SUN_COSINE);
}

static karst_result update_ground(karst_renderer *renderer, uint32_t count, bool are_kept) {
    raster_shadows *shadows = &renderer->raster.shadows;
    if (!are_kept) {
        TRY(provide_maps(renderer, &shadows->ground, count + (count > 1)));
        shadows->draft.place = count;
        shadows->drafted_cascade = 0;
    }
    if (shadows->drafted_cascade != 0) {
        note_changes(renderer, shadows->drafted_cascade, &shadows->draft);
    }
    for (uint32_t i = 0; i < count; i++) {
        shadow_map *map = &shadows->ground.maps[i];
        if (are_kept) {
            map->is_stale |= has_drifted(renderer, i, STALE_DRIFT);
            note_changes(renderer, i, map);
        }
        if (!are_kept || is_urgent(renderer, i)) {
            TRY(draw_whole(renderer, CASTERS_GROUND, i, map));
            shadows->drafted_cascade = shadows->drafted_cascade == i ? 0 : shadows->drafted_cascade;
        }
    }
    choose_draft(renderer, count);
    TRY(shadows->drafted_cascade != 0 ? draw_strip(renderer) : KARST_OK);
    shadows->ground.count = count;
    return KARST_OK;
}

static karst_result update_guests(karst_renderer *renderer, uint32_t count) {
    shadow_cascades *guests = &renderer->raster.shadows.guests;
    TRY(provide_maps(renderer, guests, count));
    for (uint32_t i = 0; i < count; i++) {
        TRY(draw_whole(renderer, CASTERS_GUESTS, i, &guests->maps[i]));
    }
    guests->count = count;
    return KARST_OK;
}

karst_result karst_shadows_record_shared(karst_renderer *renderer) {
    raster_shadows *shadows = &renderer->raster.shadows;
    uint32_t count = renderer->desc.daylight > 0 ? renderer->desc.shadow_cascades : 0;
    bool are_kept = renderer->views[0].frame.number > 0 && count == shadows->ground.count &&
                    renderer->desc.shadow_size == shadows->size;
    shadows->ground.count = shadows->guests.count = 0;
    shadows->size = renderer->desc.shadow_size;
    TRY(count > 0 && !has_mirror(renderer) ? update_ground(renderer, count, are_kept) : KARST_OK);
    renderer->raster.ground.change_count = 0;
    if (count > 0 && karst_raster_has_guests(renderer)) {
        TRY(update_guests(renderer, MIN(count, NEAR_CASCADES)));
    }
    if (shadows->ground.count + shadows->guests.count > 0) {
        karst_gpu_mark(renderer->gpu, PASS_SHADOW_MAPS);
    }
    return KARST_OK;
}
