// karst::render: draws a world by ray marching a mirror of it on the GPU, in Vulkan 1.2 compute, or
// by rasterising its meshes.
//
// A renderer follows its world by itself, and draws whatever is loaded. One thread at a time may
// use it, while any other edits the world; a frame never shows half an op. Images run from the top
// left pixel, row by row, without padding.
#ifndef KARST_RENDER_H
#define KARST_RENDER_H

#include <karst/gpu.h>
#include <karst/light.h>
#include <karst/overlay.h>
#include <karst/raster.h>
#include <karst/world.h>

#define KARST_MAX_IMAGE_SIZE 8192    // The most pixels along either side of a frame.
#define KARST_MAX_VIEWS 4            // In one frame.
#define KARST_MAX_VIEW_GAP (1 << 21) // Voxels from the first view's eye to another, along an axis.
#define KARST_MIN_RENDER_SCALE 0.0625F             // Of a frame's width and height.
#define KARST_MAX_ATLAS_SIZE 8192                  // Pixels along either side.
#define KARST_MAX_CONTOUR_RADIUS 8                 // In chunks.
#define KARST_MAX_MIRROR_RADIUS 63                 // In chunks.
#define KARST_MAX_MIRROR_BYTES ((uint64_t)1 << 31) // 2 GiB.

// What is fixed for a renderer's life: its device, its memory, and where its frames go.
typedef struct karst_renderer_desc {
    uint32_t size;
    // Part of the device's name, in any letter case. With NULL, a discrete GPU is preferred to an
    // integrated one, and that to a software device.
    const char *device;
    // The GPU memory that is reserved for the mirror, once. 0 takes 1 GiB, or a quarter of the
    // device's memory if that is less.
    uint64_t mirror_bytes;
    // How far from the eye the mirror reaches, in chunks of level 0, up to KARST_MAX_MIRROR_RADIUS.
    // Coarser levels reach in proportion. The default, 31, holds all that a viewer can want.
    uint32_t mirror_radius;
    // The time that a frame may spend on uploads, on the calling thread. 500 by default. Edits go
    // up in the frame that finds them, whatever they cost; loaded chunks wait, nearest first.
    uint32_t upload_microseconds;
    // Runs under the Vulkan validation layer, and turns what it finds into KARST_ERROR_DEVICE.
    bool validate;
    // With a window, karst_render() presents each frame to it. It outlives the renderer.
    const karst_window_desc *window;
    // The game's own device, as in karst/vulkan.h. It excludes `device`, `validate` and `window`.
    const karst_vulkan_desc *vulkan;
    // Rasterises the world, as in karst/raster.h. With NULL it is ray marched.
    const karst_raster_desc *raster;
    // The GPU memory for the game's own meshes, which is reserved for the first. 32 MiB by default.
    uint64_t own_mesh_bytes;
} karst_renderer_desc;

KARST_API void karst_renderer_init(karst_renderer_desc *desc, size_t size);

static inline karst_renderer_desc karst_renderer_defaults(void) {
    karst_renderer_desc desc;
    karst_renderer_init(&desc, sizeof desc);
    return desc;
}

// Makes a renderer, which the caller owns and destroys before the world. Fails with
// KARST_ERROR_UNSUPPORTED if there is no Vulkan 1.2 driver, and with KARST_ERROR_NOT_FOUND, naming
// the devices, if none matches `device`. No two threads may be making or destroying renderers at
// once. `desc` may be NULL for the defaults.
KARST_API karst_result karst_renderer_create(karst_world *world, const karst_renderer_desc *desc,
                                             karst_renderer **renderer);

// Waits for the frames in flight, and frees the renderer. NULL is allowed.
KARST_API void karst_renderer_destroy(karst_renderer *renderer);

// Turns a renderer to another world, as for a game's next level. It is then as new, without an
// atlas or added meshes, but keeps its options, its allocator, its device and the programs that it
// has compiled. If memory runs short, it has left the old world, and draws nothing until a later
// call works.
KARST_API karst_result karst_renderer_set_world(karst_renderer *renderer, karst_world *world);

// The device's name, which lasts as long as the renderer.
KARST_API const char *karst_renderer_device_name(const karst_renderer *renderer);

// True if the device is a CPU standing in for a GPU, such as lavapipe.
KARST_API bool karst_renderer_is_software(const karst_renderer *renderer);

// True if the device is a GPU that is built into the processor, and shares its memory.
KARST_API bool karst_renderer_is_integrated(const karst_renderer *renderer);

