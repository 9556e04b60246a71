// Swatches. Merging starts with all in one group, and keeps cutting the group that has the largest
// error in two, at the mean of the trait in which it varies most.
#include "format/swatch.h"

#include "base/bits.h"
#include "base/error.h"

#include <stdio.h>
#include <string.h>

static uint16_t in_steps(float value) {
    return (uint16_t)MIN(value * SWATCH_ONE + 0.5F, UINT16_MAX);
}

karst_swatch karst_swatch_of(const karst_material_desc *desc) {
    uint8_t alpha = desc->opacity == KARST_TRANSLUCENT ? MIN(desc->colour[3], 254) : 255;
    return (karst_swatch){{desc->colour[0], desc->colour[1], desc->colour[2], alpha},
                          in_steps(desc->roughness),
                          in_steps(desc->emission)};
}

static void add_to_name(char *name, const char *trait, uint32_t value) {
    size_t length = strlen(name);
    (void)snprintf(name + length, KARST_MATERIAL_NAME_MAX + 1 - length, "-%s%u", trait, value);
}

void karst_swatch_material(karst_swatch swatch, karst_material_desc *desc) {
    *desc = karst_material_defaults();
    memcpy(desc->colour, swatch.colour, sizeof desc->colour);
    (void)snprintf(desc->name, sizeof desc->name, "rgb-%02x%02x%02x", swatch.colour[0],
                   swatch.colour[1], swatch.colour[2]);
    if (swatch.colour[3] != 255) {
        desc->opacity = KARST_TRANSLUCENT;
        add_to_name(desc->name, "alpha", swatch.colour[3]);
    }
    if (swatch.roughness != SWATCH_MATT) {
        desc->roughness = (float)swatch.roughness / SWATCH_ONE;
        add_to_name(desc->name, "rough", swatch.roughness);
    }
    if (swatch.emission != 0) {
        desc->emission = (float)swatch.emission / SWATCH_ONE;
        add_to_name(desc->name, "glow", swatch.emission);
    }
}

// Merging -----------------------------------------------------------------------------------------

enum { RED, GREEN, BLUE, ALPHA, ROUGHNESS, EMISSION, IS_CLEAR, GLOWS, TRAITS };

// How much a step in each trait shows. The last two keep glass and lamps apart from plain colours.
static const double SALIENCE[TRAITS] = {3, 4, 2, 2, 0.25, 1.0 / 64, 1e9, 1e9};

static int64_t trait_of(karst_swatch swatch, size_t trait) {
    const int64_t traits[TRAITS] = {swatch.colour[0],        swatch.colour[1],    swatch.colour[2],
                                    swatch.colour[3],        swatch.roughness,    swatch.emission,
                                    swatch.colour[3] != 255, swatch.emission != 0};
    return traits[trait];
}

// Grows slowly with the voxels, so that a small accent keeps its colour beside a large wall.
static int64_t weight_of(const karst_swatch_use *use) {
    int64_t digits = highest_bit(use->voxels) + 1;
    return digits * digits;
}

typedef struct group {
    karst_swatch_use **members;
    size_t count;
    int64_t weight, sums[TRAITS];
    size_t widest; // The trait to cut it by.
    double error;  // In that trait. 0 if the members are all equal.
} group;

static group gather(karst_swatch_use **members, size_t count) {
    group made = {.members = members, .count = count};
    for (size_t i = 0; i < count; i++) {
        made.weight += weight_of(members[i]);
        for (size_t trait = 0; trait < TRAITS; trait++) {
            made.sums[trait] += weight_of(members[i]) * trait_of(members[i]->swatch, trait);
        }
    }
    for (size_t trait = 0; trait < TRAITS; trait++) {
        double mean = (double)made.sums[trait] / (double)made.weight, error = 0;
        for (size_t i = 0; i < count; i++) {
            double offset = (double)trait_of(members[i]->swatch, trait) - mean;
            error += SALIENCE[trait] * (double)weight_of(members[i]) * offset * offset;
        }
        made.widest = error > made.error ? trait : made.widest;
        made.error = MAX(made.error, error);
    }
    return made;
}

static group cut(group *whole) {
    size_t below = 0;
    for (size_t i = 0; i < whole->count; i++) {
        karst_swatch_use *member = whole->members[i];
        if (trait_of(member->swatch, whole->widest) * whole->weight < whole->sums[whole->widest]) {
            whole->members[i] = whole->members[below];
            whole->members[below++] = member;
        }
    }
    group above = gather(whole->members + below, whole->count - below);
    *whole = gather(whole->members, below);
    return above;
}

static karst_swatch mean_of(const group *members) {
    uint16_t means[TRAITS];
    for (size_t trait = 0; trait < TRAITS; trait++) {
        means[trait] = (uint16_t)((members->sums[trait] + members->weight / 2) / members->weight);
    }
    return (karst_swatch){
        {(uint8_t)means[RED], (uint8_t)means[GREEN], (uint8_t)means[BLUE], (uint8_t)means[ALPHA]},
        means[ROUGHNESS],
        means[EMISSION]};
}

static size_t divide(group *groups, size_t most) {
    for (size_t count = 1; count < most; count++) {
        group *worst = groups;
        for (size_t i = 1; i < count; i++) {
            worst = groups[i].error > worst->error ? &groups[i] : worst;
        }
        if (worst->error == 0) {
            return count;
        }
        groups[count] = cut(worst);
    }
    return most;
}

karst_result karst_swatches_merge(karst_heap *heap, karst_swatch_use *uses, size_t count,
                                  karst_swatch *palette, size_t *palette_size) {
    size_t most = MIN(*palette_size, count);
    *palette_size = 0;
    if (most == 0) {
        return KARST_OK;
    }
    size_t bytes = most * sizeof(group) + count * sizeof(karst_swatch_use *);
    group *groups = karst_allocate(heap, bytes);
    if (!groups) {
        return FAIL_MEMORY();
    }
    karst_swatch_use **members = (karst_swatch_use **)(groups + most);
    for (size_t i = 0; i < count; i++) {
        members[i] = &uses[i];
    }
    groups[0] = gather(members, count);
    *palette_size = divide(groups, most);
    for (uint32_t entry = 0; entry < *palette_size; entry++) {
        palette[entry] = mean_of(&groups[entry]);
        for (size_t i = 0; i < groups[entry].count; i++) {
            groups[entry].members[i]->entry = entry;
        }
    }
    karst_release(heap, groups, bytes);
    return KARST_OK;
}
