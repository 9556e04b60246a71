// The GPU layer: the staging ring, reading back, and the validation layer's voice.
#include "gpu/gpu.h"
#include "support/test.h"

typedef struct rig {
    karst_heap heap;
    karst_gpu *gpu;
    karst_gpu_buffer *buffer;
} rig;

static void open_rig(rig *made, size_t bytes) {
    karst_heap_init(&made->heap, NULL);
    assert_ok(karst_gpu_create(&made->heap, (karst_gpu_desc){.validate = true}, &made->gpu));
    assert_ok(karst_gpu_buffer_create(made->gpu, bytes, "the test", &made->buffer));
    assert_ok(karst_gpu_begin(made->gpu));
}

static void close_rig(rig *made) {
    karst_gpu_buffer_destroy(made->gpu, made->buffer);
    karst_gpu_destroy(made->gpu);
    assert_int_equal(counter_get(&made->heap.bytes), 0);
}

TEST(uploads_that_go_round_the_ring_arrive_whole) {
    enum { WORDS = 3 * GPU_STAGING_BYTES / 4 + 1001 };
    rig test;
    open_rig(&test, WORDS * 4);
    uint64_t random = 1;
    // From the end down, so that no two pieces merge.
    for (uint32_t end = WORDS; end > 0;) {
        uint32_t count = (uint32_t)random_between(&random, 1, (int32_t)MIN(end, 5000));
        end -= count;
        void *bytes = NULL;
        assert_ok(karst_gpu_upload(test.gpu, test.buffer, 4ULL * end, 4ULL * count, &bytes));
        for (uint32_t i = 0; i < count; i++) {
            ((uint32_t *)bytes)[i] = (end + i) * 2654435761U;
        }
    }
    uint32_t *words = calloc(WORDS, sizeof *words);
    assert_ok(karst_gpu_read(test.gpu, test.buffer, 0, WORDS * sizeof *words, words));
    size_t wrong = 0;
    for (uint32_t i = 0; i < WORDS; i++) {
        wrong += words[i] != i * 2654435761U;
    }
    assert_int_equal(wrong, 0);
    free(words);
    close_rig(&test);
}

TEST(validation_finds_a_missing_barrier) {
    rig test;
    open_rig(&test, 256);
    karst_gpu_clear(test.gpu, test.buffer, 0, 256);
    karst_gpu_barrier(test.gpu);
    karst_gpu_clear(test.gpu, test.buffer, 0, 256);
    assert_ok(karst_gpu_submit(test.gpu));

    assert_ok(karst_gpu_begin(test.gpu));
    karst_gpu_clear(test.gpu, test.buffer, 0, 256);
    karst_gpu_clear(test.gpu, test.buffer, 0, 256);
    assert_fails(karst_gpu_submit(test.gpu), KARST_ERROR_DEVICE, "WRITE-AFTER-WRITE");
    close_rig(&test);
}

TEST(a_buffer_too_large_for_the_device_is_named) {
    rig test;
    open_rig(&test, 256);
    karst_gpu_buffer *buffer = NULL;
    assert_fails(karst_gpu_buffer_create(test.gpu, UINT64_MAX, "the moon", &buffer),
                 KARST_ERROR_LIMIT, "the moon needs");
    close_rig(&test);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uploads_that_go_round_the_ring_arrive_whole),
        cmocka_unit_test(validation_finds_a_missing_barrier),
        cmocka_unit_test(a_buffer_too_large_for_the_device_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