// Gives the renderer a texture atlas of four bytes a pixel: sRGB, and an alpha that is ignored. It
// is copied, and NULL removes it. A tile covers a voxel's face, and multiplies the material's
// colour.
//
// Tiles count from the top left, row by row, as a material's `tiles` name them; a number past the
// last leaves that face plain. They are square, and their side is a power of two. An image that is
// refused leaves the atlas as it was.
KARST_API karst_result karst_renderer_set_atlas(karst_renderer *renderer, const uint8_t *rgba,
                                                uint32_t width, uint32_t height, uint32_t columns,
                                                uint32_t rows);

// The same from a PNG file, which its messages name.
KARST_API karst_result karst_renderer_load_atlas(karst_renderer *renderer, const char *path,
                                                 uint32_t columns, uint32_t rows);

// Frames ------------------------------------------------------------------------------------------

// Angles are in degrees. This struct will not grow.
typedef struct karst_camera {
    karst_point eye;
    float yaw;   // 0 looks along -z, and 90 along +x.
    float pitch; // From -90, straight down, to 90.
    float fov;   // Vertical; above 0 and below 180.
} karst_camera;

// One of several cameras, in a rectangle of the frame: a player's part of the screen, or an eye.
typedef struct karst_view {
    uint32_t size;
    uint32_t x, y, width, height; // In the frame's pixels. A view covers those before it.
    karst_point eye;
    float forward[3], up[3]; // Of any length. `up` need not be square to `forward`.
    // The frustum's sides, as tangents of their angles from `forward`: -1, 1, -1 and 1 by default.
    float left, right, bottom, top;
    // Takes the exposure and the headlamp of the view before it, as a second eye should.
    bool paired;
    uint8_t reserved[7];
} karst_view;

KARST_API void karst_view_init(karst_view *view, size_t size);

// At the origin, looking along -z. It has no pixels yet.
static inline karst_view karst_view_defaults(void) {
    karst_view view;
    karst_view_init(&view, sizeof view);
    return view;
}

// Gives a view whose width and height are set a camera's eye, directions and frustum. Any thread.
KARST_API karst_result karst_view_aim(karst_view *view, const karst_camera *camera);

// The surface that rays see.
typedef enum karst_look {
    KARST_LOOK_FACE,      // The exact cubes.
    KARST_LOOK_TRILINEAR, // The same cubes, shaded by the 8 voxels around each point.
    KARST_LOOK_GRADIENT,  // The same cubes, shaded by the 27 voxels around each.
    // A smooth surface through the voxels, silhouettes included. What is built of boxes stays
    // sharp, and a smooth world shows its true surface.
    KARST_LOOK_CONTOUR,
} karst_look;

// A look's name, such as "contour", or NULL past the last. Any thread.
KARST_API const char *karst_look_name(karst_look look);

// What a frame shows in place of the lit scene.
typedef enum karst_debug_view {
    KARST_DEBUG_NONE,
    KARST_DEBUG_STEPS, // The steps that each primary ray took, from dark blue through red to white.
    KARST_DEBUG_WIREFRAME, // The edges of all that is rasterised.
    KARST_DEBUG_CHUNKS,    // On the raster path: a colour for each level, and the chunks' borders.
} karst_debug_view;

// The ways in which rays pass over empty space. They change a frame's cost, and none of its pixels.
// They are for profiling, and a later release may ignore any of them.
enum {
    KARST_SKIP_BRICK_CELLS = 1 << 0, // Blocks of 2³ and 4³ voxels.
    KARST_SKIP_BRICKS = 1 << 1,
    KARST_SKIP_CHUNK_CELLS = 1 << 2, // Blocks of 16³ and 32³ voxels.
    KARST_SKIP_CHUNKS = 1 << 3,
    KARST_SKIP_BEAMS = 1 << 4, // What is empty for a whole tile of pixels.
    KARST_SKIP_ALL = (1 << 5) - 1,
};

