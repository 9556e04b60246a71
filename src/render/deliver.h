// Sending the finished frame on: to the game's window, or to images on the game's device.
#ifndef KARST_RENDER_DELIVER_H
#define KARST_RENDER_DELIVER_H

#include "render/renderer.h"

karst_result karst_deliver_prepare(karst_renderer *renderer);

// Fills a view's part of the game's depth buffer, if there is one.
karst_result karst_deliver_depths(karst_renderer *renderer, const render_view *view);

// Records a frame's last pass. Without a window or a host it is empty.
karst_result karst_deliver_record(karst_renderer *renderer);

#endif
