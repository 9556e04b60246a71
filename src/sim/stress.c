// Weighing overhangs.
#include "sim/stress.h"

#include "base/wide.h"
#include "sim/footing.h"

enum {
    HORIZON = 2048,   // What lies beyond this many members, apart from the seeds, is ground.
    MAX_POLE = 64,    // Slivers, one on another.
    HALF_VOXELS = 16, // In a brick's edge.
    // A mass takes in the first chunks of a thick beam, whose rest then shows more than this.
    NOTABLE_STRESS = KARST_BREAKING_STRESS / 16,
};

#define NO_LEVEL UINT32_MAX

void karst_scales_release(karst_scales *scales) {
    ARRAY_RELEASE(scales->survey->heap, &scales->members);
    ARRAY_RELEASE(scales->survey->heap, &scales->joints);
    ARRAY_RELEASE(scales->survey->heap, &scales->order);
    ARRAY_RELEASE(scales->survey->heap, &scales->uprights);
    ARRAY_RELEASE(scales->survey->heap, &scales->load);
    ARRAY_RELEASE(scales->survey->heap, &scales->rim);
    ARRAY_RELEASE(scales->survey->heap, &scales->sorted);
}

// Gathering the members ---------------------------------------------------------------------------

// NULL if the piece is not one.
static karst_member *member_of(const karst_scales *scales, uint32_t piece) {
    uint32_t index = piece_at(scales->survey, piece)->member;
    return index < scales->members.count && scales->members.items[index].piece == piece
               ? &scales->members.items[index]
               : NULL;
}

karst_heft karst_piece_heft(const karst_survey *survey, uint32_t piece) {
    const karst_part *part = piece_at(survey, piece);
    karst_brick brick = site_brick(part->site);
    uint64_t weight = 0, strength = 0;
    uint32_t total = 0;
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        const karst_material_desc *desc =
            survey_material(survey, brick_layer_material(brick, layer));
        karst_mask voxels = brick_layer_voxels(brick, layer);
        voxels = mask_and(&voxels, &part->voxels);
        uint32_t count = mask_count(&voxels);
        weight += (uint64_t)count * MIN(desc->density, MAX_DENSITY);
        strength += (uint64_t)count * MIN(desc->strength, MAX_STRENGTH);
        total += count;
    }
    total = MAX(total, 1);
    return (karst_heft){weight, (uint32_t)(weight / total), (uint32_t)(strength / total)};
}

static void enrol(karst_scales *scales, uint32_t piece) {
    karst_survey *survey = scales->survey;
    size_t index = scales->members.count;
    if (!member_of(scales, piece) && !karst_stands(scales, piece) &&
        survey_accepts(survey, ARRAY_RESERVE(survey->heap, &scales->members, index + 1))) {
        piece_at(survey, piece)->member = (uint32_t)index;
        karst_heft heft = karst_piece_heft(survey, piece);
        scales->members.items[scales->members.count++] = (karst_member){.piece = piece,
                                                                        .level = NO_LEVEL,
                                                                        .strength = heft.strength,
                                                                        .limb = (uint32_t)index,
                                                                        .weight = heft.weight};
        survey->work++;
    }
}

// Lists a member's joints, and says whether one of them is with the ground.
static bool find_joints(karst_scales *scales, uint32_t piece) {
    karst_survey *survey = scales->survey;
    bool is_rooted = false;
    for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
        uint32_t touching[MAX_TOUCHING];
        size_t count = karst_survey_touching(survey, piece, face, touching);
        if (!survey_accepts(survey, ARRAY_RESERVE(survey->heap, &scales->joints,
                                                  scales->joints.count + count))) {
            break;
        }
        for (size_t i = 0; i < count; i++) {
            const karst_part *other = piece_at(survey, touching[i]);
            if (other->bears) {
                uint64_t contact =
                    piece_at(survey, piece)->faces[face] & other->faces[face_opposite(face)];
                scales->joints.items[scales->joints.count++] =
                    (karst_joint){touching[i], face, contact};
                is_rooted |= karst_stands(scales, touching[i]);
            }
        }
    }
    return is_rooted;
}

