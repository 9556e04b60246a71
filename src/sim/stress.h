// Span and weight: the stress in overhangs.
//
// What stands on the ground has the level 0, and the level rises by one with each step sideways or
// down, but not with a step up. The pieces from some level on that join up form a limb, which hangs
// from the faces where it meets the level before, and rests on nothing. That section is treated as
// a beam's: its stress is the greater of weight over area, and bending moment over section modulus.
#ifndef KARST_SIM_STRESS_H
#define KARST_SIM_STRESS_H

#include "sim/survey.h"

enum { MAX_DENSITY = 1 << 16, MAX_STRENGTH = 1 << 24 };

static inline bool face_is_sideways(karst_face face) {
    return face / 2 != KARST_AXIS_Y;
}

// A piece that is being weighed.
typedef struct karst_member {
    uint32_t piece;
    uint32_t first_joint, end_joint;
    uint32_t level;
    uint32_t span;     // Steps sideways from the ground.
    karst_face inward; // The last of its steps, seen from here.
    uint32_t strength; // The mean, in kPa.
    uint32_t limb;     // A member of the same limb. The one that names itself has the sums.
    uint32_t stress;

    // A voxel weighs its density, and levers are in half voxels.
    uint64_t weight, moment;
    uint64_t side_area, top_area, capacity, section_lever; // Of the section of one level.
    int32_t low, high;
} karst_member;

// Where two pieces touch, as the first sees it.
typedef struct karst_joint {
    uint32_t other; // A piece.
    karst_face face;
    uint64_t contact;
} karst_joint;

// Zero it, and set the first two fields.
typedef struct karst_scales {
    karst_survey *survey;
    uint64_t voxel_micrometres;
    bool is_exact;    // See karst_stands().
    bool has_guessed; // It has taken something for ground that the exact scales might not.
    uint64_t frail, frail_revision; // The material_bit() of each that is not firm.

    ARRAY(karst_member) members;
    ARRAY(karst_joint) joints;
    karst_indices order; // The members by level.

    // For necks.
    karst_indices uprights, load, rim;
    ARRAY(uint64_t) sorted;
    uint32_t piles;
} karst_scales;

void karst_scales_release(karst_scales *scales);

// A piece's weight, which is the sum of its voxels' densities, and their means.
typedef struct karst_heft {
    uint64_t weight;
    uint32_t density, strength;
} karst_heft;

karst_heft karst_piece_heft(const karst_survey *survey, uint32_t piece);

// About a * b / divisor, or the highest number if that does not hold it.
uint64_t karst_scaled(uint64_t a, uint64_t b, uint64_t divisor);

// The stress that a weight gives a section, whose capacity is the sum of its voxels' strengths.
uint32_t karst_stress_under(const karst_scales *scales, uint64_t weight, uint64_t capacity);

// Gives a stress to each member: those of some held pieces that overhang, and what they reach.
// Unless it must be `exact`, it first takes sturdy masses for ground, and is content with that if
// nothing then comes near its strength.
void karst_weigh(karst_scales *scales, const karst_indices *seeds, bool exact);

// The greater of a piece's stress as a member and its pressure.
uint32_t karst_piece_stress(const karst_scales *scales, uint32_t piece);

// The member under the highest stress past the breaking point, or NULL.
const karst_member *karst_weakest(const karst_scales *scales);

// Lists the limb of a member's level, with the slivers on it, and marks them as taken.
void karst_take_limb(karst_scales *scales, const karst_member *member, karst_indices *region);

// Marks a region's pieces as taken, and adds the slivers that only they hold.
void karst_take_with_slivers(karst_scales *scales, karst_indices *region);

// Clears the stress of the members in a region.
void karst_forget_limb(karst_scales *scales, const karst_indices *region);

#endif
