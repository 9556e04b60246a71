// The other players' figures.
#include "sandbox/crowd.h"

#include "common/edits.h"
#include "common/frustum.h"
#include "sandbox/geometry.h"

#include <math.h>
#include <string.h>

#define GLIDE_SECONDS 0.06 // A figure closes two thirds of the gap to its pose in this time.
#define JUMP_METRES 8      // From further off, it is there at once.
#define STRIDE_METRES 1.6

uint32_t player_colour(uint32_t id) {
    static const uint32_t colours[] = {0xFF8A3DFF, 0x4DB8FFFF, 0x8BE05AFF, 0xFF6FB5FF,
                                       0xFFE14DFF, 0xB48CFFFF, 0x4DE8D0FF, 0xFF5A52FF};
    return colours[(id - 1) % LENGTH_OF(colours)];
}

static void glide(figure *next, const figure *last, double metres_per_step, double seconds) {
    if ((double)gap(last->eye, next->eye) * metres_per_step > JUMP_METRES) {
        return;
    }
    double share = 1 - exp(-seconds / GLIDE_SECONDS);
    next->eye = between(last->eye, next->eye, (int64_t)(share * UNIT), UNIT);
    next->yaw = (float)(last->yaw + share * remainder(next->yaw - last->yaw, 360));
    next->pitch = (float)(last->pitch + share * (next->pitch - last->pitch));
    double step = hypot((double)(next->eye.x - last->eye.x), (double)(next->eye.z - last->eye.z));
    // Standing still, it brings its feet together.
    next->walked = step > 1 ? last->walked + step * metres_per_step
                            : last->walked - share * remainder(last->walked, STRIDE_METRES / 2);
}

void crowd_follow(crowd *self, const karst_client *client, float voxel_size, double seconds) {
    figure next[MAX_FIGURES];
    size_t count = 0;
    const karst_player *other;
    for (size_t i = 0; count < MAX_FIGURES && (other = karst_client_player_at(client, i)); i++) {
        if (!other->is_near) {
            continue;
        }
        figure *one = &next[count++];
        *one = (figure){other->id, .eye = other->position, .yaw = remainderf(other->yaw, 360),
                        .pitch = fmaxf(fminf(other->pitch, 90), -90)};
        memcpy(one->name, other->name, sizeof one->name);
        for (size_t known = 0; known < self->count; known++) {
            if (self->figures[known].id == one->id) {
                glide(one, &self->figures[known], (double)voxel_size / KARST_FIXED_ONE, seconds);
            }
        }
    }
    memcpy(self->figures, next, count * sizeof *next);
    self->count = count;
}

// Drawing -----------------------------------------------------------------------------------------

// A box in metres, right, up and back of a joint, which is as far from the eye.
typedef struct part {
    double joint[3], middle[3], size[3];
    double nod, swing; // How much of the pitch and of the stride it turns by.
    uint32_t tint;     // 0 for the player's own.
} part;

static const part parts[FIGURE_PARTS] = {
    {{0, 0, 0}, {0, 0, 0}, {0.28, 0.28, 0.28}, .nod = 1, .tint = 0xF2EFE8FF},
    {{0, 0, 0}, {0, 0.01, -0.14}, {0.23, 0.09, 0.04}, .nod = 1, .tint = 0x1A1E28FF},
    {{0, -0.17, 0}, {0, -0.32, 0}, {0.42, 0.64, 0.24}, .tint = 0},
    {{-0.28, -0.22, 0}, {0, -0.26, 0}, {0.12, 0.6, 0.14}, .swing = 1},
    {{0.28, -0.22, 0}, {0, -0.26, 0}, {0.12, 0.6, 0.14}, .swing = -1},
    {{-0.11, -0.81, 0}, {0, -0.42, 0}, {0.18, 0.84, 0.2}, .swing = -1, .tint = 0x59627AFF},
    {{0.11, -0.81, 0}, {0, -0.42, 0}, {0.18, 0.84, 0.2}, .swing = 1, .tint = 0x59627AFF},
};

