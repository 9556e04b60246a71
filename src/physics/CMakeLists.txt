target_sources(
    karst_world PRIVATE body.c controller.c footing.c gap.c lift.c solids.c step.c sweep.c walls.c)
