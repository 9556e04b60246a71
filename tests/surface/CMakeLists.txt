karst_add_test(sample LIBRARIES karst::world)
