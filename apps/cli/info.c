// karst info: what a region holds.
#include "cli/commands.h"
#include "cli/output.h"
#include "common/edits.h"
#include "common/places.h"
#include "common/source.h"

#include <karst/liquid.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    HELD_WHOLE_CHUNKS = 1 << 14, // A larger region passes through memory a tile at a time.
    TILE_SHIFT = 10,
    MAX_CHUNKS = 1 << 24,
};

typedef struct census {
    const source *opened;
    karst_world *world;
    karst_box region;
    uint32_t materials;
    uint64_t *counts, *volumes, *part_counts;
    uint64_t hash;
    size_t bytes; // The most that the world held.
} census;

// Parts that meet on brick borders have hashes that add up.
static status add_part(census *sum, karst_box part, const karst_progress *progress) {
    uint64_t hash;
    STEP(check(karst_world_load(sum->world, part, progress)));
    STEP(check(karst_world_count(sum->world, part, sum->part_counts, sum->materials)));
    STEP(check(karst_world_hash_region(sum->world, part, &hash)));
    for (uint32_t id = 0; id < sum->materials; id++) {
        sum->counts[id] += sum->part_counts[id];
    }
    STEP(check(karst_world_measure_liquids(sum->world, part, sum->part_counts, sum->materials)));
    for (uint32_t id = 0; id < sum->materials; id++) {
        sum->volumes[id] += sum->part_counts[id];
    }
    sum->hash += hash;
    size_t bytes = karst_world_used_bytes(sum->world);
    sum->bytes = bytes > sum->bytes ? bytes : sum->bytes;
    return STATUS_OK;
}

static status add_tiles(census *sum, const karst_progress *progress) {
    const int32_t edge = 1 << TILE_SHIFT;
    karst_box tiles = cells_of(sum->region, TILE_SHIFT);
    double done = 0;
    for (int32_t z = tiles.min.z * edge; z < sum->region.max.z; z += edge) {
        for (int32_t y = tiles.min.y * edge; y < sum->region.max.y; y += edge) {
            for (int32_t x = tiles.min.x * edge; x < sum->region.max.x; x += edge) {
                karst_box tile = {{x, y, z}, {x + edge, y + edge, z + edge}};
                tile = clip_to(sum->region, tile);
                STEP(add_part(sum, tile, NULL));
                STEP(check(karst_world_unload(sum->world, tile)));
                done += chunks_in(tile);
                progress->report(progress->user, (uint64_t)done, (uint64_t)chunks_in(sum->region));
            }
        }
    }
    return STATUS_OK;
}

static status take_census(census *sum) {
    double chunks = chunks_in(sum->region);
    if (chunks > MAX_CHUNKS) {
        return FAILED("the region " REGION_FORMAT " is past the limit of %s chunks of 64 voxels "
                      "a side",
                      REGION_ARGUMENTS(sum->region), grouped(MAX_CHUNKS).text);
    }
    karst_progress progress = progress_bar("loading");
    return chunks <= HELD_WHOLE_CHUNKS ? add_part(sum, sum->region, &progress)
                                       : add_tiles(sum, &progress);
}

static void print_json(const census *sum) {
    cJSON *object = cJSON_CreateObject();
    json_add_box(object, "region", sum->region);
    cJSON *counts = cJSON_AddObjectToObject(object, "counts");
    cJSON *liquids = cJSON_AddObjectToObject(object, "liquids");
    for (uint32_t id = 0; id < sum->materials; id++) {
        karst_material_desc desc = describe_material(sum->world, (karst_material)id);
        if (sum->counts[id] != 0 || id == KARST_AIR) {
            json_add_count(counts, desc.name, sum->counts[id]);
        }
        if (sum->volumes[id] != 0) {
            cJSON_AddNumberToObject(liquids, desc.name,
                                    (double)sum->volumes[id] / KARST_LIQUID_FULL);
        }
    }
    json_add_hash(object, "hash", sum->hash);
    json_add_count(object, "bytes", sum->bytes);
    const karst_vox_info *vox = &sum->opened->vox;
    if (vox->size != 0) {
        json_add_count(object, "models", vox->models);
        json_add_count(object, "instances", vox->instances);
        json_add_count(object, "visible_instances", vox->visible_instances);
        json_add_count(object, "frames", vox->frames);
    }
    if (sum->opened->prefab) {
        json_add_box(object, "bounds", karst_prefab_solid_bounds(sum->opened->prefab));
    }
    json_print(object);
}

static void print_text(const census *sum) {
    printf("region  " REGION_FORMAT "\n", REGION_ARGUMENTS(sum->region));
    const karst_vox_info *vox = &sum->opened->vox;
    if (vox->size != 0) {
        printf("scene   models: %u, instances: %u, visible: %u, frames: %u\n", vox->models,
               vox->instances, vox->visible_instances, vox->frames);
    }
    printf("hash    %016" PRIx64 "\n", sum->hash);
    printf("memory  %.1f MiB\n\n", (double)sum->bytes / (1 << 20));
    for (uint32_t id = 0; id < sum->materials; id++) {
        karst_material_desc desc = describe_material(sum->world, (karst_material)id);
        if (sum->counts[id] != 0 || id == KARST_AIR) {
            printf("%17s %s", grouped(sum->counts[id]).text, desc.name);
            if (sum->volumes[id] != 0) {
                printf(" (liquid that would fill %.2f)",
                       (double)sum->volumes[id] / KARST_LIQUID_FULL);
            }
            putchar('\n');
        }
    }
}

static status describe(const source *opened, karst_box region, bool json) {
    STEP(source_region(opened, &region));
    karst_world *world = opened->world;
    census sum = {.opened = opened,
                  .world = world,
                  .region = region,
                  .materials = karst_world_material_count(world)};
    sum.counts = allocate(sum.materials, sizeof *sum.counts);
    sum.volumes = allocate(sum.materials, sizeof *sum.volumes);
    sum.part_counts = allocate(sum.materials, sizeof *sum.part_counts);
    status outcome = take_census(&sum);
    if (outcome == STATUS_OK) {
        (json ? print_json : print_text)(&sum);
    }
    free(sum.counts);
    free(sum.volumes);
    free(sum.part_counts);
    return outcome;
}

static status run_info(const usage *about, int argc, char **argv) {
    source_options options = {0};
    karst_box region = {0};
    bool json = false;
    const argument arguments[] = {
        source_operand(&options),
        region_option("--region", &region, "The half-open box to count (default: all there is)"),
        edits_option(&options),
        materials_option(&options),
        cell_option(&options),
        frame_option(&options),
        hidden_option(&options),
        smooth_option(&options),
        json_option(&json),
        threads_option(&options.threads),
    };
    STEP(parse_arguments(about, arguments, LENGTH_OF(arguments), argc, argv));

    source opened = {0};
    status outcome = source_open(&opened, &options);
    if (outcome == STATUS_OK) {
        outcome = describe(&opened, region, json);
    }
    source_close(&opened);
    return outcome;
}

const command info_command = {
    {
        .name = "karst info",
        .summary = "Count the voxels of each material in a region, and hash it",
        .details = SOURCE_DETAILS,
        .example = "karst info cave:1 --region -64,-64,-64:64,64,64 --json",
    },
    run_info,
};
