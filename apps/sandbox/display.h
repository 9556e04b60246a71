// The window, or its absence: without one, frames are drawn offscreen at a fixed size.
#ifndef KARST_SANDBOX_DISPLAY_H
#define KARST_SANDBOX_DISPLAY_H

#include "common/arguments.h"

#include <karst/render.h>

#include <SDL.h>

enum { MAX_SURFACE_EXTENSIONS = 8 };

// Zero it, and set `size`.
typedef struct display {
    SDL_Window *window; // NULL offscreen.
    image_size size;    // In pixels. It is kept while the window is hidden.
    bool is_hidden;     // Minimised, so that nothing is drawn.
    karst_window_desc surface;
    const char *extensions[MAX_SURFACE_EXTENSIONS];
} display;

// Whether there is a desktop to open a window on. If not, SDL_GetError() says why.
bool display_connect(void);

// Opens a window whose size in the desktop's units is `size`. It must not move in memory.
status display_open(display *screen);
void display_close(display *screen);

// Brings `size` and `is_hidden` up to date.
void display_follow(display *screen);

// The time between the monitor's frames, or 0 if it is not known.
double display_period_ms(const display *screen);

void display_toggle_full_screen(display *screen);

#endif
