// terrain:1 on the raster path, with no mirror, around one viewer.
#ifndef KARST_BENCH_RASTER_LANDSCAPE_H
#define KARST_BENCH_RASTER_LANDSCAPE_H

#include <karst/karst.h>
#include <karst/render.h>

typedef struct landscape {
    karst_world *world;
    karst_viewer *viewer;
    karst_viewer_desc sight;
    karst_renderer *renderer;
    karst_frame_desc frame; // 1920 × 1080.
    bool has_gpu;
} landscape;

// Nothing is loaded yet.
void landscape_open(landscape *land, bool counts_fragments);
void landscape_close(landscape *land);

// Moves the viewer to `sight`, meshes all that it sees, and gives the seconds that took.
double landscape_settle(landscape *land);

karst_raster_stats landscape_stats(const landscape *land);

#endif
