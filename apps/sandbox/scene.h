// Scenes. Each is one file in scenes/, and a line here, in scene.c and in CMakeLists.txt.
#ifndef KARST_SANDBOX_SCENE_H
#define KARST_SANDBOX_SCENE_H

#include "sandbox/knobs.h"

#include <karst/karst.h>

enum { MAX_SCENE_LIGHTS = 8 };

typedef struct scene {
    const char *name;
    const char *summary; // At most 60 characters.
    const char *source;
    bool is_smooth;
    // Optional. Adds to a new world, with ops that the player cannot undo.
    status (*build)(karst_world *world);
    // Optional. Changes default lights into those of a moment, and gives their number.
    uint32_t (*place_lights)(karst_light *lights, double seconds);
    const struct exhibit_kind *exhibit; // Optional.

    karst_int3 eye; // Where the player starts, in voxels.
    float yaw, pitch;
    bool flies;
    bool shoots;   // Digging sends pieces flying,
    bool explodes; // and does so with a charge.

    bool has_daylight; // Otherwise the player starts with the headlamp on.
    uint32_t horizon;  // The most chunks that can be seen, or 0 for as many as the quality allows.
    bool shows_cubes;  // As an artist made them, unless a look is chosen.
    layout layout;     // Optional.
    raster_wish raster;

    karst_box stress; // Optional. The bricks whose stress is shown.

    const karst_int3 *knocks; // Optional. Voxels at which something knocks, over and over.
    size_t knock_count;

    const char *const *autopilot; // The lines of an input script, ending in NULL.
} scene;

extern const scene level_scene, cave_scene, terrain_scene, course_scene, flight_scene;
extern const scene quarry_scene, erosion_scene;
extern const scene collapse_scene, dam_scene, mine_scene;
extern const scene cutaway_scene, gallery_scene, grotto_scene, split_scene, stereo_scene;
extern const scene rooms_scene;
extern const scene village_scene;
extern const scene range_scene, seams_scene, sealed_scene, gate_scene, percolation_scene;
extern const scene gpu_mesh_scene, sculpt_scene, sharp_scene;
extern const scene landscape_scene, overload_scene, roof_scene, shells_scene, groves_scene;

// For a SOURCE that no scene is about, and for a .vox file. They are not in the list.
extern const scene visit_scene, model_scene;

// The first is the default.
extern const scene *const scenes[];
extern const size_t scene_count;

// By its name in any letter case, or NULL.
const scene *find_scene(const char *name);

// The first scene that shows a source as it is, or else one of those two.
const scene *scene_for_source(const char *name);

#endif
