// MagicaVoxel files (.vox), to prefabs and back. Any thread may call these.
//
// The file's cell (x, y, z), where z is up, is Karst's voxel (x, z, -y - 1). A prefab's entries are
// the file's palette indices, and its origin is that of the scene.
#ifndef KARST_VOX_H
#define KARST_VOX_H

#include <karst/prefab.h>

#define KARST_MAX_VOX_BYTES INT32_MAX // Of a file that is read.
#define KARST_MAX_VOX_DEPTH 256       // Nodes on a path through the scene graph.

// Which parts of a file to read.
typedef struct karst_vox_desc {
    uint32_t size;
    uint32_t frame;                   // Of an animation. Past the last, the last holds. 0.
    bool shows_hidden;                // Hidden objects and layers are placed too. False.
    const karst_allocator *allocator; // Optional. Copied.
} karst_vox_desc;

KARST_API void karst_vox_init(karst_vox_desc *desc, size_t size);

static inline karst_vox_desc karst_vox_defaults(void) {
    karst_vox_desc desc;
    karst_vox_init(&desc, sizeof desc);
    return desc;
}

// What a file holds.
typedef struct karst_vox_info {
    uint32_t size;
    uint32_t version;
    uint32_t models;    // Empty and unused ones too.
    uint32_t instances; // Paths from the scene's root to a model.
    uint32_t visible_instances;
    uint32_t frames;
} karst_vox_info;

// Reads a scene into one prefab, in which later instances cover earlier ones. `desc` and `info` may
// be NULL, and the latter's `size` must be set.
KARST_API karst_result karst_vox_load(const char *path, const karst_vox_desc *desc,
                                      karst_prefab **prefab, karst_vox_info *info);

// The same for a file in memory, which messages call `name`.
KARST_API karst_result karst_vox_parse(const void *bytes, size_t size, const char *name,
                                       const karst_vox_desc *desc, karst_prefab **prefab,
                                       karst_vox_info *info);

// Writes a prefab, whole or not at all, as models of at most 256 a side. Past 255 looks, those that
// are most alike share an entry. `merged`, which may be NULL, receives how many had to change.
KARST_API karst_result karst_vox_save(const char *path, const karst_prefab *prefab, size_t *merged);

#endif
