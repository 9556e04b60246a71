// Meshes a plain array of distances, a cube with a hole bored through it, and prints it as OBJ:
//
//     example-mesh-array > cube.obj
#include <karst/mesh.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 32 };

static float distances[SIDE][SIDE][SIDE]; // By z, y and x.

static float bored_cube(float x, float y, float z) {
    float cube = fmaxf(fabsf(x), fmaxf(fabsf(y), fabsf(z))) - 11.3F;
    float bore = hypotf(x, y) - 6;
    return fmaxf(cube, -bore);
}

static void print_obj(const karst_mesh *mesh) {
    for (const float *p = mesh->positions; p < mesh->positions + 3 * mesh->vertex_count; p += 3) {
        printf("v %g %g %g\n", p[0], p[1], p[2]);
    }
    const uint32_t *indices = mesh->indices;
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        printf("f %u %u %u\n", indices[i] + 1, indices[i + 1] + 1, indices[i + 2] + 1);
    }
}

int main(void) {
    for (int z = 0; z < SIDE; z++) {
        for (int y = 0; y < SIDE; y++) {
            for (int x = 0; x < SIDE; x++) {
                distances[z][y][x] = bored_cube((float)x - 16, (float)y - 16, (float)z - 16);
            }
        }
    }
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = (karst_int3){SIDE, SIDE, SIDE};
    samples.distances.data = distances;

    karst_mesh_sizes worst;
    karst_mesh mesh = karst_mesh_defaults();
    karst_result result = karst_smooth_sizes(&samples, KARST_MESHER_DUAL_CONTOURING, &worst);
    if (result == KARST_OK) {
        mesh.vertex_capacity = worst.vertices;
        mesh.positions = malloc(worst.vertices * 3 * sizeof(float));
        mesh.index_capacity = worst.indices;
        mesh.indices = malloc(worst.indices * sizeof(uint32_t));
        mesh.scratch_size = worst.scratch;
        mesh.scratch = malloc(worst.scratch);
        result =
            karst_mesh_smooth(&samples, KARST_MESHER_DUAL_CONTOURING, &mesh); // It refuses a NULL.
    }
    if (result == KARST_OK) {
        print_obj(&mesh);
    } else {
        (void)fprintf(stderr, "%s\n", karst_last_error());
    }
    free(mesh.positions);
    free(mesh.indices);
    free(mesh.scratch);
    return result == KARST_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
