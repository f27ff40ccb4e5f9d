// Stands in for liblikwid, whose markers do nothing without access to hardware counters.
#include "../witness.h"

#include <string.h>
#include <unistd.h>

// The real header, where there is one, holds these to the real signatures.
#if __has_include(<likwid.h>)
#pragma GCC visibility push(default)
#include <likwid.h>
#pragma GCC visibility pop
#endif

static int tell(const char *call, const char *tag) {
  witness("%s %s %ld", call, tag, (long)gettid());
  return strstr(tag, "refused") ? -1 : 0;
}

KS_EXPORT void likwid_markerInit(void) { tell("init", "-"); }
KS_EXPORT void likwid_markerThreadInit(void) { tell("thread", "-"); }
KS_EXPORT int likwid_markerStartRegion(const char *regionTag) { return tell("start", regionTag); }
KS_EXPORT int likwid_markerStopRegion(const char *regionTag) { return tell("stop", regionTag); }
KS_EXPORT void likwid_markerClose(void) { tell("close", "-"); }
