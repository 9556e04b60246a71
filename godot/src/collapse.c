// The simulation's ticks, and breaking pieces off.
#include "land.h"

#include <math.h>

enum { MAX_PIECES = 64 };
enum { SUPPORT_REACH = 256 }; // How far a question of support loads, in voxels.

static const double earth_gravity = 9.81, fastest_shard = 25; // In m/s² and m/s.

karst_result kg_simulation_start(kg_land *land) {
    kg_settings *settings = &land->recipe.settings;
    settings->is_simulated &= !gd_engine_is_editor_hint();
    if (!settings->is_simulated) {
        return KARST_OK;
    }
    karst_sim_desc desc = karst_sim_defaults();
    KG_TRY(karst_world_get_simulation(land->world, &desc));
    if (!karst_world_is_simulated(land->world)) {
        double gain =
            earth_gravity / karst_world_voxel_size(land->world) / (KG_TICK_RATE * KG_TICK_RATE);
        desc.gravity = (uint32_t)MAX(1, MIN(KARST_VOXELS(gain), KARST_FIXED_ONE));
    }
    desc.detaches = settings->makes_debris;
    return karst_world_simulate(land->world, &desc);
}

static karst_result make_piece(kg_land *land, const karst_prefab *prefab, karst_debris **piece) {
    karst_debris_desc desc = karst_debris_defaults();
    return karst_debris_create(land->world, prefab, &desc, piece);
}

static karst_result launch(kg_land *land, const karst_prefab *prefab, karst_int3 offset) {
    karst_debris *piece;
    kg_debris *made;
    KG_TRY(make_piece(land, prefab, &piece));
    return kg_debris_launch(land, piece, offset, &made);
}

static void tell_of_fall(kg_land *land, const karst_fall_event *fall) {
    karst_fall_phase phase = fall->phase;
    if (phase == KARST_FALL_LOOSENED || phase == KARST_FALL_BROKEN ||
        phase == KARST_FALL_DETACHED || phase == KARST_FALL_LANDED) {
        KG_SIGNAL(land->node, phase == KARST_FALL_LANDED ? "landed" : "collapsed",
                  GD_AABB(kg_from_box(&land->stage.space, fall->bounds)), GD_INT(fall->voxels),
                  GD_FLOAT(fall->mass));
    }
    if (fall->prefab) {
        kg_land_note(land, launch(land, fall->prefab, fall->bounds.min));
        karst_prefab_release(fall->prefab);
    }
}

void kg_simulation_step(kg_land *land, double seconds) {
    if (!land->recipe.settings.is_simulated) {
        return;
    }
    land->tick_debt += seconds * KG_TICK_RATE;
    uint32_t due = (uint32_t)(land->tick_debt + 1e-6);
    land->tick_debt -= due;
    if (due > 0 && !karst_world_is_at_rest(land->world)) {
        kg_land_note(land, karst_world_tick(land->world, due, true, NULL));
        kg_ground_touch(&land->ground, (karst_box){0});
    }
    for (karst_fall_event fall; karst_world_poll_falls(land->world, &fall, 1, sizeof fall);) {
        tell_of_fall(land, &fall);
    }
}

bool kg_world_is_supported(kg_world *self, gd_vector3 position) {
    kg_land *land = kg_land_of(self);
    if (!land) {
        return false;
    }
    karst_int3 voxel = kg_to_voxel(&land->stage.space, position);
    bool is_supported = false;
    karst_result result = KARST_ERROR_NOT_LOADED;
    for (int32_t margin = 0; result == KARST_ERROR_NOT_LOADED && margin <= SUPPORT_REACH;
         margin += KARST_CHUNK_SIZE) {
        result = kg_holds_add(&land->holds, kg_box_around(voxel, margin));
        result = result == KARST_OK ? karst_world_is_supported(land->world, voxel, &is_supported)
                                    : result;
    }
    return KG_CHECK(result) && is_supported;
}

static gd_vector3 throw_of(const kg_land *land, const karst_debris_body *body) {
    double width = cbrt((double)body->voxel_count) * karst_world_voxel_size(land->world);
    gd_vector3 push =
        kg_from_direction(&land->stage.space, karst_report_impulse(land->report, body->centre));
    double gain = fmin(width * width / body->mass, fastest_shard / (kg_length(push) + 1));
    return kg_along((gd_vector3){0}, push, gain);
}

// All are made before the first is launched, so that the workers find their hulls side by side.
static karst_result launch_all(kg_land *land, karst_prefab **prefabs, size_t count,
                               gd_array *launched) {
    karst_debris *pieces[MAX_PIECES] = {0};
    karst_result result = KARST_OK;
    for (size_t i = 0; i < count; i++) {
        result = result == KARST_OK ? make_piece(land, prefabs[i], &pieces[i]) : result;
        karst_prefab_release(prefabs[i]);
    }
    for (size_t i = 0; i < count && pieces[i]; i++) {
        gd_vector3 velocity = throw_of(land, karst_debris_get_body(pieces[i]));
        kg_debris *made;
        karst_result own = kg_debris_launch(land, pieces[i], (karst_int3){0}, &made);
        if (own == KARST_OK) {
            gd_rigid_body3d_set_linear_velocity(made->base.object, velocity);
            gd_array_append(launched, gd_from_object(made->base.object));
        }
        result = result == KARST_OK ? own : result;
    }
    return result;
}

static karst_result cut(kg_land *land, const karst_op *op, int64_t pieces, gd_array *launched) {
    if (pieces < 1 || pieces > MAX_PIECES) {
        return kg_fail(KARST_ERROR_LIMIT, "break_off() makes from 1 to %d pieces, not %lld",
                       MAX_PIECES, (long long)pieces);
    }
    karst_prefab *removed, *prefabs[MAX_PIECES];
    KG_TRY(karst_world_cut(land->world, op, land->report, &removed));
    size_t count = 0;
    karst_result result = (op->shape == KARST_SHAPE_BLAST
                               ? karst_prefab_shatter
                               : karst_prefab_split)(removed, prefabs, (size_t)pieces, &count);
    karst_prefab_release(removed);
    (void)KG_CHECK(result == KARST_OK ? launch_all(land, prefabs, count, launched) : result);
    return KARST_OK; // The voxels have gone, whatever became of them.
}

gd_array kg_world_break_off(kg_world *self, kg_edit *edit, int64_t pieces) {
    kg_land *land = kg_own_land_of(self);
    gd_array launched;
    gd_construct(GD_TYPE(ARRAY), &launched);
    gd_array_set_class(&launched, "KarstDebris");
    if (land) {
        karst_op op;
        karst_result result = kg_op_of(land, edit, &op);
        result = result == KARST_OK ? cut(land, &op, pieces, &launched) : result;
        karst_field_release((karst_field *)op.field);
        gd_release(kg_conclude(land, result)->base.object);
    }
    return launched;
}
