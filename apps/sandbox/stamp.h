// The prefab in the player's hand: where it comes from, where it would land, and stamping it.
//
// Each prefab that comes to hand goes on the shelf, which is a numbered row of the world's blobs.
// So a game goes on, and replays, without the files that they came from.
#ifndef KARST_SANDBOX_STAMP_H
#define KARST_SANDBOX_STAMP_H

#include "sandbox/game.h"

// Puts a prefab where the next ACTION_RECEIVE finds it. It fails for one that no op could stamp.
karst_result stamp_offer(game *play, const karst_prefab *prefab);

// Takes the shelf's prefab of a number in hand. 0 empties the hand.
karst_result stamp_fetch(game *play, uint32_t number);

// Does one of the actions from ACTION_RECEIVE to ACTION_AIR.
void stamp_act(game *play, uint32_t what);

// The op for a ray and what it met. The player must hold a prefab.
karst_op stamp_aim(const game *play, const karst_ray *ray, const karst_hit *hit);

// The box that ACTION_COPY takes around a voxel's lowest corner.
karst_box copy_box(const player *me, karst_int3 voxel);

#endif
