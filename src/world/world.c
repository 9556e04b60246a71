// A world.
#include <karst/world.h>
