// Real Kokkos kernels that ask to be tuned. Usage: tuned_kernels KERNEL LAUNCHES [Kokkos's options]
// Prints the seconds of all launches, those of one in the last tenth, and a result to check.
#include <Kokkos_Core.hpp>

#include <cstdio>
#include <cstdlib>

#include <map>
#include <string>

namespace tools = Kokkos::Tools::Experimental;
using Grid = Kokkos::View<double ***>;
using Box = Kokkos::MDRangePolicy<Kokkos::Rank<3>>;
using Teams = Kokkos::TeamPolicy<>;

namespace {

template <class Launch> void time_launches(int launches, const Launch &launch) {
  int last_tenth = launches / 10 + 1;
  double before_last = 0;
  Kokkos::fence();
  Kokkos::Timer timer;
  for (int i = launches; i > 0; i--) {
    if (i == last_tenth) {
      Kokkos::fence();
      before_last = timer.seconds();
    }
    launch();
  }
  Kokkos::fence();
  std::printf("total=%g late=%g ", timer.seconds(), (timer.seconds() - before_last) / last_tenth);
}

template <class View> double first_of(const View &view) {
  return *Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view).data();
}

} // namespace

// The program offers its own tile sizes, and its default is about as good as any.
double stencil(int launches) {
  const int n = 40;
  Kokkos::View<double ***, Kokkos::HostSpace> from("from", n, n, n), to("to", n, n, n);
  tools::VariableInfo info = {};
  info.type = tools::ValueType::kokkos_value_int64;
  info.category = tools::StatisticalCategory::kokkos_value_interval;
  info.valueQuantity = tools::CandidateValueType::kokkos_value_range;
  info.candidates = tools::make_candidate_range(int64_t{1}, int64_t{19}, int64_t{1}, false, false);
  size_t ids[] = {tools::declare_output_type("rows", info),
                  tools::declare_output_type("planes", info)};
  Kokkos::deep_copy(from, 1.0);
  time_launches(launches, [&] {
    size_t context = tools::get_new_context_id();
    tools::VariableValue tile[] = {tools::make_variable_value(ids[0], int64_t{19}),
                                   tools::make_variable_value(ids[1], int64_t{19})};
    tools::begin_context(context);
    tools::request_output_values(context, 2, tile);
    Kokkos::MDRangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::Rank<3>> box(
        {1, 1, 1}, {n - 1, n - 1, n - 1},
        {tile[1].value.int_value, tile[0].value.int_value, int64_t{n - 2}});
    Kokkos::parallel_for("stencil", box, [=](int i, int j, int k) {
      to(i - 1, j - 1, k - 1) = from(i - 1, j, k) + from(i + 1, j, k) + from(i, j - 1, k) +
                                from(i, j + 1, k) + from(i, j, k - 1) + from(i, j, k + 1);
    });
    tools::end_context(context);
  });
  return first_of(to);
}

// A dense matrix times a vector, with a row to each thread and the columns to its vector lanes.
double matvec(int launches) {
  const bool on_host =
      Kokkos::SpaceAccessibility<Kokkos::HostSpace, Grid::memory_space>::accessible;
  const int rows = on_host ? 512 : 32768, columns = 512, rows_per_team = 64;
  Kokkos::View<double **, Kokkos::LayoutRight> matrix("matrix", rows, columns);
  Kokkos::View<double *> x("x", columns), y("y", rows);
  Kokkos::deep_copy(matrix, 1.0);
  Kokkos::deep_copy(x, 2.0);
  auto team_body = KOKKOS_LAMBDA(const Teams::member_type &team) {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows_per_team), [&](int offset) {
      int row = team.league_rank() * rows_per_team + offset;
      double sum = 0;
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(team, columns),
          [&](int column, double &part) { part += matrix(row, column) * x(column); }, sum);
      y(row) = sum;
    });
  };
  time_launches(launches, [&] {
    Kokkos::parallel_for("matvec", Teams(rows / rows_per_team, Kokkos::AUTO, Kokkos::AUTO),
                         team_body);
  });
  return first_of(y);
}

// Both give 1 unless Kokkos visits an index more than once.
double open_tiles_for(int launches) {
  Grid a("a", 64, 64, 64);
  auto add = KOKKOS_LAMBDA(int i, int j, int k) { Kokkos::atomic_add(&a(i, j, k), 1.0); };
  time_launches(launches, [&] {
    Kokkos::parallel_for("add one", Box({0, 0, 0}, {64, 64, 64}), add);
  });
  return first_of(a) / launches;
}

double open_tiles_reduce(int launches) {
  double count = 0;
  auto add = KOKKOS_LAMBDA(int, int, int, double &part) { part += 1; };
  time_launches(launches, [&] {
    Kokkos::parallel_reduce("count", Box({0, 0, 0}, {16, 16, 16}), add, count);
  });
  return count / (16 * 16 * 16);
}

int main(int argc, char **argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  const std::map<std::string, double (*)(int)> kernels = {{"stencil", stencil},
                                                          {"matvec", matvec},
                                                          {"open-tiles-for", open_tiles_for},
                                                          {"open-tiles-reduce", open_tiles_reduce}};
  if (argc != 3 || !kernels.count(argv[1])) return 2;
  std::printf("result=%g\n", kernels.at(argv[1])(std::atoi(argv[2])));
}