// All that may change from one frame to the next.
typedef struct karst_frame_desc {
    uint32_t size;
    uint32_t width, height; // 1280 × 720 by default.
    karst_camera camera;    // At the origin by default, with a field of view of 70.
    // Up to KARST_MAX_VIEWS in place of `camera`. A view's history goes with its index. The mirror
    // is centred on the first.
    const karst_view *views;
    uint32_t view_count;
    karst_look look; // KARST_LOOK_CONTOUR by default.
    // How far from the eye that look reaches, in chunks, from 1 to KARST_MAX_CONTOUR_RADIUS. Beyond
    // it, and where voxels are smaller than pixels, cubes are shaded as smooth. 4 by default.
    uint32_t contour_radius;
    float detail; // The strength of the bumps and stains on surfaces, from 0 to 1. 0.1 by default.
    // From inside an opaque voxel or outside a bounded world, rays ignore solid until they have
    // crossed air, so that caves show as a doll's house. True by default.
    bool cutaway;
    // Rays pass through translucent voxels, and depths and hits are of the opaque one behind, and
    // liquids stand at their fill levels. True by default; otherwise both are drawn as ground.
    bool translucency;
    karst_debug_view debug_view;
    uint32_t skips; // KARST_SKIP_*. All by default.
    // The brightness of a spot light 0.25 m to the eye's right and 0.15 m lower, which casts
    // shadows. 1 by default; 0 turns it off.
    float headlamp;
    // The brightness of the sun and the sky, which reach only what lies in the open. 1 by default;
    // 0 is night.
    float daylight;
    float sun[3]; // The way to it, of any length but 0.
    float fog;    // How thick the air is. 1 by default, and 0 is clear.
    // Up to KARST_MAX_LIGHTS. Keep their order from frame to frame: a light that differs from the
    // last frame's in its place counts as changed.
    const karst_light *lights;
    uint32_t light_count;
    karst_lighting lighting;
    // All light but the headlamp's and the sun's is found for one pixel in 1, 2 or 4 along each
    // side, and scaled up.
    uint32_t light_scale;
    uint32_t bounces; // Of indirect light: from 1 to KARST_MAX_BOUNCES.
    // How far from the eye each level of probes serves, in its own spacings: from
    // KARST_MIN_PROBE_REACH to KARST_MAX_PROBE_REACH. Their number grows with its square.
    uint32_t probe_reach;
    uint32_t filter_passes; // Of the denoiser: from 0 to KARST_MAX_FILTER_PASSES.
    // Mirrors all that is loaded before drawing, however long that takes. For offline pictures. The
    // raster path also calls karst_world_update() until all that the viewers want is meshed.
    bool wait_until_current;
    // Forgets all earlier frames, as after a cut. The picture then depends on this frame alone.
    bool restart;
    // Presents at the display's rate. True by default. A change rebuilds the swapchain.
    bool vsync;
    // The scene is traced at this share of the width and the height, and scaled up. From
    // KARST_MIN_RENDER_SCALE to 1, the default. It may change with every frame, at no cost.
    float render_scale;
    // Moves the rays within their pixels from frame to frame, and gathers them at the frame's full
    // size: temporal anti-aliasing and upscaling. True by default. Otherwise scaling is bilinear.
    bool antialiasing;
    float bloom; // The share of all light that spreads around its source, up to 1. 0.06 by default.
    // The factor on radiance before tone mapping. With 0, the default, it follows what is in view.
    float exposure;
    float exposure_stops; // Makes the picture 2^n times as bright in either case. Within ±16.
    float seconds;        // Since the last frame, which paces automatic exposure. 1/60 by default.
    // Drawn last, at the frame's full size. May be NULL.
    const karst_overlay *overlay;
    // A sphere, box or capsule to preview, or NULL. The visible voxels in it are tinted, and if its
    // mode fills air, its shape shows there too. A stamp shows in its own colours, in cells of
    // several voxels if it is over 64 long. The renderer keeps a reference to the last prefab.
    const karst_op *preview;
    uint32_t preview_colour; // 0xRRGGBBAA, where alpha is the tint's strength. Green by default.
    // The game's own meshes: up to KARST_MAX_INSTANCES.
    const karst_instance *instances;
    uint32_t instance_count;
    // The sun's shadow maps, for those meshes and for a world with no mirror: the texels along a
    // side, and how many maps. They reach 128 voxels from the eye, and each 5 times the last.
    uint32_t shadow_size, shadow_cascades;

    // The rest are for the raster path.
    float ambient_occlusion; // Its strength under plain lighting, from 0 to 1, the default.
    float fade_seconds;      // That a change of level takes. 0.3 by default.
    // The time that a frame may spend on the mesh cache and its uploads. 300 by default.
    uint32_t meshing_microseconds;
} karst_frame_desc;

KARST_API void karst_frame_init(karst_frame_desc *desc, size_t size);

static inline karst_frame_desc karst_frame_defaults(void) {
    karst_frame_desc desc;
    karst_frame_init(&desc, sizeof desc);
    return desc;
}

// The presets of karst_frame_set_quality(), from the quickest.
typedef enum karst_quality {
    KARST_QUALITY_LOWEST,
    KARST_QUALITY_LOW, // For software devices and old laptops.
    KARST_QUALITY_HANDHELD,
    KARST_QUALITY_MEDIUM, // The defaults.
    KARST_QUALITY_HIGH,
} karst_quality;

// Such as "handheld", or NULL past the last. Any thread.
KARST_API const char *karst_quality_name(karst_quality quality);

// Sets all the options that trade the picture against time, and leaves the others. Any thread.
KARST_API karst_result karst_frame_set_quality(karst_frame_desc *desc, karst_quality quality);

