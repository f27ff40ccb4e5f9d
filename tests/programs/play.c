// Plays the named scenes under real Kokkos. With "atexit" first, Kokkos is finalized during exit.
#include "scenes.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  bool finalizes_at_exit = argc > 1 && strcmp(argv[1], "atexit") == 0;
  scenes_initialize(&argc, argv);
  for (int i = finalizes_at_exit ? 2 : 1; i < argc; i++)
    if (!scenes_play(argv[i])) return 2;
  if (finalizes_at_exit) return atexit(scenes_finalize);
  scenes_finalize();
  return 0;
}
