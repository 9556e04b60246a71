karst_add_python_test(conventions)
karst_add_python_test(edit)
karst_add_python_test(info)
karst_add_python_test(world_file)

if(TARGET karst::render)
    karst_add_python_test(render)
endif()
