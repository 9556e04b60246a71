// The keys of a material in a JSON table.
#ifndef KARST_FORMAT_MATERIAL_JSON_H
#define KARST_FORMAT_MATERIAL_JSON_H

#include "format/json.h"

#include <karst/voxel.h>

// Lays one member of a material's object over a description. `seen` starts as 0 for each material,
// and remembers the keys so far.
karst_result karst_material_set_member(karst_material_desc *desc, const cJSON *member,
                                       uint32_t *seen);

#endif
