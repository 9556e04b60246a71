// The rules of edits, written plainly over a dense array.
#include "edit/model.h"

__extension__ typedef __int128 big;

void model_init(model *m, karst_world *world, karst_box box) {
    *m = (model){.box = box, .voxels = read_voxels(world, box)};
    for (int id = 0; id < MODEL_MATERIALS; id++) {
        m->materials[id] = karst_material_defaults();
        assert_ok(karst_world_get_material(world, (karst_material)id, &m->materials[id]));
    }
}

static bool is_between(karst_fixed value, karst_fixed a, karst_fixed b) {
    return value >= MIN(a, b) && value < MAX(a, b);
}

static karst_point from(karst_point origin, karst_point p) {
    return (karst_point){p.x - origin.x, p.y - origin.y, p.z - origin.z};
}

static int64_t dot(karst_point a, karst_point b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static big square(int64_t value) {
    return (big)value * value;
}

// A capsule is two balls and the cylinder between them.
bool model_shape_holds(const karst_op *op, karst_int3 voxel) {
    karst_point centre = karst_voxel_centre(voxel.x, voxel.y, voxel.z);
    if (op->shape == KARST_SHAPE_BOX) {
        return is_between(centre.x, op->a.x, op->b.x) && is_between(centre.y, op->a.y, op->b.y) &&
               is_between(centre.z, op->a.z, op->b.z);
    }
    karst_point end = op->shape == KARST_SHAPE_SPHERE ? op->a : op->b;
    karst_point p = from(op->a, centre);
    karst_point q = from(end, centre);
    karst_point d = from(op->a, end);
    if (MIN(dot(p, p), dot(q, q)) <= op->radius * op->radius) {
        return true;
    }
    return dot(p, d) > 0 && dot(q, d) < 0 &&
           square(p.y * d.z - p.z * d.y) + square(p.z * d.x - p.x * d.z) +
                   square(p.x * d.y - p.y * d.x) <=
               square(op->radius) * dot(d, d);
}

// The most whole steps along one axis that stay within `depth` along the direction.
static karst_fixed steps_along(int64_t component, karst_point direction, karst_fixed depth) {
    big length_squared = square(direction.x) + square(direction.y) + square(direction.z);
    karst_fixed steps = 0;
    while (square(steps + 1) * length_squared <= square(component * depth)) {
        steps++;
    }
    return component * depth < 0 ? -steps : steps;
}

karst_op model_tool_capsule(const karst_op *tool, karst_hit hit) {
    static const karst_int3 normals[KARST_FACE_NONE + 1] = {{-1, 0, 0}, {1, 0, 0},  {0, -1, 0},
                                                            {0, 1, 0},  {0, 0, -1}, {0, 0, 1}};
    bool is_fill = tool->mode == KARST_FILL;
    karst_int3 start = is_fill ? int3_add(hit.voxel, normals[hit.face]) : hit.voxel;
    karst_fixed depth = is_fill ? -tool->depth : tool->depth;
    karst_point d = {tool->ray.direction.x, tool->ray.direction.y, tool->ray.direction.z};
    karst_op op = *tool;
    op.shape = KARST_SHAPE_CAPSULE;
    op.a = karst_voxel_centre(start.x, start.y, start.z);
    op.b = (karst_point){op.a.x + steps_along(d.x, d, depth), op.a.y + steps_along(d.y, d, depth),
                         op.a.z + steps_along(d.z, d, depth)};
    return op;
}

static void start_op(model *m) {
    memset(m->removed, 0, sizeof m->removed);
    memset(m->added, 0, sizeof m->added);
    memset(m->too_hard, 0, sizeof m->too_hard);
    m->bounds = (karst_box){0};
    m->chunks = 0;
}

static uint64_t chunk_bit(const model *m, karst_int3 chunk) {
    return (uint64_t)1 << box_index(box_coarsen(m->box, 6), chunk);
}

static void set_voxel(model *m, karst_int3 at, karst_material material, uint32_t power) {
    karst_material *voxel = &m->voxels[box_index(m->box, at)];
    const karst_material_desc *old = &m->materials[*voxel];
    if (*voxel == material) {
        return;
    }
    if (old->hardness > power || old->flags & KARST_MATERIAL_INDESTRUCTIBLE) {
        m->too_hard[*voxel]++;
        return;
    }
    m->removed[*voxel] += *voxel != KARST_AIR;
    m->added[material] += material != KARST_AIR;
    m->bounds = box_union(m->bounds, box_cube(at, 1));
    m->chunks |= chunk_bit(m, int3_shift_down(at, 6));
    *voxel = material;
}

void model_apply(model *m, const karst_op *op) {
    start_op(m);
    FOR_EACH_IN_BOX (at, m->box) {
        bool is_air = m->voxels[box_index(m->box, at)] == KARST_AIR;
        bool is_meant = op->mode == KARST_REPLACE || is_air == (op->mode == KARST_FILL);
        if (is_meant && model_shape_holds(op, at)) {
            set_voxel(m, at, op->mode == KARST_CARVE ? KARST_AIR : op->material, op->power);
        }
    }
}

void model_write(model *m, karst_box box, const karst_material *voxels) {
    start_op(m);
    FOR_EACH_IN_BOX (at, box) {
        set_voxel(m, at, *voxels++, KARST_FULL_POWER);
    }
}

bool model_matches_report(const model *m, const karst_report *report) {
    size_t count;
    const karst_material *listed = karst_report_materials(report, &count);
    size_t expected = 0;
    for (karst_material id = 0; id < (karst_material)MODEL_MATERIALS; id++) {
        if (karst_report_removed(report, id) != m->removed[id] ||
            karst_report_added(report, id) != m->added[id] ||
            karst_report_too_hard(report, id) != m->too_hard[id]) {
            return false;
        }
        if (m->removed[id] + m->added[id] + m->too_hard[id] != 0 &&
            (expected == count || listed[expected++] != id)) {
            return false;
        }
    }
    size_t chunk_count;
    const karst_chunk_key *keys = karst_report_chunks(report, &chunk_count);
    uint64_t chunks = 0;
    for (size_t i = 0; i < chunk_count; i++) {
        uint64_t bit = chunk_bit(m, (karst_int3){keys[i].x, keys[i].y, keys[i].z});
        if (bit <= chunks) {
            return false;
        }
        chunks |= bit;
    }
    karst_box bounds = karst_report_bounds(report);
    return expected == count && chunks == m->chunks &&
           memcmp(&bounds, &m->bounds, sizeof bounds) == 0;
}

bool model_matches_world(const model *m, karst_world *world) {
    karst_material *voxels = read_voxels(world, m->box);
    bool same = memcmp(voxels, m->voxels, box_volume(m->box) * sizeof *voxels) == 0;
    free(voxels);
    return same;
}