// The search ends where it meets the ground, or it would follow a cave's whole ceiling.
static void gather(karst_scales *scales, const karst_indices *seeds) {
    scales->members.count = scales->joints.count = scales->order.count = 0;
    for (size_t i = 0; i < seeds->count; i++) {
        if (piece_at(scales->survey, seeds->items[i])->verdict != VERDICT_TAKEN) {
            enrol(scales, seeds->items[i]);
        }
    }
    size_t seed_count = scales->members.count;
    for (size_t next = 0; next < MIN(scales->members.count, seed_count + HORIZON); next++) {
        uint32_t first = (uint32_t)scales->joints.count;
        bool goes_on = !find_joints(scales, scales->members.items[next].piece) || next < seed_count;
        scales->members.items[next].first_joint = first;
        scales->members.items[next].end_joint = (uint32_t)scales->joints.count;
        for (size_t i = first; i < scales->joints.count; i++) {
            if (goes_on || scales->joints.items[i].face == KARST_FACE_NEGATIVE_Y) {
                enrol(scales, scales->joints.items[i].other);
            }
        }
    }
    scales->members.count = MIN(scales->members.count, seed_count + HORIZON);
}

// Levels ------------------------------------------------------------------------------------------

static void settle(karst_scales *scales, karst_member *member, uint32_t level, uint32_t span,
                   karst_face inward) {
    if (member && member->level == NO_LEVEL) {
        member->level = level;
        member->span = span + face_is_sideways(inward);
        member->inward = inward;
        survey_push(scales->survey, &scales->order, (uint32_t)(member - scales->members.items));
    }
}

// Whatever is not a member has the level 0.
static void settle_by_ground(karst_scales *scales, uint32_t level) {
    for (size_t i = 0; i < scales->members.count; i++) {
        karst_member *member = &scales->members.items[i];
        for (uint32_t j = member->first_joint; j < member->end_joint; j++) {
            const karst_joint *joint = &scales->joints.items[j];
            if ((joint->face != KARST_FACE_NEGATIVE_Y) == level &&
                !member_of(scales, joint->other)) {
                settle(scales, member, level, 0, joint->face);
            }
        }
    }
}

// Settles the neighbours of a member that lie above it, or those that do not.
static void settle_around(karst_scales *scales, size_t place, bool above) {
    const karst_member *member = &scales->members.items[scales->order.items[place]];
    for (uint32_t j = member->first_joint; j < member->end_joint; j++) {
        const karst_joint *joint = &scales->joints.items[j];
        if ((joint->face == KARST_FACE_POSITIVE_Y) == above) {
            settle(scales, member_of(scales, joint->other), member->level + !above, member->span,
                   face_opposite(joint->face));
        }
    }
}

static void find_levels(karst_scales *scales) {
    settle_by_ground(scales, 0);
    size_t first = 0;
    for (uint32_t level = 0; level == 0 || first < scales->order.count; level++) {
        for (size_t place = first; place < scales->order.count; place++) {
            settle_around(scales, place, true);
        }
        size_t end = scales->order.count;
        if (level == 0) {
            settle_by_ground(scales, 1);
        }
        for (; first < end; first++) {
            settle_around(scales, first, false);
        }
    }
}

// Sections ----------------------------------------------------------------------------------------

static karst_member *limb_of(karst_scales *scales, karst_member *member) {
    karst_member *members = scales->members.items;
    while (&members[member->limb] != member) {
        member->limb = members[member->limb].limb;
        member = &members[member->limb];
    }
    return member;
}

// How far the middle of a member lies from the ground, along its steps.
static uint64_t lever_of(const karst_survey *survey, const karst_member *member) {
    karst_box box = mask_bounds(&piece_at(survey, member->piece)->voxels);
    int32_t middle =
        member->inward < KARST_FACE_NEGATIVE_Y ? box.min.x + box.max.x : box.min.z + box.max.z;
    int32_t short_of_end = !face_is_sideways(member->inward) ? HALF_VOXELS / 2
                           : member->inward & 1              ? middle
                                                             : HALF_VOXELS - middle;
    return member->span != 0 ? (uint64_t)member->span * HALF_VOXELS - (uint64_t)short_of_end : 0;
}

