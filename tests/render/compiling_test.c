// Compiling a frame's programs: side by side, only once, and with a driver that fails.
#include "base/thread.h"
#include "gpu/device.h"
#include "render/pictures.h"
#include "render/renderer.h"
#include "world/world.h"

#define BLOCK ((karst_box){{-15, -4, -30}, {9, 9, -20}})

enum { PATIENCE_MILLISECONDS = 1000, MOST_WAITS = 60 };

static struct {
    PFN_vkCreateComputePipelines real;
    karst_mutex lock; // Guards the rest.
    karst_condition has_company;
    int calls, at_work, most_at_work;
    int waits; // That are left, for a second thread to come.
    int failures;
} driver;

static VKAPI_ATTR VkResult VKAPI_CALL create(VkDevice device, VkPipelineCache cache, uint32_t count,
                                             const VkComputePipelineCreateInfo *infos,
                                             const VkAllocationCallbacks *hooks,
                                             VkPipeline *pipelines) {
    karst_mutex_lock(&driver.lock);
    driver.calls++;
    driver.at_work++;
    driver.most_at_work = MAX(driver.most_at_work, driver.at_work);
    karst_condition_wake_all(&driver.has_company);
    while (driver.most_at_work < 2 && driver.waits-- > 0) {
        karst_condition_wait_for(&driver.has_company, &driver.lock, PATIENCE_MILLISECONDS);
    }
    driver.at_work--;
    bool fails = driver.failures-- > 0;
    karst_mutex_unlock(&driver.lock);
    *pipelines = VK_NULL_HANDLE;
    return fails ? VK_ERROR_OUT_OF_HOST_MEMORY
                 : driver.real(device, cache, count, infos, hooks, pipelines);
}

static karst_world *make_block(uint32_t workers) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_empty_generator;
    desc.workers = workers;
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    karst_op fill = op_on_box(BLOCK, KARST_FILL, KARST_ORE);
    fill.load_first = true;
    must_apply(world, fill);
    return world;
}

static karst_renderer *make_watched_renderer(karst_world *world) {
    karst_renderer *renderer = make_renderer_with(world, karst_renderer_defaults());
    if (karst_gpu_describe(renderer->gpu)->software) { // It would get none.
        karst_gpu_set_helpers(renderer->gpu, karst_jobs_workers(world->jobs));
    }
    driver.real = renderer->gpu->vk.vkCreateComputePipelines;
    driver.calls = driver.most_at_work = driver.waits = driver.failures = 0;
    renderer->gpu->vk.vkCreateComputePipelines = create;
    return renderer;
}

static karst_frame_desc facing_the_block(void) {
    karst_frame_desc frame = frame_from(karst_voxel_centre(0, 0, -1), 0, 0);
    frame.camera.fov = 15;
    return frame;
}

// The first frame's dispatches are all held, and the second's are not.
static void assert_first_frame_is_whole(karst_renderer *renderer, karst_world *world) {
    picture first = take_picture(renderer, facing_the_block());
    assert_int_equal(first.hits[PICTURE_PIXELS / 2].material, KARST_ORE);
    assert_int_equal(count_unexplained(cast_exactly, world, facing_the_block(), first), 0);
    int calls = driver.calls;
    assert_draws(renderer, facing_the_block(), first);
    assert_int_equal(driver.calls, calls);
    free_picture(first);
}

// What fails among the threads is tried again.
TEST(several_threads_compile_a_first_frame_and_it_is_like_the_second) {
    karst_world *world = make_block(3);
    karst_renderer *renderer = make_watched_renderer(world);
    driver.waits = MOST_WAITS;
    driver.failures = 1;
    assert_first_frame_is_whole(renderer, world);
    assert_true(driver.most_at_work >= 2);
    destroy_both(renderer, world);
}

TEST(a_program_that_does_not_compile_is_named_and_the_next_frame_is_whole) {
    for (uint32_t workers = 0; workers < 2; workers++) {
        karst_world *world = make_block(workers);
        karst_renderer *renderer = make_watched_renderer(world);
        karst_frame_desc frame = facing_the_block();
        driver.failures = INT32_MAX;
        assert_fails(karst_render(renderer, &frame), KARST_ERROR_MEMORY, "compile a shader");
        driver.failures = 0;
        assert_first_frame_is_whole(renderer, world);
        assert_in_range(driver.most_at_work, 1, workers + 1);
        destroy_both(renderer, world);
    }
}

// A frame that is larger than the last submits its uploads early, to make room for its images.
TEST(uploads_that_a_failure_drops_in_mid_frame_are_made_again) {
    karst_world *world = make_block(0);
    karst_renderer *renderer = make_watched_renderer(world);
    karst_frame_desc frame = facing_the_block();
    assert_int_equal(look_ahead(renderer, frame).material, KARST_ORE);
    must_apply(world, op_on_box(BLOCK, KARST_REPLACE, KARST_ROCK));
    gpu_code known = renderer->gpu->programs.all.items[0].code;
    gpu_dispatch unknown = {known.words, known.bytes, .constants = {[GPU_SPECIALISATIONS - 1] = 1}};
    assert_ok(karst_gpu_foresee(renderer->gpu, &unknown));
    driver.failures = 1;
    assert_fails(karst_render(renderer, &frame), KARST_ERROR_MEMORY, "compile a shader");
    assert_int_equal(look_ahead(renderer, frame).material, KARST_ROCK);
    destroy_both(renderer, world);
}

int main(void) {
    karst_mutex_init(&driver.lock);
    karst_condition_init(&driver.has_company);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(several_threads_compile_a_first_frame_and_it_is_like_the_second),
        cmocka_unit_test(a_program_that_does_not_compile_is_named_and_the_next_frame_is_whole),
        cmocka_unit_test(uploads_that_a_failure_drops_in_mid_frame_are_made_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
