karst_add_test(figures LIBRARIES karst::world m)
