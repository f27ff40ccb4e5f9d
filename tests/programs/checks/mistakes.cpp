// Makes the named mistake under real Kokkos, or with "none", comes close to each of them.
#include <Kokkos_Core.hpp>

#include <atomic>
#include <string>
#include <thread>

namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using Range = Kokkos::RangePolicy<Host>;
using Vector = Kokkos::View<double *, Host>;

// A real DualView is silent unless it spans two devices. This keeps its flags and sends its events.
struct Dual {
  Kokkos::View<unsigned[2], Kokkos::HostSpace> flags{"DualView::modified_flags"};

  void modify(bool on_device) const {
    flags(on_device)++;
    Kokkos::Tools::modifyDualView(on_device ? "field" : "field_mirror", nullptr, on_device);
  }
  void clear_sync_state() const { flags(0) = flags(1) = 0; }
  void sync_device() const {
    clear_sync_state();
    Kokkos::Tools::syncDualView("field", nullptr, true);
  }
};

// The last index is a worker's, if there are workers.
template <class Work> void in_kernel(Work work) {
  Kokkos::parallel_for("body", Range(0, 64), [=](int i) {
    if (i == 63) work();
  });
}

void use_growing_scratch() {
  using Teams = Kokkos::TeamPolicy<Host>;
  double sum = 0;
  for (int bytes : {1 << 10, 1 << 16, 1 << 20})
    Kokkos::parallel_reduce(
        "teams", Teams(4, 1).set_scratch_size(1, Kokkos::PerTeam(bytes)),
        [](const Teams::member_type &, double &part) { part += 1; }, sum);
  Kokkos::parallel_scan("scan", Range(0, 64), [](int, long &part, bool) { part += 1; });
}

void allocate_beside_kernel() {
  std::atomic<int> stage{0};
  void *memory = nullptr;
  std::thread other([&] {
    while (stage != 1) std::this_thread::yield();
    memory = Kokkos::HostSpace().allocate("beside", 64);
    stage = 2;
  });
  in_kernel([&] {
    for (stage = 1; stage != 2;) std::this_thread::yield();
  });
  other.join();
  Kokkos::HostSpace().deallocate("beside", memory, 64);
}

void copy_within(int to, int from) {
  Vector line("line", 100);
  Kokkos::deep_copy(Kokkos::subview(line, std::make_pair(to, to + 50)),
                    Kokkos::subview(line, std::make_pair(from, from + 50)));
}

void copy_column() {
  Kokkos::View<double **, Kokkos::LayoutRight, Host> matrix("matrix", 10, 10);
  Kokkos::deep_copy(Kokkos::subview(matrix, Kokkos::ALL, 0),
                    Kokkos::subview(matrix, Kokkos::ALL, 1));
}

void use_dual_views() {
  Dual first, namesake;
  first.modify(false);
  namesake.modify(true);
  first.sync_device();
  first.modify(true);
  first.clear_sync_state();
  first.modify(false);
}

void play(const std::string &mistake) {
  if (mistake == "none") {
    use_growing_scratch();
    allocate_beside_kernel();
    copy_within(0, 50);
    copy_within(0, 0);
    copy_column();
    use_dual_views();
  } else if (mistake == "allocate") {
    in_kernel([] { Vector inner("inner", 8); });
  } else if (mistake == "free") {
    Vector outer("outer", 8);
    in_kernel([&] { outer = Vector(); });
  } else if (mistake == "leak") {
    static const Vector *volatile kept;
    kept = new Vector("kept", 8);
  } else if (mistake == "overlap") {
    copy_within(0, 49);
  } else if (mistake == "dual") {
    Dual field;
    field.modify(false);
    field.modify(true);
  }
}

} // namespace

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape): as a user's program would
  Kokkos::ScopeGuard kokkos(argc, argv);
  Kokkos::Profiling::pushRegion("step");
  play(argc > 1 ? argv[1] : "none");
  Kokkos::Profiling::popRegion();
}