static void join_limbs(karst_scales *scales, karst_member *member) {
    for (uint32_t j = member->first_joint; j < member->end_joint; j++) {
        karst_member *other = member_of(scales, scales->joints.items[j].other);
        if (!other || other->level < member->level) {
            continue;
        }
        karst_member *ours = limb_of(scales, member);
        karst_member *theirs = limb_of(scales, other);
        if (ours != theirs) {
            theirs->limb = ours->limb;
            ours->weight += theirs->weight;
            ours->moment += theirs->moment;
        }
    }
}

static void add_to_section(karst_scales *scales, karst_member *member) {
    karst_member *limb = limb_of(scales, member);
    int32_t floor = 8 * site_place(piece_at(scales->survey, member->piece)->site).y;
    for (uint32_t j = member->first_joint; j < member->end_joint; j++) {
        const karst_joint *joint = &scales->joints.items[j];
        const karst_member *other = member_of(scales, joint->other);
        if (other && other->level >= member->level) {
            continue;
        }
        uint64_t area = count_bits(joint->contact);
        limb->capacity +=
            area * (other ? MIN(other->strength, member->strength) : member->strength);
        if (!face_is_sideways(joint->face)) {
            limb->top_area += area;
            continue;
        }
        karst_box extent = mask_bounds(&(karst_mask){{joint->contact}});
        bool is_across_x = joint->face < KARST_FACE_NEGATIVE_Y; // Its rows then run upwards.
        int32_t low = floor + (is_across_x ? extent.min.x : extent.min.y);
        int32_t high = floor + (is_across_x ? extent.max.x : extent.max.y);
        limb->low = limb->side_area != 0 ? MIN(limb->low, low) : low;
        limb->high = limb->side_area != 0 ? MAX(limb->high, high) : high;
        limb->side_area += area;
        limb->section_lever += area * HALF_VOXELS * (other ? other->span : 0);
    }
}

uint64_t karst_scaled(uint64_t a, uint64_t b, uint64_t divisor) {
    karst_wide product = wide_multiply(a, b);
    for (; product.high != 0; divisor >>= 1) {
        product = (karst_wide){product.low >> 1 | product.high << 63, product.high >> 1};
    }
    return divisor != 0 ? product.low / divisor : UINT64_MAX;
}

// With gravity at 9.81 m/s², the force is over a voxel's face, in Pa. The capacity is in kPa.
uint32_t karst_stress_under(const karst_scales *scales, uint64_t weight, uint64_t capacity) {
    uint64_t force = karst_scaled(weight, 981 * scales->voxel_micrometres, 100000000);
    return (uint32_t)MIN(karst_scaled(force, KARST_BREAKING_STRESS / 1000, capacity), UINT32_MAX);
}

// A rectangle's section modulus is its area times a sixth of its depth.
static uint32_t stress_of(const karst_scales *scales, const karst_member *limb) {
    uint64_t load = limb->weight;
    if (limb->side_area > limb->top_area) {
        uint64_t inside = karst_scaled(limb->weight, limb->section_lever, limb->side_area);
        uint64_t moment = limb->moment - MIN(inside, limb->moment);
        load = MAX(load, karst_scaled(moment, 3, (uint64_t)(limb->high - limb->low)));
    }
    return karst_stress_under(scales, load, limb->capacity);
}

