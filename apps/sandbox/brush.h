// The brush: where it points, and the ops that a stroke is made of.
#ifndef KARST_SANDBOX_BRUSH_H
#define KARST_SANDBOX_BRUSH_H

#include "sandbox/game.h"

extern const char *const shape_names[SHAPE_COUNT];
extern const char *const kit_names[KIT_COUNT];

karst_fixed brush_radius(const player *me);

// The op that one touch of the brush at `centre` makes, as a carve. `direction` is the view's.
karst_op brush_dab(const player *me, karst_point centre, karst_int3 direction);

// Where the brush sits for a ray and what it met. In the open it floats, so that one can build.
karst_point brush_centre(const player *me, const karst_ray *ray, const karst_hit *hit);

karst_ray brush_sight(const game *play);

// What the player looks at. It loads the chunks on the way.
karst_hit brush_cast(game *play);

// Starts, continues or ends a stroke, by the tool that is held in this tick.
void brush_use(game *play, uint32_t held);
void brush_lift(game *play);

// Why the player sees nothing, or why the tool that is held does nothing. Otherwise empty.
const char *brush_advice(const game *play, uint32_t held);

#endif
