#include "scenes.h"

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ProfileSection.hpp>

#include <csignal>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>
#include <unistd.h>

namespace physics {
template <int Order> struct TagAdvect {};

struct Fluid {
  Kokkos::View<double *> density;
  template <int Order> KOKKOS_FUNCTION void operator()(TagAdvect<Order>, int i) const {
    density(i) += Order;
  }
};
} // namespace physics

namespace {
using Kokkos::Profiling::popRegion;
using Kokkos::Profiling::pushRegion;
using OnHost = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
using Vector = Kokkos::View<double *>;
} // namespace

void everything() {
  Kokkos::Profiling::ProfilingSection section("whole");
  section.start();
  pushRegion("outer");
  Vector a("a", 1000), b("b", 1000);
  Kokkos::deep_copy(a, 2.0);
  double sum = 0;
  for (int k = 0; k < 5; k++) {
    Kokkos::parallel_for(
        "AXPB", 1000, KOKKOS_LAMBDA(int i) { b(i) = k * a(i) + 1; });
    Kokkos::parallel_reduce(
        "Dot", 1000, KOKKOS_LAMBDA(int i, double &part) { part += b(i) * b(i); }, sum);
  }
  Kokkos::parallel_scan(
      "prefix", 1000, KOKKOS_LAMBDA(int i, double &part, bool) { part += a(i); });
  Kokkos::deep_copy(b, a);
  Kokkos::Profiling::markEvent("halfway");
  popRegion();
  section.stop();
  std::printf("sum %.0f\n", sum);
}

void unnamed() {
  physics::Fluid fluid{Vector("density", 10)};
  Kokkos::parallel_for(Kokkos::RangePolicy<physics::TagAdvect<1>>(0, 10), fluid);
  Kokkos::parallel_for(Kokkos::RangePolicy<physics::TagAdvect<2>>(0, 10), fluid);
  Kokkos::parallel_for(
      10, KOKKOS_LAMBDA(int i) { fluid.density(i) = 0; });
}

void throwing_kernel() {
  pushRegion("guarded");
  try {
    // Serial runs the body on this thread, so the exception unwinds through Kokkos.
    Kokkos::parallel_for("thrower", Kokkos::RangePolicy<Kokkos::Serial>(0, 1),
                         [](int) { throw std::runtime_error("planted"); });
  } catch (const std::runtime_error &) {
  }
  popRegion();
  Kokkos::parallel_for("after", OnHost(0, 1), [](int) {});
}

void regions_in_kernel() {
  Kokkos::parallel_for("annotated", OnHost(0, 8), [](int) {
    pushRegion("body");
    popRegion();
  });
}

void leak() {
  static const Vector *volatile kept = new Vector("forgotten", 500);
  (void)kept;
}

void in_last_kernel(void (*action)()) {
  pushRegion("solve");
  for (int k = 0; k < 3; k++) Kokkos::parallel_for("healthy", OnHost(0, 1), [](int) {});
  Kokkos::parallel_for("last", OnHost(0, 1), [action](int) { action(); });
  popRegion();
}

void hang() {
  std::puts("hanging");
  std::fflush(stdout);
  for (;;) pause();
}

void name_back_ends() {
  std::printf("%s %s\n", Kokkos::DefaultExecutionSpace::name(),
              Kokkos::DefaultHostExecutionSpace::name());
}

int scenes_play(const char *name) {
  static const std::map<std::string, void (*)()> scenes = {
      {"everything", everything},
      {"unnamed", unnamed},
      {"throwing-kernel", throwing_kernel},
      {"regions-in-kernel", regions_in_kernel},
      {"leak", leak},
      {"back-ends", name_back_ends},
      {"segv", [] { in_last_kernel([] { std::signal(SIGSEGV, SIG_DFL), std::raise(SIGSEGV); }); }},
      {"abort", [] { in_last_kernel([] { std::signal(SIGABRT, SIG_DFL), std::abort(); }); }},
      {"exit", [] { in_last_kernel([] { std::exit(3); }); }},
      {"hang", [] { in_last_kernel(hang); }},
      {"stubborn", [] { std::signal(SIGTERM, SIG_IGN), in_last_kernel(hang); }},
  };
  const auto scene = scenes.find(name);
#ifdef KOKKOS_ENABLE_CUDA
  if (scene == scenes.end()) return scenes_play_on_gpu(name);
#endif
  if (scene != scenes.end()) scene->second();
  return scene != scenes.end();
}

void scenes_kernel(const char *label, int microseconds) {
  pushRegion("step");
  Kokkos::parallel_for(label, OnHost(0, 1), [microseconds](int) { usleep(microseconds); });
  popRegion();
}

void scenes_call(const char *label, void (*body)(void), bool on_every_thread) {
  const int calls = on_every_thread ? Kokkos::DefaultHostExecutionSpace().concurrency() : 1;
  Kokkos::parallel_for(label, OnHost(0, calls), [body](int) { body(); });
}

void scenes_initialize(int *argc, char **argv) { Kokkos::initialize(*argc, argv); }
void scenes_finalize(void) { Kokkos::finalize(); }
