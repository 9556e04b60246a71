// Floating point that does not depend on the mode that the caller left the processor in.
#ifndef KARST_BASE_FLOATS_H
#define KARST_BASE_FLOATS_H

// Calls run(context) with rounding to nearest, denormals kept and traps off, then puts the caller's
// mode back. It takes a function because compilers move plain arithmetic across a change of mode.
void karst_with_standard_floats(void (*run)(void *context), void *context);

#endif
