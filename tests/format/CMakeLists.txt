find_package(PNG REQUIRED)

karst_add_test(image LIBRARIES karst::world PNG::PNG)
karst_add_test(material_table LIBRARIES karst::world)
karst_add_test(number LIBRARIES karst::world)
karst_add_test(script LIBRARIES karst::world)
karst_add_test(text LIBRARIES karst::world)
