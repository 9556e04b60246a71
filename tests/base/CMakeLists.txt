karst_add_test(jobs THREADS)
karst_add_test(map)
karst_add_test(wide)
