// Reading a head from a SOFA file (AES69), through libmysofa.
#include "audio/head.h"

#include "base/error.h"
#include "base/file.h"

#include <karst/audio.h>

#include <mysofa.h>

enum { MOST_BYTES = 256 << 20 };

static karst_result check_shape(struct MYSOFA_HRTF *file) {
    if (file->M > MOST_MEASUREMENTS) {
        return FAIL(KARST_ERROR_LIMIT, "its %u directions are past the limit of %d", file->M,
                    MOST_MEASUREMENTS);
    }
    int fault = mysofa_check(file);
    if (fault != MYSOFA_OK) {
        return FAIL(
            KARST_ERROR_FORMAT,
            "it does not hold a head's responses as SimpleFreeFieldHRIR (libmysofa says %d)",
            fault);
    }
    const unsigned delays = file->DataDelay.elements;
    if (file->M == 0 || file->N == 0 || file->DataIR.elements != (uint64_t)2 * file->M * file->N ||
        file->SourcePosition.elements != 3 * file->M || file->DataSamplingRate.elements != 1 ||
        (delays != 0 && delays != 2 && delays != 2 * file->M)) {
        return FAIL(KARST_ERROR_FORMAT, "its arrays do not have the sizes that it states");
    }
    float rate = file->DataSamplingRate.values[0];
    if (!(rate >= KARST_MIN_SAMPLE_RATE && rate <= KARST_MAX_SAMPLE_RATE)) {
        return FAIL(KARST_ERROR_FORMAT, "its sample rate is %g Hz", rate);
    }
    return KARST_OK;
}

static karst_result convert(karst_head *head, karst_heap *heap, struct MYSOFA_HRTF *file,
                            uint32_t rate) {
    static const float no_delay = 0;
    TRY(check_shape(file));
    karst_vector *places = karst_allocate(heap, file->M * sizeof *places);
    if (!places) {
        return FAIL_MEMORY();
    }
    mysofa_tocartesian(file);
    for (size_t i = 0; i < file->M; i++) {
        const float *place = file->SourcePosition.values + 3 * i; // Ahead, to the left, and up.
        places[i] = (karst_vector){-place[1], place[2], -place[0]};
    }
    const karst_measurements measured = {
        .count = file->M,
        .length = file->N,
        .rate = file->DataSamplingRate.values[0],
        .places = places,
        .responses = file->DataIR.values,
        .delays = file->DataDelay.elements != 0 ? file->DataDelay.values : &no_delay,
        .delay_count = MAX(file->DataDelay.elements, 1)};
    karst_result result = karst_head_make(head, heap, &measured, rate);
    karst_release(heap, places, file->M * sizeof *places);
    return result;
}

karst_result karst_head_load(karst_head *head, karst_heap *heap, const char *path, uint32_t rate) {
    path = path ? path : DEFAULT_HEAD;
    // These bytes only show that the file can be read, and is within the limit. libmysofa 1.3 must
    // open it again, because mysofa_load_data() runs past the end of one that is cut short.
    karst_bytes bytes = {0};
    karst_result result = karst_file_read(heap, path, MOST_BYTES, &bytes);
    const bool is_empty = bytes.count == 0;
    ARRAY_RELEASE(heap, &bytes);
    TRY(result);
    int fault = MYSOFA_OK;
    struct MYSOFA_HRTF *file = is_empty ? NULL : mysofa_load(path, &fault);
    result = file && fault == MYSOFA_OK
                 ? convert(head, heap, file, rate)
                 : FAIL(KARST_ERROR_FORMAT, "it is damaged, or is not a SOFA file");
    mysofa_free(file);
    return result == KARST_OK ? result : FAIL(result, "%s: %s", path, karst_last_error());
}
