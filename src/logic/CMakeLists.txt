target_sources(karst_logic PRIVATE
    calls.c
    host.c
    imports.c
    logic.c
    mail.c
    module.c
    queries.c
    rules.c
    wasmtime.c
    weigh.c)
