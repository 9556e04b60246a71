karst_add_test(floats)
karst_add_test(jobs THREADS)
karst_add_test(map)
karst_add_test(text)
karst_add_test(wide)

if(UNIX)
    karst_add_test(file)
endif()
