// The public calls of the mesher of liquids, and which faces a wet cell shows.
#include "mesh/liquid.h"

#include "base/error.h"
#include "mesh/output.h"
#include "mesh/tile.h"

enum { TOP = 1 << KARST_FACE_POSITIVE_Y };

// Returns the bytes of scratch memory, and with `memory` places the arrays there.
static size_t lay_out(liquid_sweep *sweep, void *memory) {
    const karst_block *block = &sweep->block;
    int32_t unread = 2 * MAX(block->padding - KARST_SHORE_PADDING, 0);
    sweep->pitch = (uint32_t)(block->dimensions[0] - unread + 2);
    sweep->layer_size = sweep->pitch * (uint32_t)(block->dimensions[2] - unread + 2);
    size_t cells = sweep->layer_size;
    if (memory) {
        size_t skip = align_up((uintptr_t)memory, sizeof(uint32_t)) - (uintptr_t)memory;
        sweep->numbers = (void *)((char *)memory + skip);
        sweep->patches = (void *)(sweep->numbers + cells);
        sweep->corners = (void *)(sweep->patches + cells);
        sweep->below = (void *)(sweep->corners + cells);
        sweep->layer = sweep->below + cells;
        sweep->above = sweep->layer + cells;
    }
    return sizeof(uint32_t) + cells * (sizeof(uint32_t) + sizeof(liquid_patch) +
                                       sizeof(liquid_corner) + 3 * sizeof(liquid_cell));
}

karst_result karst_liquids_scratch_size(const karst_samples *samples, size_t *bytes) {
    REQUIRE(bytes);
    liquid_sweep sweep;
    TRY(karst_block_describe(&sweep.block, samples));
    *bytes = lay_out(&sweep, NULL);
    return KARST_OK;
}

static bool touches_its_lid(const liquid_sweep *sweep, uint32_t index) {
    liquid_cell cell = sweep->layer[index];
    bool touches = cell.is_lidded;
    for (uint32_t i = 0; touches && !cell.is_wall && i < 4; i++) {
        uint32_t corner = index + (i & 1) + (i >> 1) * sweep->pitch;
        touches = corner_at(sweep, corner, cell.liquid).height == FULL_CELL;
    }
    return touches;
}

static uint32_t faces_of(const liquid_sweep *sweep, uint32_t index) {
    const liquid_cell *cell = sweep->layer + index;
    const liquid_cell *const beside[6] = {cell - 1,
                                          cell + 1,
                                          sweep->below + index,
                                          sweep->above + index,
                                          cell - sweep->pitch,
                                          cell + sweep->pitch};
    uint32_t dry = 0, walled = 0;
    UNROLLED for (uint32_t face = 0; face < 6; face++) {
        dry |= (uint32_t)(beside[face]->liquid != cell->liquid) << face;
        walled |= (uint32_t)(beside[face]->is_wall | cell->is_wall) << face;
    }
    uint32_t top = dry & TOP && !touches_its_lid(sweep, index) ? TOP : 0;
    karst_face transition = sweep->desc.transition;
    if (transition != KARST_FACE_NONE) {
        return top && transition / 2 != 1 ? ~dry & 1U << transition : 0;
    }
    return sweep->flags & KARST_HIDDEN_FACES ? dry : (dry & ~walled & ~(uint32_t)TOP) | top;
}

static bool is_translucent(const liquid_sweep *sweep, karst_material liquid) {
    return sweep->desc.opacities[liquid] == (KARST_TRANSLUCENT | KARST_AS_LIQUID);
}

// Meshes the liquids that are translucent, or the rest, and says whether it passed over any.
static bool mesh_layer(liquid_sweep *sweep, karst_box cells, bool wants_translucent) {
    memset(sweep->corners, 0, sweep->layer_size * sizeof *sweep->corners);
    uint32_t shown = 0;
    bool has_others = false;
    for (int32_t z = cells.min.z; z < cells.max.z; z++) {
        for (int32_t x = cells.min.x; x < cells.max.x; x++) {
            uint32_t index = cell_index(sweep, x, z);
            liquid_cell *cell = &sweep->layer[index];
            if (cell->liquid != KARST_AIR) {
                bool is_wanted = is_translucent(sweep, cell->liquid) == wants_translucent;
                cell->faces = (uint8_t)(is_wanted ? faces_of(sweep, index) : 0);
                shown |= cell->faces;
                has_others |= !is_wanted;
            }
        }
    }
    for (; shown != 0; shown &= shown - 1) {
        karst_liquid_mesh_faces(sweep, (karst_face)lowest_bit(shown));
    }
    return has_others;
}

static bool mesh_layers(liquid_sweep *sweep, bool wants_translucent) {
    karst_box cells = karst_blocky_cells(&sweep->desc, block_inner_cells(&sweep->block));
    cells = box_move(cells, int3_splat(sweep->block.padding));
    karst_liquid_read_layer(sweep, cells.min.y - 1, sweep->layer);
    bool is_wet_above = karst_liquid_read_layer(sweep, cells.min.y, sweep->above);
    bool has_others = false;
    for (sweep->y = cells.min.y; sweep->y < cells.max.y; sweep->y++) {
        liquid_cell *spare = sweep->below;
        bool is_wet = is_wet_above;
        sweep->below = sweep->layer;
        sweep->layer = sweep->above;
        sweep->above = spare;
        is_wet_above = karst_liquid_read_layer(sweep, sweep->y + 1, sweep->above);
        has_others |= is_wet && mesh_layer(sweep, cells, wants_translucent);
    }
    return has_others;
}

static karst_result open_block(liquid_sweep *sweep, const karst_samples *samples) {
    karst_block *block = &sweep->block;
    TRY(karst_block_open(block, samples,
                         has_shores(sweep) ? KARST_SHORE_PADDING : KARST_LIQUID_PADDING));
    if (!block->materials.data) {
        return FAIL(KARST_ERROR_ARGUMENT, "liquids need materials, and the block has none");
    }
    const int32_t first[3] = {0};
    const int32_t last[3] = {block->dimensions[0] - 1, block->dimensions[1] - 1,
                             block->dimensions[2] - 1};
    return has_shores(sweep) ? karst_block_check_finite(block, first, last) : KARST_OK;
}

karst_result karst_mesh_liquids(const karst_samples *samples, const karst_blocky_desc *desc,
                                uint32_t flags, karst_mesh *mesh, size_t *translucent_indices) {
    liquid_sweep sweep = {.flags = flags};
    TRY(karst_mesh_open(&sweep.output, mesh));
    TRY(karst_blocky_read(desc, &sweep.desc));
    if (flags > (KARST_SMOOTH_SHORES | KARST_HIDDEN_FACES)) {
        return FAIL(KARST_ERROR_ARGUMENT, "`flags` has a bit that means nothing for liquids");
    }
    TRY(open_block(&sweep, samples));
    TRY(karst_mesh_require_scratch(&sweep.output, lay_out(&sweep, NULL)));
    lay_out(&sweep, sweep.output.scratch);
    bool has_opaque = mesh_layers(&sweep, true);
    if (translucent_indices) {
        *translucent_indices = sweep.output.index_count;
    }
    if (has_opaque) {
        mesh_layers(&sweep, false);
    }
    return karst_mesh_close(&sweep.output, mesh);
}
