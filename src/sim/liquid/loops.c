// The loops over wells, for any processor.
#define FLOW_LOOPS karst_plain_flow_loops
#include "sim/liquid/loop_bodies.h"
