// stb_voxel_render, in its smallest vertex format. It makes one quad for each visible face.
#include "mesh/blocky.h"

#include <vector>

#define STBVOX_CONFIG_MODE 0
#define STB_VOXEL_RENDER_IMPLEMENTATION
#include <stb_voxel_render.h>

namespace {

constexpr int samples = 64;

size_t mesh(const uint8_t *block, uint64_t * /*masks*/) {
    static std::vector<uint8_t> buffer(size_t{32} << 20);
    stbvox_mesh_maker maker;
    stbvox_init_mesh_maker(&maker);
    stbvox_set_buffer(&maker, 0, 0, buffer.data(), buffer.size());
    stbvox_get_input_description(&maker)->blocktype = const_cast<uint8_t *>(block);
    stbvox_set_input_stride(&maker, samples * samples, samples);
    stbvox_set_input_range(&maker, 1, 1, 1, samples - 1, samples - 1, samples - 1);
    return stbvox_make_mesh(&maker) != 0 ? stbvox_get_quad_count(&maker, 0) : 0;
}

} // namespace

extern "C" const blocky_peer blocky_peer_functions = {nullptr, mesh};
