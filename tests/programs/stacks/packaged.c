// Stands for a library that was installed without debug information.
#include "burn.h"

__attribute__((noinline, visibility("default"))) void package_search(double seconds);
__attribute__((visibility("default"))) void package_insert(double seconds);

void package_search(double seconds) { BURN(seconds); }

void package_insert(double seconds) {
  package_search(seconds);
  __asm__("");
}
