// Hashes of the points of an integer lattice. Generators are built on them, so they never change.
#ifndef KARST_FIELD_LATTICE_H
#define KARST_FIELD_LATTICE_H

#include <stdint.h>

#define LATTICE_SEED 0x9E3779B1U
#define LATTICE_X 0x85EBCA77U
#define LATTICE_Y 0xC2B2AE3DU
#define LATTICE_Z 0x27D4EB2FU
#define LATTICE_FIRST_MIX 0x7FEB352DU
#define LATTICE_SECOND_MIX 0x846CA68BU

// Chris Wellons's "lowbias32" finaliser.
static inline uint32_t lattice_mix(uint32_t hash) {
    hash = (hash ^ hash >> 16) * LATTICE_FIRST_MIX;
    hash = (hash ^ hash >> 15) * LATTICE_SECOND_MIX;
    return hash ^ hash >> 16;
}

static inline uint32_t lattice_hash(uint32_t seed, uint32_t x, uint32_t y, uint32_t z) {
    return lattice_mix(seed * LATTICE_SEED ^ x * LATTICE_X ^ y * LATTICE_Y ^ z * LATTICE_Z);
}

#endif
