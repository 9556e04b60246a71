// Unsigned 128-bit arithmetic, for exact geometry.
#include "base/wide.h"

#include <math.h>

uint64_t karst_wide_root(karst_wide value) {
    // A double's root is within 2^-48 of the truth in any rounding mode. The search below starts
    // under it and is exact, so the float's last bits never reach the result.
    double estimate = sqrt((double)value.high * 0x1p64 + (double)value.low);
    uint64_t root = (uint64_t)(estimate * (1 - 0x1p-48));
    uint64_t step = 1;
    while (step <= root >> 46) {
        step *= 2;
    }
    for (step *= 2; step != 0; step /= 2) {
        uint64_t next = root + step;
        if (next > root && wide_at_most(wide_multiply(next, next), value)) {
            root = next;
        }
    }
    return root;
}
