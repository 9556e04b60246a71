// Collision: bodies swept through the voxels, and a controller that walks characters over them.
//
// Only materials with KARST_MATERIAL_COLLIDES are solid here, and touching is not overlapping.
// Lengths are karst_fixed, and the results are the same on every machine. Any thread may call any
// function at any time, though only one may use a crowd at once. None waits for a chunk to load, or
// sees half of an edit.
#ifndef KARST_PHYSICS_H
#define KARST_PHYSICS_H

#include <karst/voxel.h>

// Bodies ------------------------------------------------------------------------------------------

#define KARST_MAX_BODY_SIZE 128 // The most voxels that a body may span along one axis.
#define KARST_MAX_SWEEP 4096    // The most voxels that one sweep may move along one axis.
#define KARST_NORMAL_ONE 16384  // The length of a contact's normal.

typedef enum karst_body_shape {
    KARST_BODY_CYLINDER, // Upright, with flat ends. Its position is the middle of its foot.
    KARST_BODY_BOX,      // Along the axes. Its position is its centre.
    KARST_BODY_SPHERE,   // Its position is its centre.
} karst_body_shape;

// A shape to sweep. This struct will not grow.
typedef struct karst_body {
    karst_body_shape shape;
    karst_fixed radius;    // Of a cylinder or a sphere.
    karst_fixed height;    // Of a cylinder.
    karst_point half_size; // Of a box.
} karst_body;

// Upright, with its position in the middle of its foot.
static inline karst_body karst_cylinder_body(karst_fixed radius, karst_fixed height) {
    karst_body body = {KARST_BODY_CYLINDER, radius, height, {0, 0, 0}};
    return body;
}

// Along the axes, around its position.
static inline karst_body karst_box_body(karst_point half_size) {
    karst_body body = {KARST_BODY_BOX, 0, 0, half_size};
    return body;
}

// Around its position.
static inline karst_body karst_sphere_body(karst_fixed radius) {
    karst_body body = {KARST_BODY_SPHERE, radius, 0, {0, 0, 0}};
    return body;
}

typedef enum karst_contact_outcome {
    KARST_CONTACT_NONE,     // Nothing is in the way.
    KARST_CONTACT_HIT,      // The sweep stopped against a solid voxel.
    KARST_CONTACT_INSIDE,   // The body overlaps a solid voxel where it starts.
    KARST_CONTACT_UNLOADED, // The body starts in an unloaded chunk, or stopped against one.
} karst_contact_outcome;

// What a body met. This struct will not grow.
typedef struct karst_contact {
    karst_contact_outcome outcome;
    karst_material material; // The voxel's; air if it is not loaded.
    karst_point position;    // Where the body ends.
    karst_int3 voxel;        // A voxel that is in the way.
    karst_int3 normal;       // Out of that voxel, towards the body. Zero unless a sweep stopped.
} karst_contact;

// Asks whether a body fits at a position. The outcome is never KARST_CONTACT_HIT.
KARST_API karst_result karst_world_overlap(karst_world *world, const karst_body *body,
                                           karst_point position, karst_contact *contact);

// Moves a body along a line, as far as it fits. The line is followed in steps of 1/256 voxel along
// its longest axis, with the other two rounded to the nearest, and the body ends on the last step
// before the first that overlaps anything. So it may start in contact, and slide along or leave.
KARST_API karst_result karst_world_sweep(karst_world *world, const karst_body *body,
                                         karst_point from, karst_point motion,
                                         karst_contact *contact);

// Characters --------------------------------------------------------------------------------------

#define KARST_MAX_CHARACTER_RADIUS 16 // In voxels.
#define KARST_MAX_SPEED 4096          // In voxels a second, along one axis.
#define KARST_FULL_SPEED 4096         // The input that asks for a controller's `speed`.

// A kind of character: an upright cylinder, and how it moves. Speeds are in karst_fixed a second,
// and accelerations in karst_fixed a second squared. The defaults are given in metres.
typedef struct karst_controller_desc {
    uint32_t size;
    uint32_t tick_rate;           // Steps a second, from 10 to 1,000. 60.
    karst_fixed radius;           // 0.3.
    karst_fixed height;           // 1.8.
    karst_fixed step_height;      // The highest ledge that it walks up. 0.5, or a voxel of up to 1.
    karst_fixed lift_height;      // How far up it is lifted when it is buried. 4.
    karst_fixed speed;            // 4.5.
    karst_fixed acceleration;     // On the ground, for starting and stopping alike. 45.
    karst_fixed air_acceleration; // 12.
    karst_fixed gravity;          // Downwards. 20.
    karst_fixed jump_speed;       // 7.1, which clears 1.2.
    karst_fixed fall_speed;       // The fastest that gravity makes it. 55.
    karst_fixed swim_speed;       // 2. With 0 it walks on the bed of any liquid.
    uint32_t flow_rate; // The simulation's ticks a second, which set the speed of currents. 30.
    uint8_t reserved[4];
} karst_controller_desc;