// Of edge 1, around its origin.
static karst_result add_cube(karst_renderer *renderer, karst_mesh_id *id) {
    float corners[8][3];
    uint32_t indices[36];
    for (uint32_t corner = 0; corner < 8; corner++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            corners[corner][axis] = corner >> axis & 1 ? 0.5F : -0.5F;
        }
    }
    for (size_t face = 0; face < 6; face++) {
        uint32_t axis = (uint32_t)face / 2, side = face & 1;
        uint32_t first = side << axis, u = 1U << (axis + 2 - side) % 3,
                 v = 1U << (axis + 1 + side) % 3;
        const uint32_t quad[] = {first, first | u, first | u | v, first, first | u | v, first | v};
        memcpy(indices + 6 * face, quad, sizeof quad);
    }
    const karst_mesh cube = {.size = sizeof cube,
                             .positions = &corners[0][0],
                             .vertex_capacity = 8,
                             .vertex_count = 8,
                             .indices = indices,
                             .index_capacity = 36,
                             .index_count = 36};
    return karst_renderer_add_mesh(renderer, &cube, id);
}

// A tint multiplies the material's colour, so the palest plain one shows it best.
static karst_material palest_material(karst_world *world) {
    karst_material palest = 1;
    uint32_t best = 0;
    for (uint32_t id = 1; id < karst_world_material_count(world) && id < 256; id++) {
        karst_material_desc desc = describe_material(world, (karst_material)id);
        uint32_t paleness = (uint32_t)desc.colour[0] * desc.colour[1] * desc.colour[2];
        if (desc.opacity == KARST_OPAQUE && desc.emission == 0 && paleness > best) {
            palest = (karst_material)id;
            best = paleness;
        }
    }
    return palest;
}

static frustum turned(float yaw, double pitch) {
    return frustum_around((karst_int3){0, 0, 0},
                          (karst_camera){.yaw = yaw, .pitch = (float)pitch, .fov = 90}, 1, 1);
}

static void place_part(karst_instance *box, const part *shape, const figure *who, double voxel) {
    double stride = 30 * sin(radians(360 * who->walked / STRIDE_METRES));
    frustum body = turned(who->yaw, 0);
    frustum own = turned(who->yaw, shape->nod * who->pitch + shape->swing * stride);
    double offset[3] = {0};
    for (size_t axis = 0; axis < 3; axis++) {
        double scale = (axis == 2 ? -1 : 1) / voxel; // A frustum's third axis points ahead.
        for (size_t i = 0; i < 3; i++) {
            offset[i] += scale * (shape->joint[axis] * body.axes[axis][i] +
                                  shape->middle[axis] * own.axes[axis][i]);
            box->axes[axis][i] = (float)(scale * shape->size[axis] * own.axes[axis][i]);
        }
    }
    box->position =
        moved(who->eye, KARST_VOXELS(offset[0]), KARST_VOXELS(offset[1]), KARST_VOXELS(offset[2]));
    box->tint = shape->tint != 0 ? shape->tint : player_colour(who->id);
}

karst_result crowd_show(crowd *self, karst_renderer *renderer, karst_world *world,
                        karst_frame_desc *frame) {
    if (self->count == 0) {
        return KARST_OK;
    }
    ATTEMPT(self->cube == 0 ? add_cube(renderer, &self->cube) : KARST_OK);
    for (size_t i = 0; i < frame->instance_count; i++) {
        self->drawn[i] = frame->instances[i];
    }
    frame->instances = self->drawn;
    karst_instance box = karst_instance_defaults();
    box.mesh = self->cube;
    box.material = palest_material(world);
    double voxel = karst_world_voxel_size(world);
    for (const figure *who = self->figures; who < self->figures + self->count; who++) {
        // One who stands where the camera is would hide all else.
        bool is_clear = gap(who->eye, frame->camera.eye) > KARST_VOXELS(0.5 / voxel);
        for (size_t i = 0; is_clear && i < FIGURE_PARTS; i++) {
            place_part(&box, &parts[i], who, voxel);
            self->drawn[frame->instance_count++] = box;
        }
    }
    return KARST_OK;
}
