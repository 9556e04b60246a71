// The formats of mesh files.
#ifndef KARST_FORMAT_MESH_FORMATS_H
#define KARST_FORMAT_MESH_FORMATS_H

#include "base/error.h"

#include <karst/mesh_file.h>

static inline karst_result check_mesh_format(const char *name, karst_mesh_format format) {
    if (format < KARST_MESH_GLB || format > KARST_MESH_STL) {
        return FAIL(KARST_ERROR_ARGUMENT, "%.400s: a mesh file is .glb, .obj, .ply or .stl", name);
    }
    return KARST_OK;
}

#endif
