// What the guest of caller.c does in a tick. The tick's number, modulo ERRANDS, chooses.
#ifndef KARST_BENCH_NET_CALLER_H
#define KARST_BENCH_NET_CALLER_H

enum { CALLS = 1 << 18, EDGE = 128 }; // Its voxels lie in a cube of this edge, from zero.
enum { ERRAND_RANDOM, ERRAND_ROWS, ERRAND_SCATTERED, ERRANDS };

#endif
