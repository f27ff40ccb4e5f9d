// Conjugate gradients for Poisson's equation on a cube, with two faults for kscope to show:
// `save_plane` writes text in every iteration, which --mended turns into one binary block, and
// `precondition` has a temporary that makes the memory peak.
// Usage: cg_solve [POINTS_PER_SIDE] [--mended]
#include <Kokkos_Core.hpp>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

using Vector = Kokkos::View<double *>;

struct Region {
  explicit Region(const char *name) { Kokkos::Profiling::pushRegion(name); }
  ~Region() { Kokkos::Profiling::popRegion(); }
};

void apply_laplacian(int side, const Vector &x, const Vector &y) {
  const int plane = side * side;
  Kokkos::parallel_for(
      "laplacian", x.extent(0), KOKKOS_LAMBDA(int at) {
        const int i = at % side, j = at / side % side, k = at / plane;
        y(at) = 6 * x(at) - (i > 0 ? x(at - 1) : 0) - (i < side - 1 ? x(at + 1) : 0) -
                (j > 0 ? x(at - side) : 0) - (j < side - 1 ? x(at + side) : 0) -
                (k > 0 ? x(at - plane) : 0) - (k < side - 1 ? x(at + plane) : 0);
      });
}

double dot(const Vector &x, const Vector &y) {
  double total = 0;
  Kokkos::parallel_reduce(
      "dot", x.extent(0), KOKKOS_LAMBDA(int i, double &sum) { sum += x(i) * y(i); }, total);
  return total;
}

void axpby(double a, const Vector &x, double b, const Vector &y) {
  Kokkos::parallel_for(
      "axpby", x.extent(0), KOKKOS_LAMBDA(int i) { y(i) = a * x(i) + b * y(i); });
}

void precondition(const Vector &residual, const Vector &z) {
  Region region("precondition");
  Vector scaled("scaled residual", residual.extent(0));
  Kokkos::parallel_for(
      "jacobi", residual.extent(0), KOKKOS_LAMBDA(int i) { scaled(i) = residual(i) / 6; });
  Kokkos::deep_copy(z, scaled);
}

// Saves the middle plane of the solution, as for a viewer that follows the run.
void save_plane(int side, const Vector &x, std::FILE *file, bool is_mended) {
  const int count = side * side, first = side / 2 * count;
  const auto plane = Kokkos::create_mirror_view_and_copy(
      Kokkos::HostSpace(), Kokkos::subview(x, std::make_pair(first, first + count)));
  std::rewind(file);
  if (is_mended)
    std::fwrite(plane.data(), sizeof(double), count, file);
  else
    for (int at = 0; at < count; at++) std::fprintf(file, "%.17g\n", plane(at));
}

void solve(int side, std::FILE *file, bool is_mended) {
  const int size = side * side * side;
  Kokkos::Profiling::pushRegion("setup");
  Vector x("x", size), residual("residual", size), z("z", size), p("p", size), q("q", size);
  Kokkos::deep_copy(residual, 1.0);
  Kokkos::Profiling::popRegion();

  Region region("solve");
  int iterations = 0;
  double previous = 1, norm = 1;
  for (; iterations < 1000 && norm > 1e-8; iterations++) {
    precondition(residual, z);
    const double product = dot(residual, z);
    axpby(1, z, iterations ? product / previous : 0, p);
    apply_laplacian(side, p, q);
    const double step = product / dot(p, q);
    axpby(step, p, 1, x);
    axpby(-step, q, 1, residual);
    norm = std::sqrt(dot(residual, residual) / size);
    previous = product;
    save_plane(side, x, file, is_mended);
  }
  std::printf("%d iterations, residual %.1e\n", iterations, norm);
}

int main(int argc, char **argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  const bool is_mended = argc > 1 && std::strcmp(argv[argc - 1], "--mended") == 0;
  const int sizes = argc - 1 - is_mended;
  char *rest = nullptr;
  const long side = sizes ? std::strtol(argv[1], &rest, 10) : 80;
  if (sizes > 1 || (rest && *rest) || side < 2 || side > 1000) {
    std::fprintf(stderr, "usage: cg_solve [POINTS_PER_SIDE, from 2 to 1000] [--mended]\n");
    return 2;
  }
  std::FILE *file = std::tmpfile();
  if (!file) {
    std::perror("cg_solve: cannot make a temporary file");
    return 1;
  }
  solve(static_cast<int>(side), file, is_mended);
  std::fclose(file);
}
