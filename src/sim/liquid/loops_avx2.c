// The loops over wells, in AVX2.
#define FLOW_LOOPS karst_flow_loops_avx2
#include "sim/liquid/loop_bodies.h"
