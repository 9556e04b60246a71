// The fields that the smooth meshers are tested and timed on.
#ifndef KARST_TESTS_MESH_SMOOTH_FIELDS_H
#define KARST_TESTS_MESH_SMOOTH_FIELDS_H

#include <math.h>
#include <stddef.h>

#define PI 3.14159265358979323846

// Both take a point of the unit cube.
static inline double sphere_field(double x, double y, double z) {
    return sqrt((x - 0.5) * (x - 0.5) + (y - 0.5) * (y - 0.5) + (z - 0.5) * (z - 0.5)) - 0.4;
}

static inline double gyroid_field(double x, double y, double z) {
    x = 4 * PI * x + 0.1;
    y = 4 * PI * y + 0.2;
    z = 4 * PI * z + 0.3;
    return sin(x) * cos(y) + sin(y) * cos(z) + sin(z) * cos(x);
}

// A field over side³ samples, and the size of its Marching Cubes mesh as other programs find it.
typedef struct smooth_scene {
    const char *name;
    double (*field)(double x, double y, double z);
    int side;
    size_t vertices, triangles;
} smooth_scene;

static const smooth_scene smooth_scenes[] = {
    {"sphere 65", sphere_field, 65, 12366, 24728},
    {"sphere 129", sphere_field, 129, 49470, 98936},
    {"gyroid 65", gyroid_field, 65, 40988, 79744},
    {"gyroid 129", gyroid_field, 129, 161916, 319232},
};

static inline void sample_scene(const smooth_scene *scene, float *distances) {
    double last = scene->side - 1;
    for (int z = 0; z < scene->side; z++) {
        for (int y = 0; y < scene->side; y++) {
            for (int x = 0; x < scene->side; x++) {
                *distances++ = (float)scene->field(x / last, y / last, z / last);
            }
        }
    }
}

#endif
