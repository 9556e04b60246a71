karst_add_python_test(conventions)
karst_add_python_test(edit)
karst_add_python_test(info)

if(TARGET karst::render)
    karst_add_python_test(render)
endif()
