target_sources(karst_world PRIVATE
    archive.c
    assets.c
    batch.c
    blobs.c
    check.c
    chunks.c
    connection.c
    copy.c
    damage.c
    head.c
    journal.c
    keys.c
    lineage.c
    pending.c
    rows.c
    saver.c
    sqlite.c)
