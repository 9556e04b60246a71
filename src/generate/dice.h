// Random numbers that belong to a place, so that every chunk that asks gets the same ones.
#ifndef KARST_GENERATE_DICE_H
#define KARST_GENERATE_DICE_H

#include "field/lattice.h"

#include <karst/base.h>

// C leaves open the order of a call's arguments and of an initialiser's, so roll once a statement.
typedef struct karst_dice {
    uint32_t state;
} karst_dice;

static inline karst_dice dice_at(uint32_t seed, karst_int3 place) {
    uint32_t column = lattice_mix(lattice_mix(seed + (uint32_t)place.x) + (uint32_t)place.z);
    return (karst_dice){lattice_mix(column + (uint32_t)place.y)};
}

// A number from `low` up to `high`.
static inline float roll(karst_dice *dice, float low, float high) {
    dice->state += LATTICE_SEED;
    return low + (high - low) * ((float)(int32_t)(lattice_mix(dice->state) >> 8) / (1 << 24));
}

#endif
