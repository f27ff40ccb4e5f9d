// A library that frees its block as late as a library can.
#include <stdlib.h>

static void *kept;

__attribute__((visibility("default"))) void keep_until_unloaded(void *block) { kept = block; }
__attribute__((destructor)) static void unload(void) { free(kept); }
