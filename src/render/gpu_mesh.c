// A GPU mesh's life, and an update: one upload and three dispatches, none of them indirect.
#include "render/gpu_mesh.h"

#include "base/bits.h"
#include "base/box.h"
#include "base/error.h"
#include "base/options.h"
#include "mesh/cell.h"
#include "render/options.h"
#include "render/renderer.h"

#include <field_evaluate_comp.h>
#include <field_extract_comp.h>
#include <field_survey_comp.h>
#include <string.h>

enum {
    BLOCK_SAMPLES = FIELD_BLOCK * FIELD_BLOCK * FIELD_BLOCK,
    BLOCK_QUADS = BLOCK_SAMPLES / 4,
    PART_ALIGNMENT = 256,
    FEW_REGISTERS = 8,
    MOST_SHARED_REGISTERS = 14, // Of 2 KiB each, so that a workgroup stays within 32 KiB.
};

void karst_gpu_mesh_init(karst_gpu_mesh_desc *desc, size_t size) {
    const karst_gpu_mesh_desc defaults = {
        .samples = {129, 129, 129}, .vertex_capacity = 1 << 19, .triangle_capacity = 1 << 19};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static karst_result read_desc(const karst_gpu_mesh_desc *theirs, karst_gpu_mesh_desc *desc) {
    *desc = karst_gpu_mesh_defaults();
    TRY(options_read_if_given(desc, sizeof *desc, theirs, "karst_gpu_mesh_desc"));
    TRY(karst_check_range(desc->samples.x, 2, KARST_MAX_GPU_MESH_SAMPLES, "samples.x"));
    TRY(karst_check_range(desc->samples.y, 2, KARST_MAX_GPU_MESH_SAMPLES, "samples.y"));
    TRY(karst_check_range(desc->samples.z, 2, KARST_MAX_GPU_MESH_SAMPLES, "samples.z"));
    TRY(karst_check_range(desc->vertex_capacity, 1, KARST_MAX_GPU_MESH_CAPACITY,
                          "vertex_capacity"));
    return karst_check_range(desc->triangle_capacity, 1, KARST_MAX_GPU_MESH_CAPACITY,
                             "triangle_capacity");
}

static karst_int3 blocks_over(karst_int3 count) {
    return int3_shift_down(int3_add(count, int3_splat(FIELD_BLOCK - 1)), 3);
}

static uint32_t block_count(const field_arguments *arguments) {
    return (uint32_t)box_volume((karst_box){.max = arguments->blocks});
}

// Puts the parts one after another from an address, and gives their end.
static uint64_t lay_out(karst_gpu_mesh *mesh, device_address next) {
    field_arguments *arguments = &mesh->arguments;
    uint64_t blocks = block_count(arguments);
    const struct {
        device_address *address;
        uint64_t bytes;
    } parts[] = {
        // First, where an indexed draw looks for them.
        {&arguments->indices, arguments->triangle_capacity * (uint64_t)sizeof(uint32_t[3])},
        {&arguments->counts, sizeof(field_counts)},
        {&mesh->palette_address, sizeof mesh->palette},
        {&arguments->cases, sizeof karst_cell_triangles},
        {&arguments->layers, FIELD_MAX_LAYERS * sizeof(field_layer)},
        // The interpreter loads one step too many.
        {&arguments->steps, (KARST_MAX_GPU_MESH_INSTRUCTIONS + 1) * sizeof(field_step)},
        {&arguments->verdicts, blocks * sizeof(uint32_t)},
        {&arguments->values, blocks * BLOCK_SAMPLES * sizeof(float)},
        {&arguments->materials, blocks * BLOCK_SAMPLES},
        {&arguments->vertices, arguments->vertex_capacity * (uint64_t)sizeof(field_vertex)},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        *parts[i].address = next;
        next += align_up(parts[i].bytes, PART_ALIGNMENT);
    }
    return next;
}

static karst_result send(karst_gpu_mesh *mesh, device_address to, const void *bytes, size_t size) {
    mesh->uploaded_bytes += (uint32_t)size;
    return karst_gpu_write(mesh->renderer->gpu, mesh->buffer, gpu_mesh_offset(mesh, to), bytes,
                           size);
}

static karst_result start(karst_gpu_mesh *mesh) {
    karst_gpu *gpu = mesh->renderer->gpu;
    field_arguments *arguments = &mesh->arguments;
    TRY(karst_gpu_buffer_create(gpu, lay_out(mesh, 0), "the GPU mesh", &mesh->buffer));
    lay_out(mesh, karst_gpu_address(mesh->buffer));
    TRY(karst_gpu_begin(gpu));
    TRY(send(mesh, arguments->counts, &(field_counts){0}, sizeof(field_counts)));
    TRY(send(mesh, arguments->cases, karst_cell_triangles, sizeof karst_cell_triangles));
    karst_gpu_barrier(gpu);
    return karst_gpu_submit(gpu);
}

bool karst_renderer_has_mesh_shaders(const karst_renderer *renderer) {
    return renderer && karst_gpu_describe(renderer->gpu)->has_mesh_shaders;
}

karst_result karst_gpu_mesh_create(karst_renderer *renderer, const karst_gpu_mesh_desc *desc,
                                   karst_gpu_mesh **mesh) {
    REQUIRE(mesh);
    *mesh = NULL;
    REQUIRE(renderer);
    karst_gpu_mesh_desc whole;
    TRY(read_desc(desc, &whole));
    if (whole.mesh_shaders && !karst_renderer_has_mesh_shaders(renderer)) {
        return FAIL(KARST_ERROR_UNSUPPORTED,
                    "\"%s\" has no mesh shaders (VK_EXT_mesh_shader), or they are not enabled: "
                    "turn `mesh_shaders` off to draw indirectly",
                    karst_renderer_device_name(renderer));
    }
    karst_gpu_mesh *made = karst_allocate_zeroed(&renderer->heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    made->renderer = renderer;
    made->mesh_shaders = whole.mesh_shaders;
    made->tuning = (gpu_mesh_tuning){.surveys = true, .shares_registers = false, .quads = 1};
    made->arguments = (field_arguments){.samples = whole.samples,
                                        .blocks = blocks_over(whole.samples),
                                        .vertex_capacity = whole.vertex_capacity,
                                        .triangle_capacity = whole.triangle_capacity};
    karst_result result = start(made);
    if (result != KARST_OK) {
        karst_gpu_mesh_destroy(made);
        return result;
    }
    *mesh = made;
    return KARST_OK;
}

void karst_gpu_mesh_destroy(karst_gpu_mesh *mesh) {
    if (!mesh) {
        return;
    }
    karst_renderer *renderer = mesh->renderer;
    (void)karst_gpu_submit(renderer->gpu); // An update may be waiting. A failure comes up again.
    karst_instances_forget(renderer, mesh);
    karst_gpu_buffer_destroy(renderer->gpu, mesh->buffer);
    karst_field_program_release(&mesh->program, &renderer->heap);
    ARRAY_RELEASE(&renderer->heap, &mesh->sent_base);
    karst_release(&renderer->heap, mesh, sizeof *mesh);
}

// Updates -----------------------------------------------------------------------------------------

static karst_result send_palette(karst_gpu_mesh *mesh) {
    const karst_field_cells *cells = &mesh->program.cells;
    for (uint32_t own = 1; own < COUNT_OF(mesh->palette); own++) {
        const char *name = cells->brushes ? karst_brush_tape_material_name(cells->brushes, own)
                                          : karst_field_material_name(cells->field, own);
        karst_material found = KARST_AIR;
        if (!name) {
            break;
        }
        (void)karst_world_find_material(mesh->renderer->world, name, &found);
        uint32_t word = MAX(found, 1);
        if (word != mesh->palette[own]) {
            TRY(send(mesh, mesh->palette_address + own * sizeof word, &word, sizeof word));
            mesh->palette[own] = word;
        }
    }
    return KARST_OK;
}

static karst_result send_program(karst_gpu_mesh *mesh) {
    const field_program *program = &mesh->program;
    const field_step *steps = program->steps.items;
    size_t base = program->layers.items[0].end_step;
    TRY(ARRAY_RESERVE(&mesh->renderer->heap, &mesh->sent_base, base));
    bool has_base = mesh->sent_base.count == base &&
                    memcmp(mesh->sent_base.items, steps, base * sizeof *steps) == 0;
    size_t first = has_base ? base : 0;
    mesh->sent_base.count = 0;
    mesh->uploaded_bytes = 0;
    TRY(send_palette(mesh));
    TRY(send(mesh, mesh->arguments.steps + first * sizeof *steps, steps + first,
             (program->steps.count - first) * sizeof *steps));
    memcpy(mesh->sent_base.items, steps, base * sizeof *steps);
    mesh->sent_base.count = base;
    return send(mesh, mesh->arguments.layers, program->layers.items,
                program->layers.count * sizeof(field_layer));
}

// Each size of register file is a program to compile, so there are few sizes.
static uint32_t register_file_size(uint32_t needed) {
    uint32_t size = needed <= FEW_REGISTERS           ? FEW_REGISTERS
                    : needed <= MOST_SHARED_REGISTERS ? MOST_SHARED_REGISTERS
                                                      : 32;
    while (size < needed) {
        size *= 2;
    }
    return size;
}

#define OVER_BLOCKS(blocks)                                                                        \
    .groups = {(uint32_t)(blocks).x, (uint32_t)(blocks).y, (uint32_t)(blocks).z}

static karst_result record_passes(karst_gpu_mesh *mesh, gpu_mesh_tuning tuning) {
    karst_gpu *gpu = mesh->renderer->gpu;
    const field_arguments arguments = mesh->arguments;
    uint32_t registers = register_file_size(mesh->program.registers);
    if (tuning.surveys) {
        TRY(karst_gpu_run(
            gpu, &(gpu_dispatch){SHADER(field_survey), ARGUMENTS(arguments),
                                 .constants = {true, registers},
                                 .groups = {groups(block_count(&arguments), FIELD_SURVEY_GROUP)}}));
        karst_gpu_mark(gpu, SPAN_SURVEY);
    }
    bool shares = tuning.shares_registers && registers <= MOST_SHARED_REGISTERS;
    TRY(karst_gpu_run(
        gpu, &(gpu_dispatch){SHADER(field_evaluate), ARGUMENTS(arguments),
                             .constants = {tuning.surveys, BLOCK_QUADS / tuning.quads, tuning.quads,
                                           shares ? registers * BLOCK_QUADS : 1,
                                           shares ? 1 : registers * tuning.quads,
                                           mesh->program.has_noise},
                             OVER_BLOCKS(arguments.blocks)}));
    karst_gpu_mark(gpu, SPAN_EVALUATE);
    karst_int3 cell_blocks = blocks_over(int3_subtract(arguments.samples, int3_splat(1)));
    TRY(karst_gpu_run(gpu,
                      &(gpu_dispatch){SHADER(field_extract), ARGUMENTS(arguments),
                                      .constants = {tuning.surveys}, OVER_BLOCKS(cell_blocks)}));
    karst_gpu_mark(gpu, SPAN_EXTRACT);
    return KARST_OK;
}

// The batch stays open, so that the next frame takes it along.
karst_result karst_gpu_mesh_update(karst_gpu_mesh *mesh, const karst_field_cells *cells) {
    REQUIRE(mesh);
    karst_gpu *gpu = mesh->renderer->gpu;
    field_program *program = &mesh->program;
    TRY(karst_field_program_make(program, &mesh->renderer->heap, cells, mesh->arguments.samples));
    TRY(karst_gpu_begin(gpu));
    karst_gpu_mark(gpu, SPAN_BEFORE);
    karst_result sent = send_program(mesh);
    karst_gpu_barrier(gpu);
    TRY(sent);
    karst_gpu_mark(gpu, SPAN_UPLOAD);
    mesh->arguments.layer_count = (uint32_t)program->layers.count;
    mesh->arguments.band = program->band;
    mesh->arguments.margin = (float)(program->cells.cell / 100);
    gpu_mesh_tuning tuning = mesh->tuning;
    tuning.surveys = tuning.surveys && !program->cells.is_exhaustive;
    return record_passes(mesh, tuning);
}
