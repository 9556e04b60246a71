target_sources(karst_net PRIVATE
    admit.c
    batch.c
    client.c
    hear.c
    inputs.c
    judge.c
    line.c
    local.c
    peer.c
    relay.c
    replica.c
    server.c
    twin.c
    view.c
    wire.c
    zones.c)
