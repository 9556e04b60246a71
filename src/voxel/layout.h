// The bytes of a brick and the shape of a chunk. Both C and GLSL include this file, so it holds
// only plain constants.
//
// A brick that is all one material, with no channel, has no bytes. Any other is, little-endian:
//
//   offset  size    field
//   0       8       cells: bit x + 4y + 16z is set if that block of 2³ voxels is not all air
//   8       64      solid: a karst_mask of the voxels that are not air
//   72      2       channels: bit n is set if karst_channel n follows
//   74      2       n, the size of the palette
//   76      2n      the palette: the materials in the brick other than air, in rising order
//                   zeros up to a multiple of 16
//           64 each ceil(log2 n) planes: plane p has bit p of each solid voxel's palette index
//                   each channel, in the order of their tags
//
// A channel is its 512 values, except for the distances, which keep only some rows along x:
//
//           8       rows: bit y + 8z is set if that row is stored
//           8 each  those rows, in rising order
//                   zeros up to a multiple of 16
//
// The form is canonical, so equal bricks have equal bytes: every palette entry is used, planes are
// 0 in air, a level is 0 just in air, and a channel or a row of distances that holds only its
// default values is left out.
#ifndef KARST_VOXEL_LAYOUT_H
#define KARST_VOXEL_LAYOUT_H

#define BRICK_SHIFT 3
#define BRICK_VOXELS 512
#define CHUNK_SHIFT 6
#define CHUNK_BRICKS 512

#define BRICK_CELLS_OFFSET 0
#define BRICK_SOLID_OFFSET 8
#define BRICK_CHANNELS_OFFSET 72
#define BRICK_PALETTE_SIZE_OFFSET 74
#define BRICK_PALETTE_OFFSET 76
#define BRICK_PLANE_BYTES 64
#define BRICK_ALIGNMENT 16

#endif
