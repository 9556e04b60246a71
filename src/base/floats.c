// Floating point that does not depend on the mode that the caller left the processor in.
#include "base/floats.h"

#include "base/compiler.h"

#ifdef KARST_X86_64
#include <xmmintrin.h>

void karst_with_standard_floats(void (*run)(void *context), void *context) {
    enum { STANDARD_MODE = 0x1F80, STATUS_FLAGS = 0x3F };
    unsigned theirs = _mm_getcsr();
    if ((theirs & ~(unsigned)STATUS_FLAGS) == STANDARD_MODE) {
        run(context);
        return;
    }
    _mm_setcsr(STANDARD_MODE);
    run(context);
    _mm_setcsr(theirs);
}
#else
#include <fenv.h>

void karst_with_standard_floats(void (*run)(void *context), void *context) {
    fenv_t theirs;
    (void)fegetenv(&theirs);
    (void)fesetenv(FE_DFL_ENV);
    run(context);
    (void)fesetenv(&theirs);
}
#endif
