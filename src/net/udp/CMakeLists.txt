target_sources(karst_udp PRIVATE seal.c udp.c)
