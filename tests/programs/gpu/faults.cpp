// Mistakes that cost time on a GPU, each with a mended twin. Usage: gpu_faults NAME [mended]
#include <Kokkos_Core.hpp>

#include <cmath>
#include <map>
#include <string>

using Vector = Kokkos::View<double *>;
constexpr int LARGE = 1 << 25;

void scale(const Vector &x) {
  Kokkos::parallel_for(
      "scale", x.size(), KOKKOS_LAMBDA(int i) { x(i) = 0.5 * x(i) + 1; });
}

template <class Layout> void sweep_rows() {
  const int rows = 1 << 20, columns = 32;
  const Kokkos::View<double **, Layout> a("a", rows, columns), b("b", rows, columns);
  for (int step = 0; step < (std::is_same_v<Layout, Kokkos::LayoutLeft> ? 5000 : 600); step++)
    Kokkos::parallel_for(
        "rows", rows, KOKKOS_LAMBDA(int i) {
          for (int j = 0; j < columns; j++) b(i, j) = 2 * a(i, j) + j;
        });
  Kokkos::fence();
}

void layout(bool mended) {
  mended ? sweep_rows<Kokkos::LayoutLeft>() : sweep_rows<Kokkos::LayoutRight>();
}

template <class Bounds> void mix(int steps) {
  constexpr int count = 32;
  const Vector x("x", 1 << 20);
  for (int step = 0; step < steps; step++)
    Kokkos::parallel_for(
        "mix", Kokkos::RangePolicy<Bounds>(0, x.size()), KOKKOS_LAMBDA(int i) {
          double live[count];
#pragma unroll
          for (int k = 0; k < count; k++) live[k] = x(i) + k;
#pragma unroll 1
          for (int round = 0; round < 64; round++) {
#pragma unroll
            for (int k = 0; k < count; k++) live[k] = 0.25 * live[k] + live[(k + 7) % count];
          }
          double sum = 0;
#pragma unroll
          for (int k = 0; k < count; k++) sum += live[k];
          x(i) = 1 / sum;
        });
  Kokkos::fence();
}

void spills(bool mended) {
  mended ? mix<Kokkos::LaunchBounds<>>(4000) : mix<Kokkos::LaunchBounds<256, 8>>(200);
}

void small_grid(bool mended) {
  const Vector x("x", LARGE);
  const int threads = mended ? LARGE : 2048;
  for (int step = 0; step < (mended ? 3000 : 100); step++)
    Kokkos::parallel_for(
        "stride", threads, KOKKOS_LAMBDA(int first) {
          for (int i = first; i < LARGE; i += threads) x(i) = 0.5 * x(i) + 1;
        });
  Kokkos::fence();
}

template <class HostSpace> void download() {
  const Vector x("x", LARGE / 8);
  const Kokkos::View<double *, HostSpace> result("result", x.size());
  for (int step = 0; step < (std::is_same_v<HostSpace, Kokkos::HostSpace> ? 200 : 1000); step++) {
    scale(x);
    Kokkos::deep_copy(result, x);
  }
}

void pageable(bool mended) {
  mended ? download<Kokkos::SharedHostPinnedSpace>() : download<Kokkos::HostSpace>();
}

void thrashing(bool mended) {
  const Kokkos::View<double *, Kokkos::SharedSpace> field("field", 1 << 21);
  const int stride = 512;
  for (int step = 0; step < (mended ? 3000 : 50); step++) {
    Kokkos::parallel_for(
        "relax", field.size(), KOKKOS_LAMBDA(int i) {
          double value = field(i);
          for (int round = 0; round < 1000; round++) value = 0.5 * value + 1;
          field(i) = value;
          if (mended && i % stride == 0) field(i) = 0;
        });
    if (mended) continue;
    Kokkos::fence();
    for (size_t i = 0; i < field.size(); i += stride) field(i) = 0;
  }
  Kokkos::fence();
}

void read_back(bool mended) {
  const Vector x("x", 1 << 21);
  const Kokkos::View<double> on_device("norm");
  const auto square = KOKKOS_LAMBDA(int i, double &sum) { sum += x(i) * x(i); };
  for (int step = 0; step < 25000; step++) {
    double norm = 0;
    if (mended)
      Kokkos::parallel_reduce("norm", x.size(), square, on_device);
    else
      Kokkos::parallel_reduce("norm", x.size(), square, norm);
    Kokkos::parallel_for(
        "normalise", x.size(),
        KOKKOS_LAMBDA(int i) { x(i) = (x(i) + 1) / (1 + (mended ? on_device() : norm)); });
  }
  Kokkos::fence();
}

void allocation(bool mended) {
  const Vector kept("kept", LARGE / 4);
  for (int step = 0; step < (mended ? 12000 : 1000); step++)
    scale(mended ? kept : Vector("scratch", kept.size()));
  Kokkos::fence();
}

__attribute__((noinline)) double tabulate_source(int step) {
  double sum = 0;
  for (int i = 1; i < 400000; i++) sum += 1 / (step + sum + i);
  return sum;
}

void host_code(bool mended) {
  const Vector x("x", LARGE);
  const double once = tabulate_source(0);
  for (int step = 0; step < (mended ? 3000 : 400); step++) {
    const double source = mended ? once : tabulate_source(step);
    Kokkos::parallel_for(
        "add source", x.size(), KOKKOS_LAMBDA(int i) { x(i) += source; });
  }
  Kokkos::fence();
}

// No mistake: kernels of several lengths and limits, for a comparison with Nsight Compute.
void lengths(bool briefly) {
  const Vector a("a", 4 * LARGE), b("b", a.size());
  const auto stream = [&](const char *label, int first, int count) {
    Kokkos::parallel_for(
        label, Kokkos::RangePolicy<>(first, first + count),
        KOKKOS_LAMBDA(int i) { a(i) = 3 * b(i) + 1; });
  };
  for (int step = 0; step < (briefly ? 2 : 1200); step++) {
    stream("long", 0, 2 * LARGE);
    stream("medium", 2 * LARGE, LARGE / 3);
    stream("short", 3 * LARGE, 1 << 20);
    Kokkos::parallel_for(
        "strided", LARGE / 4, KOKKOS_LAMBDA(int i) { a(i) = b(16 * i); });
    Kokkos::parallel_for(
        "arithmetic", LARGE / 16, KOKKOS_LAMBDA(int i) {
          double value = b(i);
          for (int round = 0; round < 1000; round++) value = 0.5 * value + 1;
          a(i) = value;
        });
  }
  Kokkos::fence();
}

int main(int argc, char **argv) {
  const std::map<std::string, void (*)(bool)> faults = {
      {"layout", layout},         {"spills", spills},       {"small-grid", small_grid},
      {"pageable", pageable},     {"thrashing", thrashing}, {"read-back", read_back},
      {"allocation", allocation}, {"host-code", host_code}, {"lengths", lengths}};
  const auto fault = faults.find(argc > 1 ? argv[1] : "");
  if (fault == faults.end()) return 2;
  Kokkos::ScopeGuard kokkos(argc, argv);
  fault->second(argc > 2);
}
