// What the harnesses share. Each gives some blocks of the manual the context that their page
// assumes, and asserts what the page says of them. "air/room.inc" is the block `c room` of air.md.
#ifndef KARST_TESTS_DOCS_HARNESS_H
#define KARST_TESTS_DOCS_HARNESS_H

#include "support/worlds.h"

#include <math.h>
#include <stdio.h>

#define check(call) assert_ok(call)

// The voxels whose centres are within 10 of another's.
enum { BALL_OF_10 = 4169 };

// Rock below y = 0 and air above it, for 64 voxels each way.
static inline karst_world *make_floor(void) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    must_apply(world, op_on_box((karst_box){{-64, -64, -64}, {64, 0, 64}}, KARST_FILL, KARST_ROCK));
    return world;
}

// Rock, with a room of `half` voxels each way from the origin.
static inline karst_world *make_room(int32_t half) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    must_apply(world, op_on_box(around_zero(half), KARST_CARVE, KARST_AIR));
    return world;
}

static inline karst_material voxel_at(karst_world *world, int32_t x, int32_t y, int32_t z) {
    karst_material material;
    assert_ok(karst_world_get(world, (karst_int3){x, y, z}, &material));
    return material;
}

static inline karst_field *make_field(const char *text) {
    karst_field *field;
    assert_ok(karst_field_parse(text, strlen(text), "field", NULL, &field));
    return field;
}

// A viewer that sees one chunk around it, and nothing coarser.
static inline karst_viewer_desc short_sighted(void) {
    karst_viewer_desc desc = karst_viewer_defaults();
    desc.detail_radius = 1;
    desc.mip_radius = desc.far_radius = 0;
    return desc;
}

#endif
