// Links kscope in, with a Kokkos that has two more slots before those of regions, and one more
// before those of fences.
#include <kscope.h>

#include <cstdint>

struct Kokkos_Profiling_EventSet {
  void (*slots[275])();
};

using begin_hook = void(const char *, uint32_t, uint64_t *);
enum { INIT = 0, FINALIZE = 1, BEGIN_FOR = 4, PUSH = 12, POP = 13, BEGIN_FENCE = 24 };
static Kokkos_Profiling_EventSet current;

template <class Hook> static Hook *&slot(int number) {
  return *reinterpret_cast<Hook **>(&current.slots[number]);
}

namespace Kokkos {
namespace Tools {
namespace Experimental {
Kokkos_Profiling_EventSet get_callbacks() { return current; }
void set_callbacks(Kokkos_Profiling_EventSet events) { current = events; }
void set_push_region_callback(void (*hook)(const char *)) { slot<void(const char *)>(PUSH) = hook; }
void set_begin_fence_callback(begin_hook *hook) { slot<begin_hook>(BEGIN_FENCE) = hook; }
} // namespace Experimental
} // namespace Tools
} // namespace Kokkos

static void frame(int begin, const char *label) {
  uint64_t id = 0;
  slot<begin_hook>(begin)(label, 1, &id);
  slot<void(uint64_t)>(begin + 1)(id);
}

int main() {
  if (kscope_initialize("profile", nullptr)) return 1;
  slot<void(int, uint64_t, uint32_t, void *)>(INIT)(0, 20240906, 0, nullptr);
  slot<void(const char *)>(PUSH)("step");
  frame(BEGIN_FOR, "work");
  frame(BEGIN_FENCE, "wait");
  slot<void()>(POP)();
  slot<void()>(FINALIZE)();
}
