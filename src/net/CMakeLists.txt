karst_add_library(net)
target_sources(karst_net PRIVATE
    admit.c
    batch.c
    client.c
    hear.c
    inputs.c
    judge.c
    local.c
    peer.c
    relay.c
    replica.c
    server.c
    twin.c
    view.c
    wire.c
    zones.c)
target_link_libraries(karst_net PUBLIC karst::world PRIVATE PkgConfig::zstd)

if(KARST_BUILD_UDP)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(enet REQUIRED IMPORTED_TARGET GLOBAL libenet>=1.3.15)
    pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium>=1.0.16)
    karst_add_library(udp)
    target_sources(karst_udp PRIVATE udp/seal.c udp/udp.c)
    target_link_libraries(karst_udp PUBLIC karst::net PRIVATE PkgConfig::enet PkgConfig::sodium)
endif()
