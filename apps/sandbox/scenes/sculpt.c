// Clay on a brush tape. The player's tools push brushes, undo moves the cursor, and only the blocks
// that a change touches are meshed again. A second view shows what survives pruning in each block.
#include "sandbox/brush.h"
#include "sandbox/exhibit.h"
#include "sandbox/geometry.h"
#include "sandbox/scene.h"

#include <math.h>

enum {
    BLOCKS_ACROSS = 5,
    BLOCKS = BLOCKS_ACROSS * BLOCKS_ACROSS * BLOCKS_ACROSS,
    WIDTH = BLOCKS_ACROSS * PIECE_CELLS / 2, // In voxels, which are the field's units.
    DAB_TICKS = 6,
    TOOL_DIVISOR = 3, // The clay is small beside the world, so its brushes are too.
    LISTED = 48,      // The newest brushes, which the caption has a mark for.
};

#define CELL 0.5
#define BAND ((float)(KARST_SCULPT_BAND * CELL))

static const karst_int3 corner = {-WIDTH / 2, 0, -WIDTH / 2};

typedef struct studio {
    uint32_t rest; // Ticks until a tool that is held makes another dab.
    size_t triangles[BLOCKS], survivors[BLOCKS];
} studio;

static karst_int3 first_cell(int32_t block) {
    return (karst_int3){block % BLOCKS_ACROSS * PIECE_CELLS,
                        block / BLOCKS_ACROSS % BLOCKS_ACROSS * PIECE_CELLS,
                        block / (BLOCKS_ACROSS * BLOCKS_ACROSS) * PIECE_CELLS};
}

static karst_int3 first_voxel(int32_t block) {
    karst_int3 cell = first_cell(block);
    return (karst_int3){corner.x + cell.x / 2, corner.y + cell.y / 2, corner.z + cell.z / 2};
}

static karst_field_region region_of(int32_t block, double margin) {
    karst_int3 voxel = first_voxel(block);
    const double far = PIECE_CELLS * CELL + margin;
    return (karst_field_region){{voxel.x - margin, voxel.y - margin, voxel.z - margin},
                                {voxel.x + far, voxel.y + far, voxel.z + far}};
}

static bool overlap(const karst_field_region *a, const karst_field_region *b) {
    bool does = true;
    for (int axis = 0; axis < 3; axis++) {
        does = does && a->min[axis] <= b->max[axis] && b->min[axis] <= a->max[axis];
    }
    return does;
}

// Follows the line of sight to the clay. `block` receives the one that holds the point, or -1.
static karst_result aim(const exhibit *self, const game *play, double point[3], int32_t *block) {
    enum { STEPS = 400 };
    karst_point eye = game_eye(play);
    karst_int3 way = heading(play->player.yaw, play->player.pitch);
    float offsets[STEPS][3];
    float values[STEPS];
    for (int i = 0; i < STEPS; i++) {
        karst_point at = advanced(eye, way, i * KARST_VOXELS(CELL));
        offsets[i][0] = (float)((double)at.x / KARST_FIXED_ONE);
        offsets[i][1] = (float)((double)at.y / KARST_FIXED_ONE);
        offsets[i][2] = (float)((double)at.z / KARST_FIXED_ONE);
    }
    ATTEMPT(karst_brush_tape_sample(self->brushes, BAND, (karst_int3){0}, offsets[0], STEPS, values,
                                    NULL, NULL));
    int first = 0;
    while (first < STEPS - 1 && values[first] > 0) {
        first++;
    }
    karst_field_region spot;
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = spot.min[axis] = spot.max[axis] = offsets[first][axis];
    }
    *block = -1;
    for (int32_t i = 0; values[first] <= 0 && i < BLOCKS; i++) {
        karst_field_region region = region_of(i, 0);
        *block = overlap(&region, &spot) ? i : *block;
    }
    return KARST_OK;
}

static karst_result dab(exhibit *self, const game *play, uint32_t held) {
    const player *me = &play->player;
    karst_brush brush = karst_brush_defaults();
    int32_t block;
    ATTEMPT(aim(self, play, brush.position, &block));
    if (block < 0) {
        return KARST_OK;
    }
    karst_material_desc material = karst_material_defaults();
    ATTEMPT(karst_world_get_material(play->world, play->slots[me->slot], &material));
    brush.mode = held == TOOL_DIG    ? KARST_BRUSH_SUBTRACT
                 : held == TOOL_FILL ? KARST_BRUSH_ADD
                                     : KARST_BRUSH_SPRAY;
    brush.shape = me->shape == SHAPE_BOX       ? KARST_BRUSH_BOX
                  : me->shape == SHAPE_CAPSULE ? KARST_BRUSH_CAPSULE
                                               : KARST_BRUSH_SPHERE;
    brush.radius = (double)brush_radius(me) / KARST_FIXED_ONE / TOOL_DIVISOR;
    for (int axis = 0; axis < 3; axis++) {
        brush.half_sizes[axis] = brush.radius;
        brush.end[axis] = brush.position[axis] + (axis == 1 ? 2 * brush.radius : 0);
    }
    brush.blend = (float)(brush.radius / 2);
    brush.material = material.name;
    return karst_brush_tape_push(self->brushes, &brush);
}

