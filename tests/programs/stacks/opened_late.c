#include "burn.h"

__attribute__((visibility("default"))) void work_in_library(double seconds) {
  BURN(seconds); // line: library
}
