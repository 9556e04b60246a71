// What the header of each stage of the frame starts from.
#ifndef KARST_RENDER_STAGE_H
#define KARST_RENDER_STAGE_H

#include "gpu/gpu.h"
#include "render/shared.h"

#include <karst/render.h>

typedef struct render_view render_view;

#endif
