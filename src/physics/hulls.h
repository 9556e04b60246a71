// What debris shares with the decomposition.
#ifndef KARST_PHYSICS_HULLS_H
#define KARST_PHYSICS_HULLS_H

#include <karst/hull.h>

// Reads a caller's description into a whole one, and checks it.
karst_result karst_hulls_read_desc(const karst_hulls_desc *theirs, karst_hulls_desc *desc);

#endif
