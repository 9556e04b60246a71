karst_add_test(commands LIBRARIES karst::render)