// Fills the `size` bytes of a description with a person, for voxels of `voxel_size` metres.
KARST_API void karst_controller_init(karst_controller_desc *desc, size_t size, float voxel_size);

static inline karst_controller_desc karst_controller_defaults(float voxel_size) {
    karst_controller_desc desc;
    karst_controller_init(&desc, sizeof desc, voxel_size);
    return desc;
}

// What the last step left a character doing.
enum {
    KARST_CHARACTER_GROUNDED = 1 << 0, // It stands on the ground, and can jump.
    KARST_CHARACTER_SLIPPING = 1 << 1, // It is sliding off ground that is too steep.
    KARST_CHARACTER_AT_WALL = 1 << 2,  // A wall turned or stopped it.
    KARST_CHARACTER_AT_CEILING = 1 << 3,
    KARST_CHARACTER_LIFTED = 1 << 4,   // It was inside something solid, and has been moved out.
    KARST_CHARACTER_BURIED = 1 << 5,   // It is inside something solid with no way out, and waits.
    KARST_CHARACTER_HELD = 1 << 6,     // The step needed an unloaded chunk, so it has not moved.
    KARST_CHARACTER_SWIMMING = 1 << 7, // It is in liquid up to its chest, and floats.
};

// All of one character's state, with no pointer and no padding: copy it to save it, send it or
// rewind it. A later release's may be longer, so in a save put it last, or go by its `size`. A game
// may set the position, to teleport, and the velocity, to push.
typedef struct karst_character {
    uint32_t size;
    uint32_t flags;       // KARST_CHARACTER_*.
    karst_point position; // The middle of its foot.
    karst_point velocity; // In karst_fixed a second. It may lean on a wall at the speed asked for.
    karst_int3 carry;     // Motion too small to have been made yet, in karst_fixed / tick_rate.
    // Add this to the height of a camera or a model, and it glides over steps. It decays to 0.
    int32_t view_offset;
} karst_character;

// A character at rest.
static inline karst_character karst_character_at(karst_point position) {
    karst_character character = {sizeof(karst_character), 0, position, {0, 0, 0}, {0, 0, 0}, 0};
    return character;
}

// What a character wants to do in one step.
typedef struct karst_character_input {
    uint32_t size;
    // The velocity along the world's axes. A vector of length KARST_FULL_SPEED walks, and a longer
    // one runs; each part may be up to 16 times that.
    int32_t x, z;
    bool jump; // Jumps if it is on the ground. A swimmer rises, and at a bank climbs out.
    bool dive; // A swimmer goes down.
    uint8_t reserved[2];
} karst_character_input;

// The input to move along x and z, where a length of KARST_FULL_SPEED walks.
static inline karst_character_input karst_walk(int32_t x, int32_t z, bool jump) {
    karst_character_input input = {sizeof(karst_character_input), x, z, jump, false, {0, 0}};
    return input;
}

// Moves any number of characters of one kind through one world. It never changes, so threads may
// share it, and a character may pass from one controller to another, as it does to crouch.
typedef struct karst_controller karst_controller;

// `desc` may be NULL for the defaults. The caller owns the controller, and destroys it before the
// world. Destroying NULL is allowed.
KARST_API karst_result karst_controller_create(karst_world *world,
                                               const karst_controller_desc *desc,
                                               karst_controller **controller);
KARST_API void karst_controller_destroy(karst_controller *controller);

// Advances a character by one tick. It fails, and changes nothing, only for a character or an input
// that is malformed or past a limit.
KARST_API karst_result karst_controller_step(const karst_controller *controller,
                                             karst_character *character,
                                             const karst_character_input *input);

// Crowds ------------------------------------------------------------------------------------------

#define KARST_MAX_CROWD 262144 // In characters.

// Steps many characters of one kind, faster than a call for each and with the same results. It
// keeps a copy of the voxels round each place in the array, and none of a character's state: they
// may be added, reordered or rewound at any time. One thread at a time may use a crowd.
typedef struct karst_crowd karst_crowd;

// The caller owns the crowd, and destroys it before the controller. Destroying NULL is allowed.
KARST_API karst_result karst_crowd_create(const karst_controller *controller, size_t capacity,
                                          karst_crowd **crowd);
KARST_API void karst_crowd_destroy(karst_crowd *crowd);

// Advances up to `capacity` characters by one tick. A stride is the bytes from one character or
// input to the next, so they may lie in the game's own structs. If one is refused then none is
// changed. Another thread's edit may come between two characters.
KARST_API karst_result karst_crowd_step(karst_crowd *crowd, size_t count,
                                        karst_character *characters, size_t character_stride,
                                        const karst_character_input *inputs, size_t input_stride);

#endif
