karst_add_test(sweep SOURCES model.c LIBRARIES karst::world)
karst_add_test(walk SOURCES model.c LIBRARIES karst::world)
karst_add_test(course LIBRARIES karst::world)
karst_add_test(rescue THREADS LIBRARIES karst::world)
