// Everything in karst::world. The optional libraries have headers of their own.
#ifndef KARST_KARST_H
#define KARST_KARST_H

#include <karst/acoustics.h>
#include <karst/air.h>
#include <karst/base.h>
#include <karst/collider.h>
#include <karst/debris.h>
#include <karst/detail.h>
#include <karst/edit.h>
#include <karst/export.h>
#include <karst/field.h>
#include <karst/field_mesh.h>
#include <karst/format.h>
#include <karst/generate.h>
#include <karst/history.h>
#include <karst/hull.h>
#include <karst/liquid.h>
#include <karst/mesh.h>
#include <karst/mesh_check.h>
#include <karst/mesh_file.h>
#include <karst/noise.h>
#include <karst/path.h>
#include <karst/physics.h>
#include <karst/prefab.h>
#include <karst/quads.h>
#include <karst/save.h>
#include <karst/sculpt.h>
#include <karst/sim.h>
#include <karst/stream.h>
#include <karst/surface.h>
#include <karst/vox.h>
#include <karst/voxel.h>
#include <karst/voxelise.h>
#include <karst/weather.h>
#include <karst/world.h>

#endif
