// Choosing a camera for a world, by casting a few rays from many places and keeping the best view.
#ifndef KARST_APPS_FRAMING_H
#define KARST_APPS_FRAMING_H

#include "common/program.h"

#include <karst/render.h>

typedef struct framing {
    karst_box subject; // What to show, or empty to look around the middle of the world.
    karst_box detail;  // A part of it, to show if the whole cannot be seen.
    karst_box whole;   // What to show from outside without a subject. Empty for the world's extent.
    float aspect;      // The picture's width over its height.
    bool keep_yaw, keep_pitch;
    bool cuts_away; // A closed level may be shown from outside.
} framing;

// Sets the camera's eye, and the angles that are not to be kept. It loads what it looks at.
status frame_world(karst_world *world, const framing *wish, karst_camera *camera);

#endif
