// SDL's window, and its Vulkan surface.
#include "sandbox/display.h"

#include "common/places.h"

#include <SDL_vulkan.h>

bool display_connect(void) {
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint("SDL_WINDOWS_DPI_SCALING", "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
#ifdef __linux__
    // Left to search for one, Wayland's library would complain on stderr.
    if (!SDL_getenv("DISPLAY") && !SDL_getenv("WAYLAND_DISPLAY") &&
        !SDL_getenv("SDL_VIDEODRIVER")) {
        SDL_SetError("neither DISPLAY nor WAYLAND_DISPLAY is set");
        return false;
    }
#endif
    if (SDL_Init(SDL_INIT_VIDEO) != 0) {
        return false;
    }
    // SDL falls back on drivers that show nothing.
    const char *driver = SDL_GetCurrentVideoDriver();
    if (same_word(driver, "offscreen") || same_word(driver, "dummy") ||
        same_word(driver, "evdev")) {
        SDL_Quit();
        SDL_SetError("no X11 or Wayland server answers");
        return false;
    }
    return true;
}

static bool create_surface(void *window, void *instance, void *surface) {
    return SDL_Vulkan_CreateSurface(window, instance, surface);
}

status display_open(display *screen) {
    screen->window =
        SDL_CreateWindow("Karst", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                         (int)screen->size.width, (int)screen->size.height,
                         SDL_WINDOW_VULKAN | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    unsigned count = MAX_SURFACE_EXTENSIONS;
    if (!screen->window ||
        !SDL_Vulkan_GetInstanceExtensions(screen->window, &count, screen->extensions)) {
        return FAILED("cannot open a window for Vulkan: %s. It needs a Vulkan 1.2 driver, such as "
                      "Debian's mesa-vulkan-drivers",
                      SDL_GetError());
    }
    screen->surface = karst_window_defaults();
    screen->surface.extension_count = count;
    screen->surface.extensions = screen->extensions;
    screen->surface.create = create_surface;
    screen->surface.user = screen->window;
    SDL_StopTextInput(); // Or an input method would swallow the keys.
    if (SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER) != 0) {
        note("going on without gamepads: %s", SDL_GetError());
    }
    display_follow(screen);
    return STATUS_OK;
}

void display_close(display *screen) {
    if (screen->window) {
        SDL_DestroyWindow(screen->window);
        screen->window = NULL;
    }
    SDL_Quit();
}

void display_follow(display *screen) {
    if (!screen->window) {
        return;
    }
    int width, height;
    SDL_Vulkan_GetDrawableSize(screen->window, &width, &height);
    screen->is_hidden =
        width < 1 || height < 1 ||
        SDL_GetWindowFlags(screen->window) & (SDL_WINDOW_MINIMIZED | SDL_WINDOW_HIDDEN);
    if (!screen->is_hidden) {
        screen->size = (image_size){(uint32_t)clamp(width, 1, KARST_MAX_IMAGE_SIZE),
                                    (uint32_t)clamp(height, 1, KARST_MAX_IMAGE_SIZE)};
    }
}

double display_period_ms(const display *screen) {
    SDL_DisplayMode mode;
    bool is_known = screen->window && SDL_GetCurrentDisplayMode(
                                          SDL_GetWindowDisplayIndex(screen->window), &mode) == 0;
    return is_known && mode.refresh_rate > 0 ? 1000.0 / mode.refresh_rate : 0;
}

void display_toggle_full_screen(display *screen) {
    bool is_full = SDL_GetWindowFlags(screen->window) & SDL_WINDOW_FULLSCREEN;
    SDL_SetWindowFullscreen(screen->window, is_full ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
}
