// Keeps a landscape's meshes current while a shaft is dug, as a game's frames would.
#include <karst/karst.h>

#include <stdio.h>

enum { FRAME_MICROSECONDS = 1000 };

// A game would upload a mesh when it is prepared, and keep its handle in `user`.
static karst_result run_frame(karst_world *world, karst_surface *surface, size_t *triangles) {
    karst_result result = karst_world_update(world, FRAME_MICROSECONDS);
    if (result != KARST_OK) {
        return result;
    }
    result = karst_surface_update(surface, FRAME_MICROSECONDS);
    for (karst_surface_event event; karst_surface_poll(surface, &event);) {
        if (event.kind == KARST_SURFACE_SHOW) {
            *triangles += event.mesh->triangles->index_count / 3;
        } else if (event.kind == KARST_SURFACE_REMOVE) {
            *triangles -= event.mesh->triangles->index_count / 3;
        }
    }
    return result;
}

static karst_result play(karst_world *world, karst_surface *surface) {
    const karst_box view = {{-64, -192, -64}, {64, 192, 64}};
    karst_op shaft = karst_carve_capsule(karst_voxel_centre(0, 150, 0),
                                         karst_voxel_centre(0, -150, 0), KARST_VOXELS(10));
    size_t triangles = 0;
    karst_result result = KARST_OK;
    for (int digs = 0; digs < 2 && result == KARST_OK; digs++) {
        result = digs == 0 ? KARST_OK : karst_world_apply(world, &shaft, NULL);
        while (result == KARST_OK && !karst_world_is_ready(world, view)) {
            result = run_frame(world, surface, &triangles);
        }
        printf("%s: %zu triangles so far\n", digs == 0 ? "ready" : "dug", triangles);
    }
    return result;
}

int main(void) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_heightmap_generator;
    desc.smooth = true;
    karst_viewer_desc eye = karst_viewer_defaults();
    eye.detail_radius = 6;
    eye.mip_radius = 12;
    karst_surface_desc meshes = karst_surface_defaults();
    meshes.mesher = KARST_MESHER_MARCHING_CUBES;

    karst_world *world = NULL;
    karst_viewer *viewer = NULL;
    karst_surface *surface = NULL;
    bool worked = karst_world_create(&desc, &world) == KARST_OK &&
                  karst_viewer_create(world, &eye, &viewer) == KARST_OK &&
                  karst_surface_create(world, &meshes, &surface) == KARST_OK &&
                  play(world, surface) == KARST_OK;
    if (!worked) {
        (void)fprintf(stderr, "mesh-world: %s\n", karst_last_error());
    }
    karst_surface_destroy(surface);
    karst_world_destroy(world);
    return worked ? 0 : 1;
}
