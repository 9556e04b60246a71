// A guest that makes every call, at places of its own random choice. It sends all answers to player
// 1 and lets them steer its ops, so two hosts that differ in anything part ways at once.
#include "prober.h"

typedef struct state {
    uint64_t sum; // Of all the outcomes that it has had. It is saved.
    karst_material ore;
} state;

static int32_t below(karst_host *host, uint32_t limit) {
    return (int32_t)(karst_host_random(host) % limit);
}

static karst_int3 somewhere(karst_host *host, int32_t reach) {
    karst_int3 at;
    at.x = below(host, 2 * reach) - reach;
    at.y = below(host, 2 * reach) - reach;
    at.z = below(host, 2 * reach) - reach;
    return at;
}

static void start(karst_host *host, state *game, uint64_t seed) {
    (void)seed;
    karst_host_load(host, &game->sum, sizeof game->sum);
    karst_host_find_material(host, KARST_TEXT("Ore"), &game->ore);
}

static void ask(karst_host *host, const state *game, findings *found) {
    karst_int3 at = found->voxel = somewhere(host, PROBER_REACH);
    found->box = (karst_box){at, {at.x + 20, at.y + 9, at.z + 33}};
    found->ray.origin = karst_voxel_centre(at.x, at.y, at.z);
    found->ray.direction = somewhere(host, 9);
    found->ray.direction.y |= 1;
    found->ray.reach = KARST_VOXELS(PROBER_REACH);
    found->sum = game->sum;
    karst_host_get(host, &at, &found->material);
    karst_host_count(host, &found->box, found->material, &found->count);
    karst_host_cast(host, &found->ray, &found->hit);
    karst_host_get_fill(host, &at, &found->level);
    karst_host_measure(host, &found->box, found->material, &found->volume);
    karst_host_aim(host, &found->ray, &found->aimed);
    karst_host_is_supported(host, &at, &found->is_supported);
}

static void tick(karst_host *host, state *game, uint64_t now) {
    karst_guest_yield yields[8];
    for (karst_guest_input input; karst_host_next_input(host, &input, yields, sizeof yields);) {
        if (input.kind == KARST_GUEST_REQUEST) {
            karst_host_apply(host, &input.op);
        }
        for (size_t i = 0; input.tag != 0 && i < input.byte_count / sizeof *yields; i++) {
            game->sum += yields[i].removed * input.tag + yields[i].added;
        }
    }
    findings found;
    for (size_t i = 0; i < sizeof found; i++) {
        ((char *)&found)[i] = 0;
    }
    ask(host, game, &found);
    karst_host_send(host, 1, &found, sizeof found, now % 2 == 0);

    static const uint32_t shapes[] = {KARST_SHAPE_SPHERE, KARST_SHAPE_BOX, KARST_SHAPE_CAPSULE,
                                      KARST_SHAPE_TOOL};
    // Floats take part too: natively they must round as a module's do.
    float radius = (float)(found.count % 97 + game->sum % 89) / 0.7F * 3.1F;
    karst_guest_op op = {.tag = now + 1,
                         .shape = shapes[now % 4],
                         .material = game->ore,
                         .a = found.ray.origin,
                         .b = karst_voxel_corner(found.box.max.x, found.box.max.y, found.box.max.z),
                         .radius = (karst_fixed)radius + KARST_FIXED_ONE,
                         .ray = found.ray,
                         .depth = found.hit.distance % KARST_VOXELS(8),
                         .plane_point = found.ray.origin};
    op.mode = (uint32_t)below(host, KARST_FLATTEN + 1);
    karst_host_apply(host, &op);
    karst_host_save(host, &game->sum, sizeof game->sum);
}

KARST_GUEST(prober, state, start, tick);
