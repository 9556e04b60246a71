// An exhibit's life, and the meshing of its pieces on the CPU.
#include "sandbox/exhibit.h"

#include "sandbox/scenes/builder.h"

#include <karst/format.h>

#include <stdlib.h>
#include <string.h>

enum {
    PIECE_SIDE = PIECE_CELLS + 2 * KARST_SMOOTH_PADDING,
    PIECE_SAMPLES = PIECE_SIDE * PIECE_SIDE * PIECE_SIDE,
    PIECE_VERTICES = 3 * PIECE_SAMPLES, // One for each edge, and so for the indices.
    PIECE_INDICES = 6 * PIECE_VERTICES,
};

typedef struct workshop {
    float distances[PIECE_SAMPLES];
    karst_material sample_materials[PIECE_SAMPLES], materials[PIECE_VERTICES];
    float positions[3 * PIECE_VERTICES], normals[3 * PIECE_VERTICES];
    uint32_t indices[PIECE_INDICES];
} workshop;

status exhibit_open(exhibit *self, const exhibit_kind *kind, karst_world *world) {
    if (!kind) {
        return STATUS_OK;
    }
    self->kind = kind;
    self->world = world;
    self->state = allocate(1, kind->state_size + 1);
    self->workshop = allocate(1, sizeof *self->workshop);
    if (!kind->base) {
        return STATUS_OK;
    }
    karst_field *base;
    STEP(check(karst_field_parse(kind->base, strlen(kind->base), "the exhibit", NULL, &base)));
    karst_result result = karst_brush_tape_create(base, NULL, &self->brushes);
    karst_field_release(base);
    return check(result);
}

void exhibit_close(exhibit *self) {
    if (self->kind && self->kind->release) {
        self->kind->release(self);
    }
    exhibit_set_renderer(self, NULL);
    karst_brush_tape_destroy(self->brushes);
    free(self->workshop);
    free(self->state);
    memset(self, 0, sizeof *self);
}

void exhibit_set_renderer(exhibit *self, karst_renderer *renderer) {
    karst_gpu_mesh_destroy(self->gpu_mesh);
    self->gpu_mesh = NULL;
    for (size_t i = 0; i < EXHIBIT_PIECES; i++) {
        self->pieces[i] = self->drawn[i] = karst_instance_defaults();
    }
    self->renderer = renderer;
    self->is_bare = true;
}

void exhibit_tick(exhibit *self, game *play, command *order) {
    if (self->kind && order->action == ACTION_PICK) {
        self->is_switched = !self->is_switched;
        order->action = ACTION_NONE;
    }
    if (self->kind && self->kind->tick) {
        game_accepts(play, self->kind->tick(self, play, order));
    }
}

void exhibit_show(exhibit *self, game *play, double seconds, karst_frame_desc *frame) {
    if (!self->kind) {
        return;
    }
    self->caption.count = 0;
    if (game_accepts(play, self->kind->show(self, play, seconds))) {
        self->is_bare = false;
    }
    frame->preview = self->kind->tick ? NULL : frame->preview; // The tools are not the world's.
    frame->instances = self->drawn;
    for (size_t i = 0; i < EXHIBIT_PIECES; i++) {
        if (self->pieces[i].mesh != 0 || self->pieces[i].gpu_mesh) {
            self->drawn[frame->instance_count++] = self->pieces[i];
        }
    }
}

// Turns the field's materials into the world's of the same names.
static void name_materials(const exhibit *self, const karst_field_cells *cells, karst_mesh *mesh) {
    karst_material known[KARST_MAX_FIELD_MATERIALS + 1] = {0};
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        karst_material own = mesh->materials[i];
        if (known[own] == KARST_AIR) {
            const char *name = cells->brushes ? karst_brush_tape_material_name(cells->brushes, own)
                                              : karst_field_material_name(cells->field, own);
            if (!name || karst_world_find_material(self->world, name, &known[own]) != KARST_OK) {
                known[own] = KARST_ROCK;
            }
        }
        mesh->materials[i] = known[own];
    }
}

