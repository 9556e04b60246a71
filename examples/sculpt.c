// Sculpts a block with a brush tape, and prints it as OBJ with a colour at each vertex:
//
//     example-sculpt > sculpture.obj
#include <karst/field_mesh.h>

#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 96, SAMPLES = SIDE * SIDE * SIDE, VERTICES = 100000, INDICES = 6 * VERTICES };

static float distances[SAMPLES], positions[VERTICES][3];
static karst_material materials[SAMPLES], vertex_materials[VERTICES];
static uint32_t indices[INDICES];
static char scratch[2 << 20];

// Lengths are in any unit. These lie between 0 and 48, and are meshed in cells of 0.5.
static karst_result sculpt(karst_brush_tape *tape) {
    karst_brush brushes[] = {
        karst_sphere_brush(KARST_BRUSH_ADD, 24, 10, 24, 0),
        karst_sphere_brush(KARST_BRUSH_ADD, 20, 22, 20, 11),
        karst_sphere_brush(KARST_BRUSH_SPRAY, 28, 27, 30, 15),
        karst_sphere_brush(KARST_BRUSH_SUBTRACT, 26, 24, 28, 7), // It bares the rock.
        karst_sphere_brush(KARST_BRUSH_SUBTRACT, 24, 24, 24, 20),
    };
    brushes[0].shape = KARST_BRUSH_BOX;
    brushes[0].half_sizes[0] = brushes[0].half_sizes[2] = 20;
    brushes[0].half_sizes[1] = 6;
    brushes[1].blend = 4;
    brushes[2].material = "moss";
    karst_result result = KARST_OK;
    for (size_t i = 0; i < sizeof brushes / sizeof *brushes && result == KARST_OK; i++) {
        result = karst_brush_tape_push(tape, &brushes[i]);
    }
    // That last one was a slip.
    return result == KARST_OK ? karst_brush_tape_seek(tape, karst_brush_tape_cursor(tape) - 1)
                              : result;
}

static karst_result print_obj(const karst_brush_tape *tape) {
    karst_field_cells cells = karst_brush_tape_cells(tape, 0.5);
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = (karst_int3){SIDE, SIDE, SIDE};
    karst_mesh mesh = karst_mesh_defaults();
    mesh.vertex_capacity = VERTICES;
    mesh.positions = positions[0];
    mesh.materials = vertex_materials;
    mesh.index_capacity = INDICES;
    mesh.indices = indices;
    mesh.scratch_size = sizeof scratch;
    mesh.scratch = scratch;
    karst_result result = karst_field_block(&cells, &samples, distances, materials);
    if (result == KARST_OK) {
        result = karst_mesh_field(&cells, &samples, KARST_MESHER_DUAL_CONTOURING, &mesh);
    }
    for (size_t i = 0; result == KARST_OK && i < mesh.vertex_count; i++) {
        const char *colour = vertex_materials[i] == 1 ? "0.6 0.6 0.6" : "0.2 0.6 0.2"; // 1 is rock.
        printf("v %g %g %g %s\n", positions[i][0], positions[i][1], positions[i][2], colour);
    }
    for (size_t i = 0; result == KARST_OK && i < mesh.index_count; i += 3) {
        printf("f %u %u %u\n", indices[i] + 1, indices[i + 1] + 1, indices[i + 2] + 1);
    }
    return result;
}

int main(void) {
    karst_brush_tape *tape;
    bool is_done = karst_brush_tape_create(NULL, NULL, &tape) == KARST_OK &&
                   sculpt(tape) == KARST_OK && print_obj(tape) == KARST_OK;
    if (!is_done) {
        (void)fprintf(stderr, "%s\n", karst_last_error());
    }
    karst_brush_tape_destroy(tape);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
