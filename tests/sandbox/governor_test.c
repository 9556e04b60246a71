// The governor, against models of devices.
#include "sandbox/governor.h"
#include "support/test.h"

#include <math.h>

typedef struct machine {
    double window_pixels;
    double ms_per_megapixel;
    double cpu_ms[QUALITY_COUNT];
} machine;

static review run_frames(const governor *self, const machine *model) {
    double scale = governor_scale(self, model->window_pixels);
    double gpu_ms = scale * scale * model->window_pixels / 1e6 * model->ms_per_megapixel;
    double frame_ms = fmax(fmax(gpu_ms, model->cpu_ms[self->quality]), 1000.0 / 60);
    return (review){frame_ms, gpu_ms, model->window_pixels, false};
}

// Gives how many of the reviews were of frames that missed the target.
static int govern(governor *self, const machine *model, int reviews) {
    int late = 0;
    for (int i = 0; i < reviews; i++) {
        review frames = run_frames(self, model);
        late += frames.frame_ms > self->target_ms;
        governor_review(self, &frames);
    }
    return late;
}

TEST(a_fast_device_climbs_to_every_pixel_and_the_highest_quality) {
    machine fast = {3840 * 2160, .ms_per_megapixel = 0.5};
    governor self = governor_start(DEVICE_INTEGRATED, 0);
    assert_int_equal(govern(&self, &fast, 20), 0);
    assert_true(governor_scale(&self, fast.window_pixels) == 1);
    assert_int_equal(self.quality, QUALITY_COUNT - 1);
}

TEST(a_slow_device_soon_holds_still_just_within_the_frame_time) {
    for (int cost = 10; cost <= 300; cost += 10) {
        machine slow = {1920 * 1080, .ms_per_megapixel = cost};
        governor self = governor_start(DEVICE_DISCRETE, 0);
        govern(&self, &slow, 4);
        double pixels = self.pixels;
        assert_int_equal(govern(&self, &slow, 100), 0);
        assert_true(self.pixels == pixels);
        assert_true(run_frames(&self, &slow).gpu_ms > self.target_ms / 2);
    }
}

TEST(quality_gives_way_when_fewer_pixels_cannot_help) {
    machine hopeless = {1280 * 720, .ms_per_megapixel = 5000};
    governor self = governor_start(DEVICE_SOFTWARE, 0);
    govern(&self, &hopeless, 10);
    assert_int_equal(self.quality, 0);
    assert_true(governor_scale(&self, hopeless.window_pixels) > 0.19F);
}

TEST(a_costly_preset_gives_way_before_the_picture_gets_coarse) {
    machine slow = {1920 * 1080, .ms_per_megapixel = 100};
    governor self = governor_start(DEVICE_DISCRETE, 0);
    govern(&self, &slow, 40);
    assert_int_equal(self.quality, KARST_QUALITY_LOW);
    slow.ms_per_megapixel = 30;
    self = governor_start(DEVICE_DISCRETE, 0);
    govern(&self, &slow, 40);
    assert_int_equal(self.quality, KARST_QUALITY_MEDIUM);
}

TEST(a_quality_that_is_too_much_for_the_processor_is_tried_ever_more_rarely) {
    machine weak = {1280 * 720, 1, {1, 2, 8, 40, 90}};
    governor self = governor_start(DEVICE_DISCRETE, 0);
    govern(&self, &weak, 500);
    assert_in_range(govern(&self, &weak, 1000), 0, 20);
    assert_in_range(self.quality, 2, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_device_climbs_to_every_pixel_and_the_highest_quality),
        cmocka_unit_test(a_slow_device_soon_holds_still_just_within_the_frame_time),
        cmocka_unit_test(quality_gives_way_when_fewer_pixels_cannot_help),
        cmocka_unit_test(a_costly_preset_gives_way_before_the_picture_gets_coarse),
        cmocka_unit_test(a_quality_that_is_too_much_for_the_processor_is_tried_ever_more_rarely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
