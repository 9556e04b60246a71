karst_add_test(feed LIBRARIES karst::world)
karst_add_test(query LIBRARIES karst::world)
karst_add_test(threads THREADS LIBRARIES karst::world)
