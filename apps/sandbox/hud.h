// All that is drawn over the picture.
#ifndef KARST_SANDBOX_HUD_H
#define KARST_SANDBOX_HUD_H

#include "common/frustum.h"
#include "sandbox/panel.h"
#include "sandbox/session.h"

// Fills the session's overlay. `touches` is whether the brush lies on anything.
void draw_hud(const session *run, const karst_camera *camera, bool touches);

// Its parts ---------------------------------------------------------------------------------------

// Where a point of the world is on the page, and how large a voxel is there.
typedef struct spot {
    int32_t x, y;
    double pixels;
} spot;

// False if the point is out of view, or is hidden by something more than a brick before it.
bool locate(const canvas *page, karst_world *world, const frustum *lens, karst_point point,
            spot *found);

// Frame times, passes, chunks and memory.
void draw_figures(const canvas *page, const session *run);

// A mark on each overhanging brick of the scene's `stress` box, from green to red.
void draw_stress(const canvas *page, const session *run, const karst_camera *camera);

// Who else is playing, if the world is shared.
void draw_players(const canvas *page, const session *run, const karst_camera *camera);

// The tally and the last edit.
void draw_edits(const canvas *page, const game *play);

// The materials, and the brush above them. Gives the pixels that are left on either side.
int32_t draw_tools(const canvas *page, const game *play);

#endif