static void weigh_level(karst_scales *scales, const uint32_t *indices, size_t count) {
    karst_member *members = scales->members.items;
    for (size_t i = 0; i < count; i++) {
        karst_member *member = &members[indices[i]];
        member->moment = member->weight * lever_of(scales->survey, member);
    }
    for (size_t i = 0; i < count; i++) {
        join_limbs(scales, &members[indices[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        add_to_section(scales, &members[indices[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        members[indices[i]].stress = stress_of(scales, limb_of(scales, &members[indices[i]]));
    }
}

// A limb's sums lie with a member of its lowest level, so each section starts from zero.
static void weigh(karst_scales *scales, const karst_indices *seeds) {
    gather(scales, seeds);
    find_levels(scales);
    const karst_member *members = scales->members.items;
    const uint32_t *order = scales->order.items;
    for (size_t end = scales->order.count; end > 0 && members[order[end - 1]].level > 0;) {
        size_t first = end - 1;
        while (first > 0 && members[order[first - 1]].level == members[order[first]].level) {
            first--;
        }
        weigh_level(scales, order + first, end - first);
        end = first;
    }
}

void karst_weigh(karst_scales *scales, const karst_indices *seeds, bool exact) {
    scales->is_exact = exact;
    scales->has_guessed = false;
    scales->uprights.count = 0;
    weigh(scales, seeds);
    for (size_t i = 0; i < scales->members.count && scales->has_guessed && !scales->is_exact; i++) {
        if (scales->members.items[i].stress > NOTABLE_STRESS) {
            scales->is_exact = true;
            karst_forget_footings(scales);
            weigh(scales, seeds);
        }
    }
}

uint32_t karst_piece_stress(const karst_scales *scales, uint32_t piece) {
    const karst_member *member = member_of(scales, piece);
    return MAX(member ? member->stress : 0, piece_at(scales->survey, piece)->pressure);
}

// Breaking ----------------------------------------------------------------------------------------

const karst_member *karst_weakest(const karst_scales *scales) {
    const karst_member *weakest = NULL;
    for (size_t i = 0; i < scales->order.count; i++) {
        const karst_member *member = &scales->members.items[scales->order.items[i]];
        if (member->stress > (weakest ? weakest->stress : KARST_BREAKING_STRESS)) {
            weakest = member;
        }
    }
    return weakest;
}

static bool touches_load_bearer(karst_survey *survey, uint32_t piece) {
    for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
        uint32_t touching[MAX_TOUCHING];
        for (size_t i = karst_survey_touching(survey, piece, face, touching); i-- > 0;) {
            if (piece_at(survey, touching[i])->bears) {
                return true;
            }
        }
    }
    return false;
}

// Whether a sliver touches what bears load, or stands on slivers that lead down to that.
static bool is_held_otherwise(karst_survey *survey, uint32_t piece) {
    for (uint32_t depth = 0; depth < MAX_POLE && !touches_load_bearer(survey, piece); depth++) {
        uint32_t below[MAX_TOUCHING];
        if (karst_survey_touching(survey, piece, KARST_FACE_NEGATIVE_Y, below) == 0) {
            return false;
        }
        piece = below[0];
    }
    return true;
}

// Takes what touches the first `count` pieces of a region and is a member from `level` on, or with
// NO_LEVEL is a sliver that nothing else holds.
static void take_around(karst_scales *scales, karst_indices *region, size_t count, uint32_t level) {
    karst_survey *survey = scales->survey;
    for (size_t next = 0; next < MIN(region->count, count); next++) {
        for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
            uint32_t touching[MAX_TOUCHING];
            size_t found = karst_survey_touching(survey, region->items[next], face, touching);
            for (size_t i = 0; i < found; i++) {
                const karst_member *member = member_of(scales, touching[i]);
                if (level != NO_LEVEL ? member && member->level >= level
                                      : !piece_at(survey, touching[i])->bears &&
                                            !is_held_otherwise(survey, touching[i])) {
                    piece_at(survey, touching[i])->verdict = VERDICT_TAKEN;
                    survey_push(survey, region, touching[i]);
                }
            }
        }
    }
}

void karst_take_with_slivers(karst_scales *scales, karst_indices *region) {
    for (size_t i = 0; i < region->count; i++) {
        piece_at(scales->survey, region->items[i])->verdict = VERDICT_TAKEN;
    }
    take_around(scales, region, 4 * region->count, NO_LEVEL);
}

void karst_take_limb(karst_scales *scales, const karst_member *member, karst_indices *region) {
    region->count = 0;
    piece_at(scales->survey, member->piece)->verdict = VERDICT_TAKEN;
    survey_push(scales->survey, region, member->piece);
    take_around(scales, region, SIZE_MAX, member->level);
    karst_take_with_slivers(scales, region);
}

void karst_forget_limb(karst_scales *scales, const karst_indices *region) {
    for (size_t i = 0; i < region->count; i++) {
        karst_member *member = member_of(scales, region->items[i]);
        if (member) {
            member->stress = 0;
        }
    }
}