static karst_result tick(exhibit *self, const game *play, command *order) {
    studio *state = self->state;
    uint32_t held = order->tool;
    order->tool = TOOL_NONE;
    state->rest = held != TOOL_NONE && state->rest > 0 ? state->rest - 1 : 0;
    if (order->action == ACTION_UNDO || order->action == ACTION_REDO) {
        uint32_t cursor = karst_brush_tape_cursor(self->brushes);
        cursor = order->action == ACTION_UNDO ? cursor - 1 : cursor + 1;
        order->action = ACTION_NONE;
        return karst_brush_tape_seek(self->brushes, cursor);
    }
    if (held == TOOL_NONE || state->rest > 0) {
        return KARST_OK;
    }
    state->rest = DAB_TICKS;
    return dab(self, play, held);
}

static karst_result remesh(exhibit *self) {
    studio *state = self->state;
    karst_field_cells cells = karst_brush_tape_cells(self->brushes, CELL);
    cells.corner[0] = corner.x;
    cells.corner[1] = corner.y;
    cells.corner[2] = corner.z;
    karst_field_region dirty;
    bool is_dirty = karst_brush_tape_take_dirty(self->brushes, BAND, &dirty);
    for (int32_t block = 0; block < BLOCKS; block++) {
        karst_field_region padded = region_of(block, KARST_SMOOTH_PADDING * CELL);
        karst_field_region inner = region_of(block, 0);
        if (self->is_bare || (is_dirty && overlap(&padded, &dirty))) {
            ATTEMPT(exhibit_mesh(self, &self->pieces[block], &cells, first_cell(block),
                                 KARST_MESHER_MARCHING_CUBES, &state->triangles[block]));
            place_piece(&self->pieces[block], first_voxel(block), (float)CELL);
            ATTEMPT(karst_brush_tape_survivors(self->brushes, &inner, BAND, NULL, 0,
                                               &state->survivors[block]));
        }
    }
    return KARST_OK;
}

// White for none, and then from green through yellow to red, which is 32 or more.
static uint32_t heat(size_t survivors) {
    double share = fmin(log2(fmax((double)survivors, 1)) / 5, 1);
    uint32_t red = (uint32_t)(90 + 165 * fmin(2 * share, 1));
    uint32_t green = (uint32_t)(70 + 185 * fmin(2 - 2 * share, 1));
    return survivors == 0 ? 0xFFFFFFFF : red << 24 | green << 16 | 0x50FF;
}

// A mark for each of the newest brushes: # survives in the block, . is pruned, and - is undone.
static karst_result list_survivors(exhibit *self, int32_t block) {
    const studio *state = self->state;
    uint32_t cursor = karst_brush_tape_cursor(self->brushes);
    uint32_t length = karst_brush_tape_length(self->brushes);
    uint32_t first = length > LISTED ? length - LISTED : 0;
    char marks[LISTED + 1] = "";
    for (uint32_t i = first; i < length; i++) {
        marks[i - first] = i < cursor ? '.' : '-';
    }
    karst_field_region region = region_of(block, 0);
    size_t room = state->survivors[block];
    uint32_t *survivors = allocate(room + 1, sizeof *survivors);
    size_t count = 0;
    karst_result result =
        karst_brush_tape_survivors(self->brushes, &region, BAND, survivors, room, &count);
    for (size_t i = 0; i < count && i < room; i++) {
        if (survivors[i] >= first) {
            marks[survivors[i] - first] = '#';
        }
    }
    free(survivors);
    panel_print(&self->caption, COLOUR_TEXT, "%zu survive in the block ahead", count);
    panel_print(&self->caption, COLOUR_ACCENT, "%s", marks);
    return result;
}

static karst_result show(exhibit *self, const game *play, double seconds) {
    (void)seconds;
    const studio *state = self->state;
    ATTEMPT(remesh(self));
    size_t triangles = 0;
    for (int32_t block = 0; block < BLOCKS; block++) {
        triangles += state->triangles[block];
        self->pieces[block].tint = heat(self->is_switched ? state->survivors[block] : 0);
    }
    panel_print(&self->caption, COLOUR_TEXT, "%u brushes, %zu triangles",
                karst_brush_tape_cursor(self->brushes), triangles);
    panel_print(&self->caption, COLOUR_QUIET, "T: pruning. The clay is not saved");
    if (!self->is_switched) {
        return KARST_OK;
    }
    double point[3];
    int32_t block;
    ATTEMPT(aim(self, play, point, &block));
    return block >= 0 ? list_survivors(self, block) : KARST_OK;
}

static const exhibit_kind clay = {
    .base = "material(smooth_union(move(sphere(17), 0, 27, 0), cylinder(9, 12), 6), marble)",
    .state_size = sizeof(studio),
    .tick = tick,
    .show = show,
};

static const char *const autopilot[] = {
    "0.1 turn -11 tilt 6",
    "0.2 dig",
    "0.1 turn 22",
    "0.2 dig",
    "0.1 turn -11 tilt -8",
    "0.2 fill",
    "0.1 material 4",
    "0.1 turn -14 tilt -8",
    "1.4 paint turn 28",
    "0.1 undo undo redo",
    "0.1 turn -14 tilt 12 pick",
    NULL,
};

const scene sculpt_scene = {
    .name = "sculpt",
    .summary = "Clay on a brush tape: paint, undo, and what pruning keeps",
    .source = "empty",
    .build = build_exhibit_floor,
    .exhibit = &clay,
    .eye = {0, 27, 44},
    .flies = true,
    .has_daylight = true,
    .horizon = 4,
    .autopilot = autopilot,
};
