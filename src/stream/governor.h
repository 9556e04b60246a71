// Keeping to the memory budgets, by scaling the viewers' radii.
#ifndef KARST_STREAM_GOVERNOR_H
#define KARST_STREAM_GOVERNOR_H

#include "stream/consumer.h"

#include <stddef.h>

// Where the radii were grown from. With no shrinks, nowhere.
typedef struct karst_growth {
    uint32_t shrinks;
    float pressure;
} karst_growth;

// Zero it to start.
typedef struct karst_governor {
    karst_consumer *consumers;
    uint32_t shrinks;
    float pressure;      // As last measured.
    bool is_full;        // The world's own bytes were then above 90% of their budget.
    karst_growth trial;  // The last step, if it grew and its chunks have yet to arrive.
    karst_growth futile; // The last that had to be taken back.
} karst_governor;

typedef struct karst_memory_use {
    size_t bytes, budget;
    size_t leaving_bytes; // The part of `bytes` that is already on its way out.
    bool is_planned;      // The shells have all been planned at the present scale.
    bool is_loaded;       // Nothing is waiting.
} karst_memory_use;

// What the detail and mip radii are multiplied by.
float karst_governor_scale(const karst_governor *governor);

// Measures the pressure, and takes at most one step.
void karst_governor_adjust(karst_governor *governor, const karst_memory_use *use);

#endif
