// A guest's questions about the world.
#include "logic/host.h"

#include "base/wide.h"
#include "voxel/liquid.h"

#include <karst/liquid.h>

static karst_result check_voxel(karst_int3 voxel) {
    return box_holds(box_everywhere(), voxel)
               ? KARST_OK
               : FAIL(KARST_ERROR_LIMIT, "the voxel is past the coordinate limit");
}

static karst_result find_material(karst_host *host, const char *name, uint32_t size,
                                  karst_material *material) {
    char text[KARST_MATERIAL_NAME_MAX + 1] = "";
    TRY(host_charge(host, 8, PRICE_CALL));
    if (size >= sizeof text || (size != 0 && memchr(name, '\0', size))) {
        return FAIL(KARST_ERROR_NOT_FOUND, "no material can have that name");
    }
    put_bytes((uint8_t *)text, name, size);
    return karst_world_find_material(host->world, text, material);
}

karst_result karst_host_find_material(karst_host *host, const char *name, uint32_t size,
                                      karst_material *material) {
    karst_material found = KARST_AIR;
    karst_result result = find_material(host, name, size, &found);
    *material = result == KARST_OK ? found : KARST_AIR;
    return host_answer(host, result);
}

// Voxels ------------------------------------------------------------------------------------------

// Pays for a voxel's chunk, and puts it in its shortcut. Outside the world that is left empty.
static karst_result turn_to(karst_host *host, karst_int3 voxel) {
    karst_int3 place = int3_shift_down(voxel, CHUNK_SHIFT);
    karst_chunk_key key = chunk_key(place, 0);
    karst_shortcut *shortcut = host_shortcut(host, place);
    shortcut->chunk = NULL;
    karst_chunk **held = karst_map_find(&host->chunks, &key);
    if (!held) {
        TRY(check_voxel(voxel));
        TRY(karst_host_cover(host, box_cube(voxel, 1), 0));
        held = karst_map_find(&host->chunks, &key);
    }
    *shortcut = (karst_shortcut){held ? *held : NULL, place};
    return KARST_OK;
}

// Pays for a call, and gives a voxel's chunk, or NULL outside the world.
static inline karst_result visit(karst_host *host, karst_int3 voxel, const karst_chunk **chunk) {
    karst_int3 place = int3_shift_down(voxel, CHUNK_SHIFT);
    const karst_shortcut *shortcut = host_shortcut(host, place);
    karst_result result = host_charge(host, 1, PRICE_CALL);
    if (result == KARST_OK && !(shortcut->chunk && int3_equal(shortcut->place, place))) {
        result = turn_to(host, voxel);
    }
    *chunk = shortcut->chunk;
    return result;
}

NEVER_INLINE karst_result karst_host_get_anywhere(karst_host *host, const karst_int3 *voxel,
                                                  karst_material *material) {
    karst_int3 at = *voxel;
    const karst_chunk *chunk;
    karst_result result = visit(host, at, &chunk);
    *material = chunk ? chunk_get(chunk, at) : KARST_AIR;
    return host_answer(host, result);
}

karst_result karst_host_get(karst_host *host, const karst_int3 *voxel, karst_material *material) {
    return host_get(host, voxel, material);
}

karst_result karst_host_get_fill(karst_host *host, const karst_int3 *voxel, uint8_t *fill) {
    karst_int3 at = *voxel;
    const karst_chunk *chunk;
    karst_result result = visit(host, at, &chunk);
    *fill = 0;
    if (chunk && chunk_get(chunk, at) != KARST_AIR) {
        karst_brick brick = chunk_brick(chunk, place_index(int3_shift_down(at, BRICK_SHIFT)));
        *fill = (uint8_t)brick_level(brick, place_index(at));
    }
    return host_answer(host, result);
}

// karst_world_count() or karst_world_measure_liquids().
typedef karst_result (*adder)(karst_world *world, karst_box box, uint64_t *sums, size_t capacity);

static karst_result sum_over(karst_host *host, adder add, uint32_t brick_price, karst_box box,
                             uint32_t material, uint64_t *sum) {
    *sum = 0;
    TRY(host_charge(host, 8, PRICE_CALL));
    TRY(karst_world_check_region(host->world, box));
    if (material >= karst_world_material_count(host->world)) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no material %u", material);
    }
    TRY(host_charge(host, material, PRICE_BYTE));
    TRY(karst_host_cover(host, box, brick_price));
    TRY(ARRAY_RESERVE(host->heap, &host->counts, material + 1));
    TRY(add(host->world, box, host->counts.items, material + 1));
    *sum = host->counts.items[material];
    return KARST_OK;
}

