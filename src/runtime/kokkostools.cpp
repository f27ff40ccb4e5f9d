// libkokkostools.so: the one symbol that programs built against upstream's header need.
#include <kscope.h>

#include <stdexcept>

namespace KokkosTools {
kscope_event_set get_event_set(const char *name, const char *options) {
  kscope_event_set events;
  if (const char *problem = kscope_get_event_set(name, options, &events))
    throw std::runtime_error(problem);
  kscope_fit_event_set(&events);
  return events;
}
} // namespace KokkosTools
