// The pieces that a player shoots out or brings down, from the world to ODE and back. ODE's sums
// may differ from machine to machine, so a play-through with any is sure to replay only on its own.
#ifndef KARST_SANDBOX_WRECKAGE_H
#define KARST_SANDBOX_WRECKAGE_H

#include "sandbox/game.h"

enum { MAX_WRECKS = 128 }; // With more, those that have flown longest are laid down early.

// Cuts the brush's shape out of what the player looks at, and sends it flying.
void wreckage_shoot(game *play);

// Takes over what the simulation has detached, moves all, and lays down what has come to rest.
void wreckage_tick(game *play);

// Lays every piece down where it is, so that the world holds all its voxels.
void wreckage_settle(game *play);

#endif
