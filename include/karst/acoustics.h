// What a world does to sound, as figures for any mixer: the chamber around a listener, and how much
// of a source gets there. karst/audio.h renders them.
//
// Lengths are in metres. One thread at a time may use a karst_acoustics, while any other edits the
// world. The figures are floats that may differ between machines, so keep them out of gameplay.
#ifndef KARST_ACOUSTICS_H
#define KARST_ACOUSTICS_H

#include <karst/base.h>

#define KARST_BANDS 3               // Low, middle and high, as in a material. It will not change.
#define KARST_LOW_BAND_HZ 400.0F    // Where the low band ends,
#define KARST_HIGH_BAND_HZ 3200.0F  // and where the high one starts.
#define KARST_SPEED_OF_SOUND 343.0F // Metres a second.
#define KARST_EARSHOT 200.0F        // A ray that meets no wall within this is under open sky.
#define KARST_SHORTEST_DECAY 0.05F  // A chamber's decay is held between these,
#define KARST_LONGEST_DECAY 8.0F    // in seconds.
#define KARST_MAX_WALLS 8           // Of a chamber. It will not change.

// Measures what one world does to sound.
typedef struct karst_acoustics karst_acoustics;

// The caller owns it, and destroys it before the world. Destroying NULL is allowed.
KARST_API karst_result karst_acoustics_create(karst_world *world, karst_acoustics **acoustics);
KARST_API void karst_acoustics_destroy(karst_acoustics *acoustics);

// The chamber -------------------------------------------------------------------------------------

// A plane that echoes. It keeps its entry and its place in the world for as long as it is seen.
// This struct will not grow.
typedef struct karst_wall {
    uint32_t id;      // 0 in an entry without a wall.
    float normal[3];  // Towards the listener.
    float distance;   // From the chamber's `listener`.
    float reflection; // What an echo keeps of the amplitude, in the middle band.
} karst_wall;

typedef struct karst_chamber {
    uint32_t size;
    bool is_current;      // Otherwise the listener is not in air, and all else is as it last was.
    karst_point listener; // Where it was measured from.
    float volume, surface;
    float free_path;               // The mean distance between reflections: 4 volume / surface.
    float openness;                // The share of the rays that met no wall,
    float unloaded;                // and the share that did so by meeting an unloaded chunk.
    float absorption[KARST_BANDS]; // The mean of the walls.
    float decay[KARST_BANDS];      // Eyring's seconds to fall by 60 dB. 0 under open sky.
    // The energy of all that is reflected twice or more, over that of the direct sound at 1 m.
    float tail[KARST_BANDS];
    karst_wall walls[KARST_MAX_WALLS];
} karst_chamber;

// Measures the chamber with a fan of 128 rays. Its `size` must be set.
KARST_API karst_result karst_acoustics_measure(karst_acoustics *acoustics, karst_point listener,
                                               karst_chamber *chamber);

// Loads the chunks that the fan passes through, as karst_world_load() does. For tools, which have
// no viewer to do that.
KARST_API karst_result karst_acoustics_load(karst_acoustics *acoustics, karst_point listener);

// From a source to the listener -------------------------------------------------------------------

// Gains are of amplitude, from 0 to 1, and come on top of the falloff over `distance`.
typedef struct karst_hearing {
    uint32_t size;
    float distance;             // In a straight line.
    float through[KARST_BANDS]; // The gains along that line, through whatever is there.
    float around[KARST_BANDS];  // Those of the way round through the air, or 0.
    float gain[KARST_BANDS];    // The larger of the two.
    float detour_length;        // Of the way round. Without one, `distance`.
    float detour_share;         // How much of the sound comes that way, from 0 to 1.
    karst_point mouth;          // Its last corner before the listener. Without one, the source.
    float direction[3];         // Where it seems to come from. Of length 1, or 0 at no distance.
    uint8_t reserved[4];
} karst_hearing;

// Remembers one source's way round, which is then followed at the cost of a few rays.
typedef struct karst_detour karst_detour;

// The caller owns it, and destroys it before the world. Destroying NULL is allowed.
KARST_API karst_result karst_detour_create(karst_acoustics *acoustics, karst_detour **detour);
KARST_API void karst_detour_destroy(karst_detour *detour);

// Fills a hearing, whose `size` must be set. With a NULL `detour` no way round is sought. The first
// search labels the air of all loaded chunks, and any may take milliseconds.
// KARST_ERROR_NOT_LOADED if the straight line meets an unloaded chunk while it still carries sound.
KARST_API karst_result karst_acoustics_hear(karst_acoustics *acoustics, karst_point listener,
                                            karst_point source, karst_detour *detour,
                                            karst_hearing *hearing);

#endif
