karst_add_test(aperture LIBRARIES karst::world)
karst_add_test(rooms LIBRARIES karst::world)
