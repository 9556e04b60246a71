// The other players, as figures of boxes that glide between the poses that the server reports.
#ifndef KARST_SANDBOX_CROWD_H
#define KARST_SANDBOX_CROWD_H

#include "sandbox/exhibit.h"

enum { MAX_FIGURES = 64, FIGURE_PARTS = 7 };

typedef struct figure {
    uint32_t id;
    char name[KARST_PLAYER_NAME_MAX + 1];
    karst_point eye;
    float yaw, pitch;
    double walked; // In metres, which swing its limbs.
} figure;

// Zero it to start.
typedef struct crowd {
    karst_mesh_id cube; // The renderer's. Zero it when that is replaced.
    figure figures[MAX_FIGURES];
    size_t count;
    karst_instance drawn[EXHIBIT_PIECES + MAX_FIGURES * FIGURE_PARTS];
} crowd;

// Moves the figures on towards the players who are near.
void crowd_follow(crowd *self, const karst_client *client, float voxel_size, double seconds);

// Adds them to a frame's instances. The frame then points to the crowd.
karst_result crowd_show(crowd *self, karst_renderer *renderer, karst_world *world,
                        karst_frame_desc *frame);

// Of a player's clothes and name, as 0xRRGGBBAA.
uint32_t player_colour(uint32_t id);

#endif
