// A collector for INTEL_LIBITTNOTIFY64, which the real ittnotify loads as it loads VTune's.
#include "witness.h"

// As in ittnotify.h, whose macros leave no way to define these functions.
typedef struct {
  int flags;
  const char *name;
} domain;

typedef struct {
  unsigned long long parts[3];
} id;

static const char *event_name;

KS_EXPORT const char *__itt_api_version(void) { return "kscope's tests"; }
KS_EXPORT void __itt_pause(void) { witness("pause"); }
KS_EXPORT void __itt_resume(void) { witness("resume"); }
KS_EXPORT void __itt_detach(void) { witness("detach"); }

KS_EXPORT domain *__itt_domain_create(const char *name) {
  static domain domains[256];
  static _Atomic size_t count;
  witness("domain %s", name);
  domain *added = &domains[count++ % KS_COUNT(domains)];
  added->name = name;
  return added;
}

KS_EXPORT const char *__itt_string_handle_create(const char *name) { return name; }
KS_EXPORT void __itt_frame_begin_v3(const domain *in, id *frame) { witness("begin %s", in->name); }
KS_EXPORT void __itt_frame_end_v3(const domain *in, id *frame) { witness("end %s", in->name); }
KS_EXPORT void __itt_task_end(const domain *in) { witness("pop"); }

KS_EXPORT void __itt_task_begin(const domain *in, id task, id parent, const char *name) {
  witness("push %s", name);
}

KS_EXPORT int __itt_event_create(const char *name, int length) {
  event_name = name;
  return length;
}

KS_EXPORT int __itt_event_start(int length) {
  witness("mark %.*s", length, event_name);
  return 0;
}
