// What the C and the GLSL of GPU meshing agree on: a field's program, and the buffers of a mesh.
#ifndef KARST_RENDER_GPU_MESH_SHARED_H
#define KARST_RENDER_GPU_MESH_SHARED_H

#include "render/shared.h"

#include "render/raster_shared.h"

#ifndef GL_core_profile
typedef struct field_step field_step;
typedef struct field_layer field_layer;
typedef struct field_arguments field_arguments;
typedef struct field_draw_arguments field_draw_arguments;
typedef struct field_counts field_counts;
typedef struct field_vertex field_vertex;
#endif

#define FIELD_BLOCK 8 // Samples, or cells, along the side of what one workgroup takes.
#define FIELD_SURVEY_GROUP 32
#define FIELD_MAX_LAYERS 8192

// A step's operation. Most are those of field/tape.h.
#define STEP_RAMP 0 // b times the sample's index along axis a, plus c.
#define STEP_SEED 1 // a is the seed of the next noise.
#define STEP_ABSOLUTE 2
#define STEP_SQUARE 3
#define STEP_ROOT 4
#define STEP_SINE 5 // Of a, plus b turns.
#define STEP_WRAP 6
#define STEP_ADD 7
#define STEP_SUBTRACT 8
#define STEP_MULTIPLY 9
#define STEP_DIVIDE 10
#define STEP_MIN 11
#define STEP_MAX 12
#define STEP_NOISE_2D 13
#define STEP_NOISE_3D 14
#define STEP_SMOOTH_MIN 15
#define STEP_SMOOTH_MAX 16
#define STEP_LENGTH 17
#define STEP_BRANCH 18

// A code has an operation or a layer's mode in its low byte. Bit READS_REGISTER << n says that
// operand n is the number of a register, and not the bits of a float.
#define CODE_MASK 0xFFU
#define READS_REGISTER 0x100U
#define TARGET_SHIFT 16

struct field_step {
    uint code;
    uint a, b, c;
};

#define LAYER_ADD 0
#define LAYER_SUBTRACT 1
#define LAYER_SPRAY 2

// A brush. The base field is the first layer, which is added to air.
struct field_layer {
    ivec3 low; // The samples that it can change, both ends included.
    uint first_step;
    ivec3 high;
    uint end_step;
    uint code;
    uint value, material; // Operands 0 and 1.
    float width;          // Its blend, or its depth.
};

// What a survey finds of a block and the two samples around it.
#define BLOCK_MIXED 0
#define BLOCK_AIR 1
#define BLOCK_SOLID 2

// Those of field/lattice.h and field/waves.h.
#define NOISE_HASH_X 0x85EBCA77U
#define NOISE_HASH_Y 0xC2B2AE3DU
#define NOISE_HASH_Z 0x27D4EB2FU
#define NOISE_HASH_MIX 0x7FEB352DU
#define NOISE_SLOPE_LIMIT 3.15

#define MESHLET_TRIANGLES 32
#define MESHLETS_ACROSS 256 // So that no count of workgroups passes 65,535.

struct field_counts {
    uint vertices, triangles; // Wanted, whether or not they fit.
    // A VkDrawIndexedIndirectCommand.
    uint indices, instances, first_index, vertex_offset, first_instance;
    // A VkDrawMeshTasksIndirectCommandEXT.
    uint meshlets_across, meshlet_rows, meshlet_layers;
};

struct field_vertex {
    vec3 position; // In cells.
    uint look;     // An octahedral normal in two signed fields of 12 bits, then the material.
};

// Values and materials run along x, then y, over whole blocks. A material is a byte: 0 for air.
struct field_arguments {
    ivec3 samples;
    uint layer_count;
    ivec3 blocks;
    float band;
    device_address cases, layers, steps;
    device_address verdicts, values, materials;
    device_address counts, vertices, indices;
    uint vertex_capacity, triangle_capacity;
    float margin; // More than rounding can move a bound.
};

struct field_draw_arguments {
    raster_lens lens;
    device_address instance;
    device_address vertices, indices, counts;
    device_address palette; // A word for each of the field's materials: the world's.
};

#endif
