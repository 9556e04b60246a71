// The list of scenes.
#include "sandbox/scene.h"

#include "common/model_source.h"

const scene *const scenes[] = {
    &level_scene,   &cave_scene,     &terrain_scene,  &course_scene,      &flight_scene,
    &grotto_scene,  &split_scene,    &stereo_scene,   &gallery_scene,     &cutaway_scene,
    &village_scene, &gpu_mesh_scene, &sculpt_scene,   &sharp_scene,       &range_scene,
    &seams_scene,   &sealed_scene,   &gate_scene,     &percolation_scene, &landscape_scene,
    &roof_scene,    &shells_scene,   &overload_scene, &groves_scene,      &collapse_scene,
    &quarry_scene,  &erosion_scene,  &rooms_scene,    &dam_scene,         &mine_scene,
};

const size_t scene_count = LENGTH_OF(scenes);

const scene *find_scene(const char *name) {
    for (size_t i = 0; i < scene_count; i++) {
        if (same_word(name, scenes[i]->name)) {
            return scenes[i];
        }
    }
    return NULL;
}

const scene *scene_for_source(const char *name) {
    for (size_t i = 0; i < scene_count; i++) {
        if (same_word(name, scenes[i]->source) && !scenes[i]->build && !scenes[i]->raster.is_on) {
            return scenes[i];
        }
    }
    return is_vox_file(name) ? &model_scene : &visit_scene;
}
