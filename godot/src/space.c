// Godot's floats hold positions, but the sums are in doubles, so a voxel's border stays exact.
#include "space.h"

#include <math.h>

typedef struct triple {
    double x, y, z;
} triple;

static double dot(gd_vector3 a, triple b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static triple times(const gd_basis *basis, triple v) {
    return (triple){dot(basis->rows[0], v), dot(basis->rows[1], v), dot(basis->rows[2], v)};
}

static gd_vector3 narrowed(triple v) {
    return (gd_vector3){(float)v.x, (float)v.y, (float)v.z};
}

static gd_basis scaled(gd_basis basis, double factor) {
    for (int i = 0; i < 3; i++) {
        gd_vector3 row = basis.rows[i];
        basis.rows[i] = narrowed((triple){row.x * factor, row.y * factor, row.z * factor});
    }
    return basis;
}

static triple column(gd_basis basis, int axis) {
    return times(&basis, (triple){axis == 0, axis == 1, axis == 2});
}

float kg_length(gd_vector3 vector) {
    return sqrtf(kg_dot(vector, vector));
}

float kg_scale_of(gd_basis basis, int axis) {
    return kg_length(narrowed(column(basis, axis)));
}

kg_space kg_space_of(gd_transform node, double voxel_size) {
    double scale = kg_scale_of(node.basis, 0);
    kg_space space = {.to_global = node, .voxel = scale * voxel_size};
    space.to_global.basis = scaled(node.basis, voxel_size);
    space.turn = scaled(node.basis, 1 / scale);
    space.to_grid = gd_transform3d_affine_inverse(&space.to_global).basis;
    return space;
}

karst_fixed kg_to_fixed(double number) {
    const double out_of_range = 0x1p40;
    return KARST_VOXELS(fabs(number) < out_of_range ? number : out_of_range);
}

static triple to_grid(const kg_space *space, triple position) {
    gd_vector3 origin = space->to_global.origin;
    return times(&space->to_grid,
                 (triple){position.x - origin.x, position.y - origin.y, position.z - origin.z});
}

static karst_point to_point(const kg_space *space, triple position) {
    triple v = to_grid(space, position);
    return (karst_point){kg_to_fixed(v.x), kg_to_fixed(v.y), kg_to_fixed(v.z)};
}

karst_point kg_to_point(const kg_space *space, gd_vector3 position) {
    return to_point(space, (triple){position.x, position.y, position.z});
}

karst_fixed kg_to_length(const kg_space *space, double length) {
    return kg_to_fixed(length / space->voxel);
}

karst_int3 kg_to_direction(const kg_space *space, gd_vector3 direction) {
    triple v = times(&space->to_grid, (triple){direction.x, direction.y, direction.z});
    double factor = 0x1p24 / sqrt(v.x * v.x + v.y * v.y + v.z * v.z);
    if (!(factor > 0 && factor < HUGE_VAL)) {
        return (karst_int3){0, 0, 0};
    }
    return (karst_int3){(int32_t)lround(v.x * factor), (int32_t)lround(v.y * factor),
                        (int32_t)lround(v.z * factor)};
}

karst_int3 kg_to_voxel(const kg_space *space, gd_vector3 position) {
    return kg_voxel_of(kg_to_point(space, position));
}

karst_box kg_to_box(const kg_space *space, gd_aabb box) {
    karst_box all = {0};
    for (int i = 0; i < 8; i++) {
        triple corner = {box.position.x + (double)box.size.x * (i & 1),
                         box.position.y + (double)box.size.y * (i >> 1 & 1),
                         box.position.z + (double)box.size.z * (i >> 2)};
        karst_box one = kg_box_around(kg_voxel_of(to_point(space, corner)), 0);
        all = kg_box_union(all, one);
    }
    return all;
}

void kg_to_corners(const kg_space *space, gd_vector3 centre, gd_vector3 size,
                   karst_point corners[2]) {
    karst_point c = kg_to_point(space, centre);
    karst_point s = {kg_to_length(space, fabsf(size.x)), kg_to_length(space, fabsf(size.y)),
                     kg_to_length(space, fabsf(size.z))};
    corners[0] = (karst_point){c.x - s.x / 2, c.y - s.y / 2, c.z - s.z / 2};
    corners[1] = (karst_point){corners[0].x + s.x, corners[0].y + s.y, corners[0].z + s.z};
}

static gd_vector3 from_grid(const kg_space *space, triple place) {
    triple v = times(&space->to_global.basis, place);
    gd_vector3 origin = space->to_global.origin;
    return narrowed((triple){v.x + origin.x, v.y + origin.y, v.z + origin.z});
}

gd_vector3 kg_from_point(const kg_space *space, karst_point point) {
    const double one = KARST_FIXED_ONE;
    return from_grid(space,
                     (triple){(double)point.x / one, (double)point.y / one, (double)point.z / one});
}

double kg_from_length(const kg_space *space, karst_fixed length) {
    return (double)length / KARST_FIXED_ONE * space->voxel;
}

gd_vector3 kg_from_direction(const kg_space *space, karst_int3 direction) {
    return narrowed(times(&space->turn, (triple){direction.x, direction.y, direction.z}));
}

gd_aabb kg_from_box(const kg_space *space, karst_box box) {
    gd_vector3 low = {INFINITY, INFINITY, INFINITY}, high = {-INFINITY, -INFINITY, -INFINITY};
    for (int i = 0; i < 8; i++) {
        gd_vector3 p =
            from_grid(space, (triple){i & 1 ? box.max.x : box.min.x, i & 2 ? box.max.y : box.min.y,
                                      i & 4 ? box.max.z : box.min.z});
        low = (gd_vector3){MIN(low.x, p.x), MIN(low.y, p.y), MIN(low.z, p.z)};
        high = (gd_vector3){MAX(high.x, p.x), MAX(high.y, p.y), MAX(high.z, p.z)};
    }
    return (gd_aabb){low, {high.x - low.x, high.y - low.y, high.z - low.z}};
}

gd_aabb kg_aabb_of(karst_box box) {
    karst_int3 a = box.min, b = box.max;
    return (gd_aabb){{(float)a.x, (float)a.y, (float)a.z},
                     {(float)(b.x - a.x), (float)(b.y - a.y), (float)(b.z - a.z)}};
}

gd_transform kg_place(const kg_space *space, karst_int3 origin) {
    return (gd_transform){space->to_global.basis,
                          from_grid(space, (triple){origin.x, origin.y, origin.z})};
}

gd_basis kg_to_rotation(const kg_space *space, gd_basis rotation) {
    gd_basis made;
    for (int i = 0; i < 3; i++) {
        gd_vector3 axis = narrowed(column(space->turn, i));
        made.rows[i] =
            narrowed((triple){dot(axis, column(rotation, 0)), dot(axis, column(rotation, 1)),
                              dot(axis, column(rotation, 2))});
    }
    return made;
}
