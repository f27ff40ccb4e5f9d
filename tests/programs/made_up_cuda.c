// Stands in for the CUDA driver's profiler switch.
#include "witness.h"

KS_EXPORT int cuProfilerStart(void) {
  witness("resume");
  return 0;
}

KS_EXPORT int cuProfilerStop(void) {
  witness("pause");
  return 0;
}
