// All that is drawn over the picture.
#ifndef KARST_SANDBOX_HUD_H
#define KARST_SANDBOX_HUD_H

#include "sandbox/panel.h"
#include "sandbox/session.h"

// Fills the session's overlay. `touches` is whether the brush lies on anything.
void draw_hud(const session *run, const karst_camera *camera, bool touches);

// Its parts ---------------------------------------------------------------------------------------

// Frame times, passes, chunks and memory.
void draw_figures(const canvas *page, const session *run);

// A mark on each overhanging brick of the scene's `stress` box, from green to red.
void draw_stress(const canvas *page, const session *run, const karst_camera *camera);

// The tally and the last edit.
void draw_edits(const canvas *page, const game *play);

// The materials, and the brush above them. Gives the pixels that are left on either side.
int32_t draw_tools(const canvas *page, const game *play);

#endif