// Free its scratch memory.
static karst_mesh lend_mesh(workshop *room, size_t scratch_size) {
    return (karst_mesh){.size = sizeof(karst_mesh),
                        .vertex_capacity = PIECE_VERTICES,
                        .positions = room->positions,
                        .normals = room->normals,
                        .materials = room->materials,
                        .index_capacity = PIECE_INDICES,
                        .indices = room->indices,
                        .scratch_size = scratch_size,
                        .scratch = allocate(1, scratch_size)};
}

static karst_result replace_mesh(exhibit *self, karst_instance *piece, const karst_mesh *mesh) {
    ATTEMPT(piece->mesh != 0 ? karst_renderer_remove_mesh(self->renderer, piece->mesh) : KARST_OK);
    piece->mesh = 0;
    return mesh->index_count > 0 ? karst_renderer_add_mesh(self->renderer, mesh, &piece->mesh)
                                 : KARST_OK;
}

karst_result exhibit_mesh(exhibit *self, karst_instance *piece, const karst_field_cells *cells,
                          karst_int3 origin, karst_mesher mesher, size_t *triangles) {
    workshop *room = self->workshop;
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = (karst_int3){PIECE_SIDE, PIECE_SIDE, PIECE_SIDE};
    samples.padding = KARST_SMOOTH_PADDING;
    samples.origin = origin;
    karst_mesh_sizes sizes;
    ATTEMPT(karst_smooth_sizes(&samples, mesher, &sizes));
    ATTEMPT(karst_field_block(cells, &samples, room->distances, room->sample_materials));
    karst_mesh mesh = lend_mesh(room, sizes.scratch);
    karst_result result = karst_mesh_field(cells, &samples, mesher, &mesh);
    free(mesh.scratch);
    ATTEMPT(result);
    name_materials(self, cells, &mesh);
    // A vertex on a crease has one normal, which would round the crease off again.
    mesh.normals = cells->brushes ? mesh.normals : NULL;
    *triangles = mesh.index_count / 3;
    return replace_mesh(self, piece, &mesh);
}

karst_result exhibit_cubes(exhibit *self, karst_instance *piece, const karst_material *voxels,
                           karst_int3 size) {
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = size;
    samples.materials.data = voxels;
    karst_blocky_desc desc = karst_blocky_defaults();
    karst_mesh mesh = lend_mesh(self->workshop, karst_blocky_scratch_size());
    karst_result result = karst_mesh_blocky(&samples, &desc, &mesh);
    free(mesh.scratch);
    return result == KARST_OK ? replace_mesh(self, piece, &mesh) : result;
}

karst_result exhibit_shape(exhibit *self, karst_instance *piece, const char *text) {
    if (piece->mesh != 0) {
        return KARST_OK;
    }
    karst_field *shape;
    ATTEMPT(karst_field_parse(text, strlen(text), "the shape", NULL, &shape));
    const karst_field_cells cells = karst_field_cells_of(shape, 1);
    const karst_int3 origin = {-PIECE_CELLS / 2, -PIECE_CELLS / 2, -PIECE_CELLS / 2};
    size_t triangles;
    karst_result result =
        exhibit_mesh(self, piece, &cells, origin, KARST_MESHER_SURFACE_NETS, &triangles);
    karst_field_release(shape);
    return result;
}

void centre_piece(karst_instance *piece, karst_point centre, float unit) {
    const karst_fixed half = KARST_VOXELS(unit * PIECE_CELLS / 2);
    place_piece(piece, (karst_int3){0, 0, 0}, unit);
    piece->position = (karst_point){centre.x - half, centre.y - half, centre.z - half};
}

void place_piece(karst_instance *piece, karst_int3 voxel, float cell) {
    piece->position =
        (karst_point){KARST_VOXELS(voxel.x), KARST_VOXELS(voxel.y), KARST_VOXELS(voxel.z)};
    for (int axis = 0; axis < 3; axis++) {
        piece->axes[axis][axis] = cell;
    }
}

status build_exhibit_floor(karst_world *world) {
    builder site = {world, KARST_OK};
    apply(&site, box_between((karst_int3){-96, -8, -96}, (karst_int3){96, 0, 96}), KARST_FILL,
          "rock");
    return check(site.result);
}
