karst_add_test(copy THREADS SOURCES rig.c LIBRARIES karst::net)
karst_add_test(play SOURCES rig.c LIBRARIES karst::net)
karst_add_test(safety SOURCES rig.c LIBRARIES karst::net)

if(TARGET karst::udp)
    karst_add_test(seal LIBRARIES karst::udp)
endif()
