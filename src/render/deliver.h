// Sending the finished frame on: to the game's window, or to images on the game's device.
#ifndef KARST_RENDER_DELIVER_H
#define KARST_RENDER_DELIVER_H

#include "render/renderer.h"

// Before the passes: completes `renderer->frame`.
karst_result karst_deliver_prepare(karst_renderer *renderer);

// Records a frame's last pass, and marks its end. Without a window or a host it is empty.
karst_result karst_deliver_record(karst_renderer *renderer, bool vsync);

#endif
