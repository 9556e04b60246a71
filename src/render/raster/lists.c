// The lists of draws, which the GPU fills by culling the world's meshes and then draws.
#include "base/error.h"
#include "render/renderer.h"

#include <raster_cube_frag.h>
#include <raster_cull_comp.h>
#include <raster_ground_vert.h>
#include <raster_quads_vert.h>
#include <raster_triangle_frag.h>

enum { WORD = sizeof(uint32_t), TALLY_BYTES = TALLY_WORDS * WORD };

_Static_assert(sizeof(cull_arguments) <= GPU_ARGUMENT_BYTES, "they fit");

gpu_code karst_triangle_code(void) {
    return CODE(raster_triangle);
}

// A mesh's faces make at most four runs, and a run is cut only after a whole draw's quads.
karst_result karst_lists_prepare(karst_renderer *renderer) {
    raster_shared *raster = &renderer->raster;
    uint64_t room = 4 * raster->ground.slots.capacity +
                    raster->ground.pool.bytes / sizeof(karst_quad) / DRAW_QUADS;
    TRY(karst_gpu_provide(renderer->gpu, &raster->lists,
                          TALLY_BYTES + LIST_COUNT * room * GPU_INDIRECT_DRAW_BYTES,
                          "the lists of draws"));
    raster->list_room = (uint32_t)room;
    karst_gpu_clear(renderer->gpu, raster->lists.buffer, 0, TALLY_BYTES);
    return KARST_OK;
}

karst_result karst_lists_cull(karst_renderer *renderer, cull_arguments arguments) {
    const raster_shared *raster = &renderer->raster;
    arguments.mesh_count = (uint32_t)raster->ground.slots.count;
    arguments.records = raster->ground.records.address;
    arguments.lists = raster->lists.address;
    arguments.list_room = raster->list_room;
    arguments.with_clear = renderer->desc.translucency || arguments.stage >= CULL_CASTERS;
    karst_gpu_clear(renderer->gpu, raster->lists.buffer, 0, (uint64_t)LIST_COUNT * WORD);
    karst_gpu_barrier(renderer->gpu);
    return karst_gpu_run(renderer->gpu,
                         &(gpu_dispatch){SHADER(raster_cull), ARGUMENTS(arguments),
                                         .groups = {groups(arguments.mesh_count, CULL_GROUP)}});
}

static void draw_list(karst_renderer *renderer, const raster_lens *clip, uint32_t list,
                      gpu_style style) {
    const raster_shared *raster = &renderer->raster;
    const raster_ground *ground = &raster->ground;
    style.vertex = list < TRIANGLE_LISTS ? CODE(raster_quads) : CODE(raster_ground);
    style.fragment = list < TRIANGLE_LISTS ? CODE(raster_cube) : karst_triangle_code();
    draw_arguments arguments = {*clip,
                                karst_gpu_address(ground->pool.buffer),
                                ground->records.address,
                                raster->lists.address,
                                (uint32_t)ground->clock,
                                0};
    uint64_t first = (uint64_t)list * raster->list_room;
    karst_gpu_draw(renderer->gpu,
                   &(gpu_draw){style, ARGUMENTS(arguments), .indices = ground->pool.buffer,
                               .indirect = raster->lists.buffer,
                               .indirect_offset = TALLY_BYTES + first * GPU_INDIRECT_DRAW_BYTES,
                               .most_commands = raster->list_room,
                               .count_offset = (uint64_t)list * WORD});
}

void karst_lists_draw(karst_renderer *renderer, const raster_lens *clip, uint32_t list,
                      gpu_style style) {
    const raster_ground *ground = &renderer->raster.ground;
    style.constants[CONSTANT_FADES] = list != LIST_STEADY;
    style.constants[CONSTANT_LINES] = style.lines;
    for (uint32_t form = 0; form < FORMS && (list != LIST_FADING || ground_fading(ground) > 0);
         form++) {
        uint32_t opaque = ground->opaque_meshes[form], clear = ground->clear_meshes[form];
        if (list == LIST_CLEAR ? clear > 0
                               : opaque > 0 || (clear > 0 && !renderer->desc.translucency)) {
            draw_list(renderer, clip, form * TRIANGLE_LISTS + list, style);
        }
    }
}