karst_result karst_host_count(karst_host *host, const karst_box *box, uint32_t material,
                              uint64_t *count) {
    return host_answer(host,
                       sum_over(host, karst_world_count, PRICE_COUNT_BRICK, *box, material, count));
}

karst_result karst_host_measure(karst_host *host, const karst_box *box, uint32_t liquid,
                                uint64_t *volume) {
    return host_answer(host, sum_over(host, karst_world_measure_liquids, PRICE_MEASURE_BRICK, *box,
                                      liquid, volume));
}

static karst_result ask_support(karst_host *host, karst_int3 voxel, bool *is_supported) {
    TRY(host_charge(host, 8, PRICE_CALL));
    TRY(turn_to(host, voxel));
    uint64_t cells;
    TRY(karst_world_find_support(host->world, voxel, is_supported, &cells));
    return host_charge(host, cells, PRICE_SUPPORT_CELL);
}

karst_result karst_host_is_supported(karst_host *host, const karst_int3 *voxel,
                                     bool *is_supported) {
    bool answer = false;
    karst_result result = ask_support(host, *voxel, &answer);
    *is_supported = result == KARST_OK && answer;
    return host_answer(host, result);
}

// Rays --------------------------------------------------------------------------------------------

// Pays for a ray as far as it came: for its steps, and for the chunks of points along it.
static karst_result pay_for_ray(karst_host *host, const karst_ray *ray, karst_fixed distance) {
    const karst_fixed stride = KARST_VOXELS(KARST_CHUNK_SIZE) / 2;
    const int64_t x = ray->direction.x, y = ray->direction.y, z = ray->direction.z;
    TRY(host_charge(host, (uint64_t)(distance >> KARST_FIXED_BITS) + 1, PRICE_RAY_STEP));
    uint64_t squares = (uint64_t)(x * x) + (uint64_t)(y * y) + (uint64_t)(z * z);
    // In 1/256, like the distance, so that their quotient counts directions.
    int64_t length = (int64_t)karst_wide_root(wide_multiply(squares, 1 << 2 * KARST_FIXED_BITS));
    for (karst_fixed along = 0; along < distance + stride; along += stride) {
        int64_t scale = MIN(along, distance) * KARST_FIXED_ONE;
        karst_int3 voxel = {(int32_t)((ray->origin.x + x * scale / length) >> KARST_FIXED_BITS),
                            (int32_t)((ray->origin.y + y * scale / length) >> KARST_FIXED_BITS),
                            (int32_t)((ray->origin.z + z * scale / length) >> KARST_FIXED_BITS)};
        TRY(box_holds(box_everywhere(), voxel) ? turn_to(host, voxel) : KARST_OK);
    }
    return KARST_OK;
}

karst_result karst_host_follow_ray(karst_host *host, karst_caster cast, karst_ray ray,
                                   karst_hit *hit) {
    if (ray.reach > KARST_VOXELS(KARST_MAX_OP_SIZE)) {
        return FAIL(KARST_ERROR_LIMIT, "the ray's reach is past the limit of %d voxels",
                    KARST_MAX_OP_SIZE);
    }
    TRY(karst_world_cast_loading(host->world, &host->claims, cast, &ray, hit));
    return pay_for_ray(host, &ray, hit->outcome == KARST_RAY_HIT ? hit->distance : ray.reach);
}

static karst_result answer_ray(karst_host *host, karst_caster cast, const karst_ray *ray,
                               karst_hit *hit) {
    karst_hit found;
    karst_result result = host_charge(host, 8, PRICE_CALL);
    result = result == KARST_OK ? karst_host_follow_ray(host, cast, *ray, &found) : result;
    // Member by member, so that no padding carries the host's stack into a module.
    memset(hit, 0, sizeof *hit);
    if (result == KARST_OK) {
        hit->outcome = found.outcome;
        hit->voxel = found.voxel;
        hit->face = found.face;
        hit->material = found.material;
        hit->distance = found.distance;
    }
    return host_answer(host, result);
}

karst_result karst_host_cast(karst_host *host, const karst_ray *ray, karst_hit *hit) {
    return answer_ray(host, karst_world_cast, ray, hit);
}

karst_result karst_host_aim(karst_host *host, const karst_ray *ray, karst_hit *hit) {
    return answer_ray(host, karst_world_aim, ray, hit);
}
