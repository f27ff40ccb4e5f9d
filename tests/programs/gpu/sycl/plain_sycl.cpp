// A SYCL program that calls a tool's hooks as Kokkos would, for scripts/test-sycl without Kokkos.
#include <sycl/sycl.hpp>

#include <dlfcn.h>

namespace {
constexpr uint32_t device = 7u << 24 | 1;
constexpr size_t size = 1 << 16;

struct actions {
  void (*fence)(uint32_t);
  void *spare[31];
};

void *tool;
std::vector<sycl::queue> *queues;

template <class... Arguments> void hook(const std::string &name, Arguments... arguments) {
  if (tool)
    reinterpret_cast<void (*)(Arguments...)>(dlsym(tool, ("kokkosp_" + name).c_str()))(
        arguments...);
}

void fence(uint32_t) {
  for (auto &queue : *queues) queue.wait();
}

void add(const char *label, sycl::queue &queue, float *values, int times) {
  uint64_t id = 0;
  hook("begin_parallel_for", label, device, &id);
  queue.parallel_for(size, [=](sycl::id<1> i) {
    for (int k = 0; k < times; k++) values[i] = sycl::fabs(values[i]) + 1;
  });
  hook("end_parallel_for", id);
}
} // namespace

int main() {
  sycl::queue first{sycl::property::queue::in_order()};
  std::vector<sycl::queue> both{first, sycl::queue(first.get_context(), first.get_device())};
  queues = &both;
  if (const char *path = getenv("KOKKOS_TOOLS_LIBS")) tool = dlopen(path, RTLD_NOW);
  bool settings[256] = {};
  hook("init_library", 0, uint64_t{20240906}, 0u, nullptr);
  hook("request_tool_settings", 1u, settings);
  hook("provide_tool_programming_interface", 1u, actions{fence, {}});

  std::vector<float> on_host(size);
  float *values = sycl::malloc_device<float>(size, first);
  add("start", first, values, 0);
  first.copy(on_host.data(), values, size);
  for (int step = 0; step < 20; step++) {
    add("light", first, values, 10);
    add("heavy", first, values, 100);
  }
  first.wait();
  add("other queue", both[1], values, 1);
  both[1].wait();
  first.copy(values, on_host.data(), size).wait();
  sycl::free(values, first);
  hook("finalize_library");
  return on_host.back() != 20 * 110 + 1;
}
