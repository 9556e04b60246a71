karst_add_test(map)
karst_add_test(wide)
