// What every part of Karst shares: results, coordinates, and the hooks for memory and threads.
//
// A program built against one release runs with every later one, by these rules:
//
// - A struct that may grow starts with its `size`. Get one from karst_x_defaults(), which has
//   karst_x_init() fill just the bytes that your program knows; any thread may call those. Where
//   there is none, zero the struct and set `size` to its sizeof. Leave `reserved` members alone.
// - Karst reads and writes no byte past that size, and gives the defaults to members that it lacks.
//   A size from a later release than the library's is KARST_ERROR_UNSUPPORTED.
// - One that Karst both hands out and takes, such as karst_op, grows only into its `reserved`
//   member, so a program may copy it whole. Read any other that Karst owns through its pointer.
// - In an array of such structs, the first one's `size` is the stride, unless a call takes one.
// - Any other struct says that it will not grow. An enum may gain values, so allow for them.
//
// What a call makes for its caller, x_destroy() frees. Where it is shared, as prefabs, fields and
// sounds are, x_release() drops a reference instead.
#ifndef KARST_BASE_H
#define KARST_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// KARST_API marks what the libraries export, and gives it C linkage. It is the same for the static
// and the shared ones. On Windows they are static, so nothing is imported.
#if defined(__GNUC__) && !defined(_WIN32)
#define KARST_VISIBLE __attribute__((visibility("default")))
#else
#define KARST_VISIBLE
#endif

#ifdef __cplusplus
#define KARST_API extern "C" KARST_VISIBLE
#else
#define KARST_API extern KARST_VISIBLE
#endif

// How a call ended. Anything but KARST_OK leaves a message in karst_last_error(). Such a call
// refuses a NULL that its comment does not allow; a call that cannot fail does not look for one.
typedef enum karst_result {
    KARST_OK = 0,
    KARST_ERROR_ARGUMENT,    // The call's arguments make no sense.
    KARST_ERROR_LIMIT,       // The input is past a stated limit.
    KARST_ERROR_MEMORY,      // An allocation failed.
    KARST_ERROR_NOT_LOADED,  // The call needs chunks that are not in memory.
    KARST_ERROR_NOT_FOUND,   // Nothing has the name that was asked for.
    KARST_ERROR_IO,          // The system refused to read or write.
    KARST_ERROR_FORMAT,      // The data is damaged, or is not what it should be.
    KARST_ERROR_UNSUPPORTED, // This build or this machine cannot do it.
    KARST_ERROR_DEVICE,      // The GPU or its driver failed.
    KARST_ERROR_BUSY,        // It cannot be done just now, as when another program holds a file.
    KARST_ERROR_NO_FILE,     // There is no file to read or open at the path.
    KARST_ERROR_EXISTS,      // A file is in the way of a new one.
    KARST_ERROR_CONFLICT,    // Files that must belong together do not. Each may be sound.
} karst_result;

// The message of the calling thread's last failure. It lasts until that thread's next failure.
KARST_API const char *karst_last_error(void);

// The version of the library that is linked, in the form of KARST_VERSION. Any thread.
KARST_API const char *karst_version(void);

// The instruction set that kernels use here: "none", "avx2" or "avx512". The environment variable
// KARST_SIMD, set to one of those names, caps it. Results are the same on each. Any thread.
KARST_API const char *karst_simd_name(void);

// For a plug-in, such as a generator, to say why it fails: return karst_plug_in_error(result,
// "why"). The message is copied, and reaches whoever called Karst. Any thread.
KARST_API karst_result karst_plug_in_error(karst_result result, const char *message);

// See karst/world.h.
typedef struct karst_world karst_world;

// Axes are right-handed with y up. Voxel (x, y, z) fills [x, x + 1) on each axis, and coordinates
// lie in [-KARST_COORDINATE_LIMIT, KARST_COORDINATE_LIMIT).
#define KARST_COORDINATE_LIMIT (1 << 30)

// A voxel, or a number of them along each axis. This struct will not grow.
typedef struct karst_int3 {
    int32_t x, y, z;
} karst_int3;

