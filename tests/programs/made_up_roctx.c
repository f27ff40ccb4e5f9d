// Stands in for libroctx64, which Debian 12 does not have.
#include "witnessed_ranges.h"

KS_EXPORT void roctxMarkA(const char *label) { mark(label); }
KS_EXPORT int roctxRangePushA(const char *label) { return push(label); }
KS_EXPORT int roctxRangePop(void) { return pop(); }
KS_EXPORT uint64_t roctxRangeStartA(const char *label) { return start(label); }
KS_EXPORT void roctxRangeStop(uint64_t range) { stop(range); }
