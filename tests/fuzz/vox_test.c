// Fuzzes the reader of MagicaVoxel files.
#include "format/vox_builder.h"
#include "fuzz/fuzz.h"

#include <karst/vox.h>

static uint8_t *put_seed(uint8_t *out, uint64_t *random) {
    static vox_file file;
    start_file(&file);
    add_model(&file, (karst_int3){3, 4, 5}, (karst_int3){2, 1, 0}, random_between(random, 1, 3));
    add_model(&file, (karst_int3){256, 9, 70}, (karst_int3){255, 8, 69}, 2);
    add_transform(&file, 0, "", 1, -1, "_t=1 -2 3");
    add_pair(&file, 1, 2, 3);
    add_transform(&file, 2, "_name=a", 4, 0, "_r=105,_f=2");
    add_transform(&file, 3, "_hidden=0", 5, 1, "_t=900 0 -70000");
    add_pair(&file, 4, 5, 6);
    add_shape(&file, 5, 0);
    add_shape(&file, 6, 1);
    add_chunk(&file, "LAYR");
    ADD(&file, random_between(random, 1, 2));
    add_dictionary(&file, "_hidden=1");
    add_chunk(&file, "MATL");
    ADD(&file, 2);
    add_dictionary(&file, "_type=_blend,_rough=0.5,_trans=0.25,_emit=1,_flux=2");
    add_chunk(&file, "MATT");
    ADD(&file, 1, 2, 0x3F000000, 3, 0, 0x3F000000);
    return put_bytes(out, file.bytes, file.size);
}

static karst_result read_input(karst_reader input, const karst_allocator *allocator) {
    karst_vox_desc desc = karst_vox_defaults();
    desc.frame = (uint32_t)(input.left % 3);
    desc.allocator = allocator;
    karst_prefab *prefab, *again = NULL;
    karst_result result = karst_vox_parse(input.next, input.left, "input", &desc, &prefab, NULL);
    if (result == KARST_OK) {
        const void *coded;
        size_t size;
        assert_ok(karst_prefab_bytes(prefab, &coded, &size));
        assert_ok(karst_prefab_decode(coded, size, allocator, &again));
        assert_same_box(karst_prefab_solid_bounds(again), karst_prefab_solid_bounds(prefab));
    }
    karst_prefab_release(again);
    karst_prefab_release(prefab);
    return result;
}

const fuzz_reader fuzz_readers[] = {
    {"scenes", put_seed, read_input, 48, .seeds = 240,
     .words =
         "SIZE XYZI RGBA IMAP PACK nTRN nGRP nSHP LAYR MATL MATT _t _r _f _hidden _type _glass "
         "_emit _metal _media _alpha _rough _flux -2147483648 2147483647 1e9"},
    {0},
};
