// Asking about liquids: how much there is, how deep, where it goes and what it holds up.
//
// Pour with KARST_FILL, and let it flow with karst_world_tick(); karst_report_liquid() keeps the
// ledger. Any thread may call these functions. They fail with KARST_ERROR_NOT_LOADED if the place
// that they are asked about is not in memory, and treat unloaded space beyond that as a wall.
#ifndef KARST_LIQUID_H
#define KARST_LIQUID_H

#include <karst/voxel.h>

#define KARST_MAX_LIQUID_DEPTH 1024 // Voxels. A surface or a bed is looked for no farther.
#define KARST_MAX_FLOAT_SIZE 128    // Voxels along an axis.

// Sums each liquid in a box, by material, for the ids below `capacity`. KARST_LIQUID_FULL is one
// voxel. Other materials get 0.
KARST_API karst_result karst_world_measure_liquids(karst_world *world, karst_box box,
                                                   uint64_t *volumes, size_t capacity);

// Gives the fill level of each voxel of a box, x fastest, then y, then z. Air has 0, and all that
// is not liquid is full.
KARST_API karst_result karst_world_read_fills(karst_world *world, karst_box box, uint8_t *fills);

// The liquid at a point. Where there is none, all of it is zero.
typedef struct karst_liquid_sample {
    uint32_t size;
    karst_material liquid;
    karst_fixed depth;  // Of the point, under the surface or a roof.
    karst_fixed to_bed; // From the point down to the bed, or to the end of a fall.
    // In karst_fixed a tick. It is worked out from the slope of the surface, so it is zero in a
    // full pipe, and straight down in a fall.
    karst_int3 flow;
    uint8_t reserved[4];
} karst_liquid_sample;

// Set `sample->size` first.
KARST_API karst_result karst_world_sample_liquid(karst_world *world, karst_point point,
                                                 karst_liquid_sample *sample);

// The liquid that an upright box takes the place of. Push the body up at `centre` with `mass` times
// its gravity, and drag it towards `flow`.
typedef struct karst_buoyancy {
    uint32_t size;
    double share;       // Of the box that is under the surface, from 0 to 1.
    double mass;        // In kg.
    karst_point centre; // Of that mass, or of the box if there is none.
    karst_int3 flow;    // At the centre.
    uint8_t reserved[4];
} karst_buoyancy;

// `low` and `high` are the box's corners. Set `buoyancy->size` first.
KARST_API karst_result karst_world_buoyancy(karst_world *world, karst_point low, karst_point high,
                                            karst_buoyancy *buoyancy);

#endif
