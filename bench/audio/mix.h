// What a peer of the mixer offers.
#ifndef KARST_BENCH_AUDIO_MIX_H
#define KARST_BENCH_AUDIO_MIX_H

#include <stddef.h>

enum { MIX_SOURCES = 32, MIX_BLOCK = 256, MIX_RATE = 48000 };

typedef struct mix_peer {
    // Loops a second of sound for each source. NULL if it cannot render through a head.
    void *(*open)(const float *sounds);
    // `places` has each source's, in metres from the listener, or is NULL to leave them.
    void (*mix)(void *opened, const float *places, float *pairs);
    void (*close)(void *opened);
} mix_peer;

#endif
