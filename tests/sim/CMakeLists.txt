karst_add_test(collapse LIBRARIES karst::world)
karst_add_test(weight LIBRARIES karst::world)
karst_add_test(support LIBRARIES karst::world)
karst_add_test(tick LIBRARIES karst::world)
