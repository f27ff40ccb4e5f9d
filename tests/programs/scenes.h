// Real Kokkos behind a C interface, so that it is compiled once for all the test programs.
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

void scenes_initialize(int *argc, char **argv);
void scenes_finalize(void);
// Returns 0 if there is no such scene.
int scenes_play(const char *name);
int scenes_play_on_gpu(const char *name);
// A kernel whose body is one call, or one for each of the back end's threads.
void scenes_call(const char *label, void (*body)(void), bool on_every_thread);
// One kernel inside the region "step".
void scenes_kernel(const char *label, int microseconds);

#ifdef __cplusplus
}
#endif