// The voxels from `min` up to, but without, `max`. It is empty unless min < max on every axis.
// This struct will not grow.
typedef struct karst_box {
    karst_int3 min, max;
} karst_box;

// A length in 1/256 of a voxel.
typedef int64_t karst_fixed;

// The bits of a karst_fixed's fraction, and one voxel.
#define KARST_FIXED_BITS 8
#define KARST_FIXED_ONE 256

// A number of voxels as a karst_fixed, rounded to the nearest step.
#define KARST_VOXELS(n)                                                                            \
    ((karst_fixed)(KARST_FIXED_ONE * (double)(n) + ((double)(n) < 0 ? -0.5 : 0.5)))

// A position in 1/256 of a voxel. This struct will not grow.
typedef struct karst_point {
    karst_fixed x, y, z;
} karst_point;

// The lowest corner of a voxel.
static inline karst_point karst_voxel_corner(int32_t x, int32_t y, int32_t z) {
    karst_point corner = {(karst_fixed)x * KARST_FIXED_ONE, (karst_fixed)y * KARST_FIXED_ONE,
                          (karst_fixed)z * KARST_FIXED_ONE};
    return corner;
}

// The centre of a voxel.
static inline karst_point karst_voxel_centre(int32_t x, int32_t y, int32_t z) {
    karst_point centre = karst_voxel_corner(x, y, z);
    centre.x += KARST_FIXED_ONE / 2;
    centre.y += KARST_FIXED_ONE / 2;
    centre.z += KARST_FIXED_ONE / 2;
    return centre;
}

// The position nearest to (x, y, z), which are in voxels.
static inline karst_point karst_point_at(double x, double y, double z) {
    karst_point point = {KARST_VOXELS(x), KARST_VOXELS(y), KARST_VOXELS(z)};
    return point;
}

// The voxel that a position is in.
static inline karst_int3 karst_voxel_of(karst_point point) {
    karst_int3 voxel = {(int32_t)(point.x >> KARST_FIXED_BITS),
                        (int32_t)(point.y >> KARST_FIXED_BITS),
                        (int32_t)(point.z >> KARST_FIXED_BITS)};
    return voxel;
}

// A voxel, and `radius` more on each of its six sides.
static inline karst_box karst_box_around(karst_int3 voxel, int32_t radius) {
    karst_box box = {{voxel.x - radius, voxel.y - radius, voxel.z - radius},
                     {voxel.x + radius + 1, voxel.y + radius + 1, voxel.z + radius + 1}};
    return box;
}

// The game's own allocator. Both functions may be called from several threads at once.
// This struct will not grow.
typedef struct karst_allocator {
    // Returns `size` bytes aligned to 16, or NULL.
    void *(*allocate)(void *user, size_t size);
    // Takes back a block, with the size that it was allocated with.
    void (*release)(void *user, void *block, size_t size);
    void *user;
} karst_allocator;

// The game's own task system, which then stands in for Karst's worker threads.
typedef struct karst_task_system {
    uint32_t size;
    // Must have run(context) called once, soon, on another thread. Any thread may call it.
    void (*submit)(void *user, void (*run)(void *context), void *context);
    void *user;
} karst_task_system;

// Hears how far a long call has come, on the thread that made the call. It must not call Karst.
// This struct will not grow.
typedef struct karst_progress {
    void (*report)(void *user, uint64_t done, uint64_t total);
    void *user;
} karst_progress;

// The release of these headers, as numbers for #if and as a string such as "1.0.0". A program that
// was built with one release runs with any later one of the same major number.
#define KARST_VERSION_MAJOR 1
#define KARST_VERSION_MINOR 0
#define KARST_VERSION_PATCH 0
#define KARST_VERSION KARST_DOTTED_(KARST_VERSION_MAJOR, KARST_VERSION_MINOR, KARST_VERSION_PATCH)
#define KARST_DOTTED_(a, b, c) KARST_QUOTED_(a) "." KARST_QUOTED_(b) "." KARST_QUOTED_(c)
#define KARST_QUOTED_(text) #text

#endif
