karst_add_test(budget LIBRARIES karst::world)
karst_add_test(coarse LIBRARIES karst::world)
karst_add_test(flight THREADS LIBRARIES karst::world)
karst_add_test(shell LIBRARIES karst::world)