// Checks a frame's options as karst_render() does, without needing a world or a device. Any thread.
KARST_API karst_result karst_frame_check(const karst_frame_desc *desc);

// Updates the mirror and starts a frame. It waits for the GPU only if that is two frames behind.
//
// With a window it also presents the frame, whose size should be the window's in pixels, and
// follows changes to the window by itself. A side may then be 0, for a minimised window: the mirror
// is kept up, nothing is drawn, and nothing paces the loop.
//
// KARST_ERROR_DEVICE means that the GPU or the window's surface is lost. The world is unharmed:
// destroy the renderer, and make another.
KARST_API karst_result karst_render(karst_renderer *renderer, const karst_frame_desc *desc);

// Draws a frame as often as its light and its anti-aliasing need to settle, for a picture to keep.
// It mirrors all that is loaded, and exposes at once. A software device gets fewer, cheaper frames.
KARST_API karst_result karst_render_still(karst_renderer *renderer, const karst_frame_desc *desc);

// Waits until the GPU has finished every frame.
KARST_API karst_result karst_renderer_wait(karst_renderer *renderer);

// The last frame's images. Each call waits for it. `pixels` is the array's room, in pixels -------

// Four bytes a pixel: sRGB red, green and blue, and 255. It has the brush and the overlay.
KARST_API karst_result karst_renderer_read_colour(karst_renderer *renderer, uint8_t *rgba,
                                                  size_t pixels);

// Three floats a pixel: linear red, green and blue, along the ray that was traced nearest to it. It
// has the brush, but no anti-aliasing, bloom or exposure.
KARST_API karst_result karst_renderer_read_radiance(karst_renderer *renderer, float *rgb,
                                                    size_t pixels);

// The exposure that a view was given, with its `exposure_stops`. `camera` is view 0.
KARST_API karst_result karst_renderer_read_exposure(karst_renderer *renderer, uint32_t view,
                                                    float *exposure);

// The next three are about the pixel centres' rays, which they trace if the frame did not.

// The distance along each pixel centre's ray, in voxels: 0 from inside solid without `cutaway`, and
// positive infinity where the ray met nothing.
KARST_API karst_result karst_renderer_read_depth(karst_renderer *renderer, float *depth,
                                                 size_t pixels);

// What each ray met: KARST_RAY_HIT, KARST_RAY_UNLOADED if it ran into space that is not mirrored,
// or KARST_RAY_MISSED if it left a bounded world. Only a hit fills the other fields. In a coarse
// level, the voxel is the lowest corner of the cell. On one of the game's own meshes, it is a
// voxel at that place, which may be air.
KARST_API karst_result karst_renderer_read_hits(karst_renderer *renderer, karst_hit *hits,
                                                size_t pixels);

// The same for one pixel.
KARST_API karst_result karst_renderer_pick(karst_renderer *renderer, uint32_t x, uint32_t y,
                                           karst_hit *hit);

// Measurements ------------------------------------------------------------------------------------

// The name of a GPU pass, or NULL past the last. `hit` is all of primary visibility, and
// `overlay` includes the brush and bilinear scaling. Any thread.
KARST_API const char *karst_pass_name(uint32_t pass);

// A pass's GPU time in milliseconds over all views, in the newest frame that has finished. It does
// not wait: call karst_renderer_wait() first to time the last frame. 0 if there is no such frame or
// pass.
KARST_API double karst_renderer_pass_ms(karst_renderer *renderer, const char *name);

// Fills the lighting's statistics, whose `size` must be set. It waits for the last frame.
KARST_API karst_result karst_renderer_read_light_stats(karst_renderer *renderer,
                                                       karst_light_stats *stats);

// What the GPU's copy of the world holds.
typedef struct karst_mirror_stats {
    uint32_t size;
    uint32_t chunks;           // Of all levels, in the mirror.
    uint32_t waiting_chunks;   // Loaded and in range, but still to be uploaded.
    uint32_t refused_chunks;   // Left out because the pool is full. A coarser level stands in.
    uint64_t reserved_bytes;   // The GPU memory that the mirror holds.
    uint64_t used_bytes;       // The part of that which is in use.
    uint64_t uploaded_bytes;   // Since the renderer was made.
    uint64_t uploaded_bricks;  // Likewise. Uniform bricks have no bytes, and do not count.
    uint64_t contour_bytes;    // The part of `used_bytes` that the contour look takes.
    uint64_t waiting_contours; // Chunks in its reach that show as cubes until it comes to them.
} karst_mirror_stats;

// Fills the statistics, whose `size` must be set.
KARST_API karst_result karst_renderer_get_mirror_stats(const karst_renderer *renderer,
                                                       karst_mirror_stats *stats);

#endif
