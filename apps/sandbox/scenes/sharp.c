// One tumbling shape with sharp edges, meshed each frame by each smooth mesher.
#include "sandbox/exhibit.h"
#include "sandbox/scene.h"

#include <karst/format.h>

#include <math.h>
#include <stdio.h>

enum { ARC = 44 }; // Its radius, in voxels.

// A cube with a bore, turned about y and then about x. It stays within a piece's cells.
static karst_result make_shape(double seconds, karst_field **shape) {
    char text[400];
    int length = snprintf(text, sizeof text,
                          "a = %f\nb = %f\n"
                          "u = cos(a) * x + sin(a) * z\nw = cos(a) * z - sin(a) * x\n"
                          "cube = material(subtract(box(6.4, 6.4, 6.4), cylinder(3.3)), brick)\n"
                          "at(cube, u, cos(b) * y + sin(b) * w, cos(b) * w - sin(b) * y)",
                          0.5 + 0.3 * seconds, 0.6 + 0.2 * seconds);
    return karst_field_parse(text, (size_t)length, "the shape", NULL, shape);
}

// The shapes stand on an arc and face its centre, so that all three show the same side.
static void stand(karst_instance *piece, float angle, float cell) {
    float sine = sinf(angle), cosine = cosf(angle), half = cell * PIECE_CELLS / 2;
    place_piece(piece, (karst_int3){0}, cell);
    piece->axes[0][0] = piece->axes[2][2] = cell * cosine;
    piece->axes[0][2] = cell * sine;
    piece->axes[2][0] = -cell * sine;
    piece->position =
        (karst_point){KARST_VOXELS(ARC * sine - half * (cosine - sine)), KARST_VOXELS(14 - half),
                      KARST_VOXELS(ARC - ARC * cosine - half * (sine + cosine))};
}

static karst_result mesh_shape(exhibit *self, const karst_field *shape) {
    static const char *const names[] = {
        "Left: Marching Cubes",
        "Middle: Surface Nets",
        "Right: Dual Contouring",
    };
    const karst_int3 origin = {-PIECE_CELLS / 2, -PIECE_CELLS / 2, -PIECE_CELLS / 2};
    karst_field_cells cells = karst_field_cells_of(shape, self->is_switched ? 2 : 1);
    for (int32_t i = 0; i < (int32_t)LENGTH_OF(names); i++) {
        size_t triangles;
        ATTEMPT(exhibit_mesh(self, &self->pieces[i], &cells, origin,
                             KARST_MESHER_MARCHING_CUBES + i, &triangles));
        stand(&self->pieces[i], 0.52F * (float)(i - 1), (float)cells.cell);
        panel_print(&self->caption, COLOUR_TEXT, "%-23s%5zu triangles", names[i], triangles);
    }
    panel_print(&self->caption, COLOUR_QUIET, "T: %s cells", self->is_switched ? "fine" : "coarse");
    return KARST_OK;
}

static karst_result show(exhibit *self, const game *play, double seconds) {
    (void)play;
    karst_field *shape;
    ATTEMPT(make_shape(seconds, &shape));
    karst_result result = mesh_shape(self, shape);
    karst_field_release(shape);
    return result;
}

static const exhibit_kind tumblers = {.show = show};

static const char *const autopilot[] = {"0.5 pick", "0.5 pick", NULL};

const scene sharp_scene = {
    .name = "sharp",
    .summary = "Moving sharp edges, in each smooth mesher",
    .source = "empty",
    .build = build_exhibit_floor,
    .exhibit = &tumblers,
    .eye = {0, 20, ARC},
    .pitch = -10,
    .flies = true,
    .has_daylight = true,
    .horizon = 4,
    .autopilot = autopilot,
};
