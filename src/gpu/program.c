// Compute programs, and their dispatches.
//
// A driver can take a second to compile one, and a first frame has dozens. So the new programs
// of a batch are compiled side by side, as it is submitted. Until then a dispatch of one is held:
// it will end the part of the batch that is open, and recording goes on in a new part. With no
// threads to help, nothing is held.
#include "base/jobs.h"
#include "gpu/device.h"

#include <string.h>

void karst_gpu_set_helpers(karst_gpu *gpu, uint32_t threads) {
    gpu->programs.helpers = threads;
}

static karst_result find_program(karst_gpu *gpu, const gpu_dispatch *dispatch, size_t *index) {
    gpu_programs *programs = &gpu->programs;
    for (*index = 0; *index < programs->all.count; ++*index) {
        const gpu_program *known = &programs->all.items[*index];
        if (known->code.words == dispatch->words &&
            memcmp(known->constants, dispatch->constants, sizeof known->constants) == 0) {
            return KARST_OK;
        }
    }
    gpu_program program = {.code = {dispatch->words, dispatch->bytes}};
    memcpy(program.constants, dispatch->constants, sizeof program.constants);
    return ARRAY_APPEND(gpu->heap, &programs->all, program);
}

karst_result karst_gpu_foresee(karst_gpu *gpu, const gpu_dispatch *dispatch) {
    size_t index = 0;
    return find_program(gpu, dispatch, &index);
}

static void launch(karst_gpu *gpu, VkCommandBuffer commands, const gpu_launch *what) {
    gpu->vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                              gpu->programs.all.items[what->program].pipeline);
    if (what->indirect) {
        gpu->vk.vkCmdDispatchIndirect(commands, what->indirect, what->indirect_offset);
    } else {
        gpu->vk.vkCmdDispatch(commands, what->groups[0], what->groups[1], what->groups[2]);
    }
}

static karst_result hold(karst_gpu *gpu, const gpu_launch *what) {
    gpu_programs *programs = &gpu->programs;
    TRY(ARRAY_RESERVE(gpu->heap, &programs->held, programs->held.count + 1));
    TRY(karst_gpu_add_part(gpu));
    programs->held.items[programs->held.count++] = *what;
    return KARST_OK;
}

karst_result karst_gpu_run(karst_gpu *gpu, const gpu_dispatch *dispatch) {
    if (!dispatch->indirect && dispatch->groups[0] == 0) {
        return KARST_OK;
    }
    gpu_launch what = {
        .groups = {dispatch->groups[0], MAX(dispatch->groups[1], 1), MAX(dispatch->groups[2], 1)},
        .indirect = dispatch->indirect ? dispatch->indirect->handle : VK_NULL_HANDLE,
        .indirect_offset = dispatch->indirect_offset,
    };
    TRY(find_program(gpu, dispatch, &what.program));
    if (what.program >= gpu->programs.compiled && gpu->programs.helpers == 0) {
        TRY(karst_gpu_launch_held(gpu, gpu->batches[gpu->current].parts.items));
    }
    VkCommandBuffer commands = karst_gpu_commands(gpu);
    karst_gpu_push(gpu, dispatch->arguments, dispatch->argument_bytes);
    if (what.program < gpu->programs.compiled) {
        launch(gpu, commands, &what);
    } else {
        TRY(hold(gpu, &what));
    }
    if (!dispatch->overlaps) {
        karst_gpu_barrier(gpu);
    }
    return KARST_OK;
}

static karst_result compile(karst_gpu *gpu, gpu_program *program) {
    gpu_stage stage;
    TRY_VULKAN(karst_gpu_stage_init(gpu, VK_SHADER_STAGE_COMPUTE_BIT, program->code,
                                    program->constants, &stage),
               "compile a shader");
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = stage.info,
        .layout = gpu->layout,
    };
    VkResult result = gpu->vk.vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL,
                                                       &program->pipeline);
    gpu->vk.vkDestroyShaderModule(gpu->device, stage.info.module, NULL);
    return karst_gpu_check(result, "compile a shader");
}

typedef struct compiling {
    karst_gpu *gpu;
    gpu_program *programs;
    size_t count;
    karst_atomic begun;
} compiling;

static size_t rank_by_size(const compiling *work, size_t index) {
    size_t rank = 0, own = work->programs[index].code.bytes;
    for (size_t i = 0; i < work->count; i++) {
        size_t other = work->programs[i].code.bytes;
        rank += other > own || (other == own && i < index);
    }
    return rank;
}

// Whichever turn of the loop this is, it takes the largest program left, so that all end together.
static karst_result compile_next(void *context, size_t turn, uint32_t lane) {
    (void)turn;
    (void)lane;
    compiling *work = context;
    size_t rank = (size_t)counter_add(&work->begun, 1), index = 0;
    while (rank_by_size(work, index) != rank) {
        index++;
    }
    return compile(work->gpu, &work->programs[index]);
}

// The threads are its own, since a driver's compiler may overflow the stack of a game's fibre. A
// failure here must not cost the batch: the programs that it leaves get another try.
static void compile_side_by_side(compiling *work, uint32_t helpers) {
    karst_jobs *jobs = NULL;
    if (helpers > 0 && karst_jobs_create(work->gpu->heap, helpers, NULL, &jobs) == KARST_OK) {
        (void)karst_jobs_for(jobs, work->count, compile_next, work, NULL);
        karst_jobs_destroy(jobs);
    }
}

static karst_result compile_new(karst_gpu *gpu) {
    gpu_programs *programs = &gpu->programs;
    compiling work = {.gpu = gpu,
                      .programs = programs->all.items + programs->compiled,
                      .count = programs->all.count - programs->compiled};
    compile_side_by_side(&work, (uint32_t)MIN(programs->helpers, work.count - 1));
    for (size_t i = 0; i < work.count; i++) {
        TRY(work.programs[i].pipeline ? KARST_OK : compile(gpu, &work.programs[i]));
    }
    return KARST_OK;
}

static void forget_from(karst_gpu *gpu, size_t first) {
    gpu_programs *programs = &gpu->programs;
    while (programs->all.count > first) {
        gpu->vk.vkDestroyPipeline(gpu->device, programs->all.items[--programs->all.count].pipeline,
                                  NULL);
    }
}

karst_result karst_gpu_launch_held(karst_gpu *gpu, const VkCommandBuffer *parts) {
    gpu_programs *programs = &gpu->programs;
    karst_result result = programs->all.count > programs->compiled ? compile_new(gpu) : KARST_OK;
    if (result != KARST_OK) {
        forget_from(gpu, programs->compiled);
    }
    programs->compiled = programs->all.count;
    for (size_t i = 0; result == KARST_OK && i < programs->held.count; i++) {
        launch(gpu, parts[i], &programs->held.items[i]);
    }
    programs->held.count = 0;
    return result;
}

void karst_gpu_programs_release(karst_gpu *gpu) {
    forget_from(gpu, 0);
    ARRAY_RELEASE(gpu->heap, &gpu->programs.all);
    ARRAY_RELEASE(gpu->heap, &gpu->programs.held);
}
