// The contents of a MagicaVoxel file, checked, as views into its bytes. All is in the file's own
// axes, where z is up.
#ifndef KARST_FORMAT_VOX_SCENE_H
#define KARST_FORMAT_VOX_SCENE_H

#include "base/bytes.h"
#include "base/map.h"
#include "edit/orientation.h"
#include "format/vox/palette.h"

enum { VOX_MAX_SIDE = 256, VOX_VOXEL_BYTES = 4 };

typedef struct vox_model {
    karst_int3 size;
    const uint8_t *voxels; // Each x, y, z and a palette index. They lie within the size.
    uint32_t count;
} vox_model;

typedef enum vox_node_kind { VOX_TRANSFORM, VOX_GROUP, VOX_SHAPE } vox_node_kind;

typedef struct vox_node {
    vox_node_kind kind;
    bool is_hidden;
    int32_t layer;
    karst_orientation turn;
    karst_int3 shift;
    const uint8_t *children; // Their ids, 4 bytes each. A transform has one.
    uint32_t child_count;
    int32_t model; // A shape's.

    // What lies under the node, itself included, over all paths. Counts stop growing at 2^60.
    enum { VOX_UNSEEN, VOX_BEING_COUNTED, VOX_COUNTED } state;
    uint32_t depth;
    uint64_t visits, instances;
} vox_node;

// Transforms and shapes are as they stand in one frame.
typedef struct vox_scene {
    karst_heap *heap;
    uint32_t frame;
    uint32_t version, frame_count;
    ARRAY(vox_model) models;
    karst_map nodes, hidden_layers; // By id.
    bool is_pack;                   // The models are the frames of an animation.
    vox_palette palette;
} vox_scene;

// Release the scene whether or not this works. A message does not name the file.
karst_result karst_vox_scene_parse(vox_scene *scene, karst_heap *heap, const void *bytes,
                                   size_t size, uint32_t frame);
void karst_vox_scene_release(vox_scene *scene);

static inline void *vox_find(const karst_map *map, int32_t id) {
    return karst_map_find(map, (const int32_t[4]){id});
}

// A model in its place: voxel v fills the cell that holds turn(v + 0.5 - floor(size / 2)) + shift.
typedef struct vox_instance {
    const vox_model *model;
    karst_orientation turn;
    karst_int3 shift;
    bool is_hidden;
} vox_instance;

typedef karst_result (*vox_visitor)(void *context, const vox_instance *instance);

// Visits each path from the root to a shape, in the file's order. A graph that has a cycle, or
// whose paths take more than `most_visits` nodes, is refused before the first.
karst_result karst_vox_walk(vox_scene *scene, uint64_t most_visits, vox_visitor visit,
                            void *context);

#endif
