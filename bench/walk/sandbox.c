// The sandbox itself, offscreen at 1280 × 720: how soon it shows a frame, and how it then keeps up.
#include "harness/bench.h"

#include <cjson/cJSON.h>

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 3 };

// Starts the karst-sandbox beside this program. Gives a pipe from its standard output.
static FILE *start_sandbox(const char *scene, const char *option, pid_t *child) {
    char folder[4096] = "", path[4200];
    BENCH_CHECK(readlink("/proc/self/exe", folder, sizeof folder - 1) > 0, "where is karst-bench?");
    (void)snprintf(path, sizeof path, "%.*s/karst-sandbox", (int)(strrchr(folder, '/') - folder),
                   folder);
    const char *arguments[] = {path, "--offscreen", "--json", "--scene", scene, option, NULL};
    int ends[2];
    BENCH_CHECK(pipe(ends) == 0, "there is no pipe to be had");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    int error = posix_spawn(child, path, &actions, NULL, (char **)arguments, environ);
    BENCH_CHECK(error == 0, "cannot run %s: %s", path, strerror(error));
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return fdopen(ends[0], "r");
}

static double figure(const cJSON *figures, const char *key, const char *part) {
    const cJSON *item = cJSON_GetObjectItem(figures, key);
    return cJSON_GetNumberValue(part ? cJSON_GetObjectItem(item, part) : item);
}

static cJSON *run_sandbox(const char *scene, const char *option) {
    pid_t child;
    FILE *output = start_sandbox(scene, option, &child);
    char text[8192] = "";
    size_t length = fread(text, 1, sizeof text - 1, output);
    (void)fclose(output);
    int ending;
    BENCH_CHECK(waitpid(child, &ending, 0) == child && ending == 0, "the sandbox failed");
    cJSON *figures = cJSON_ParseWithLength(text, length);
    BENCH_CHECK(figure(figures, "gpu_bytes", NULL) > 0 && figure(figures, "passes_ms", "hit") > 0,
                "the sandbox drew nothing of %s", scene);
    return figures;
}

static void time_first_frame(const char *scene, const char *remark) {
    double times[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        cJSON *figures = run_sandbox(scene, "--frames=1");
        times[round] = figure(figures, "first_frame_ms", NULL);
        cJSON_Delete(figures);
    }
    char name[96];
    (void)snprintf(name, sizeof name, "first frame of %s%s", scene, remark);
    bench_row(name, bench_median(times, ROUNDS), "ms", bench_at_most(1000));
}

BENCH_TOPIC(sandbox) {
    cJSON *figures = run_sandbox("level", "--autopilot");
    bench_note("on %s", cJSON_GetStringValue(cJSON_GetObjectItem(figures, "device")));
    bench_row("level, median frame", figure(figures, "frame_ms", "median"), "ms",
              bench_no_target());
    bench_row("level, 95th percentile", figure(figures, "frame_ms", "p95"), "ms",
              bench_no_target());
    bench_row("level, render scale", figure(figures, "scale", NULL) * 100, "%", bench_no_target());
    cJSON_Delete(figures);

    time_first_frame("level", "");
    time_first_frame("terrain", "");

    // As on a first run, when Mesa's or NVIDIA's driver has to compile every shader.
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    setenv("__GL_SHADER_DISK_CACHE", "0", 1);
    time_first_frame("level", ", with no shader cache");
    time_first_frame("terrain", ", with no shader cache");
    unsetenv("MESA_SHADER_CACHE_DISABLE");
    unsetenv("__GL_SHADER_DISK_CACHE");
}
