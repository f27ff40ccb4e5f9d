// How soon the tuner finds the optimum of made-up problems, through the hooks as Kokkos calls them.
// Usage: tuning [--timed] [--seeds N] [--launches N] [KIND]
// By default a launch declares its noisy cost as a goal. With --timed it spins for that long
// instead.
#include "base/clock.h"
#include "base/hash_table.h"
#include "base/kokkos.h"
#include "base/kokkos_tuning.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_AXES = 3, MOST_POINTS = 15 * 15 * 15 };
#define FASTEST 20e-6
#define SLOWEST 200e-6
#define NOISE 0.02
#define SPIKES 0.02 // the share of launches that take up to twice as long

// Of the distances from the optimum. The result is scaled to lie between the fastest and the
// slowest.
typedef double shape(const double *d, uint64_t salt);

typedef struct {
  const char *kind, *name;
  shape *height;
  int axes, size, launches;
  double tolerance;
} problem;

static double draw(uint64_t salt, uint64_t number) {
  return ks_hash_fraction(ks_hash_mix(ks_hash_mix(salt, number), salt + 1));
}

static double squared(const double *d) { return d[0] * d[0] + d[1] * d[1] + d[2] * d[2]; }

static double round_bowl(const double *d, uint64_t salt) { return squared(d); }
static double cone(const double *d, uint64_t salt) { return sqrt(squared(d)); }
static double valley(const double *d, uint64_t salt) {
  return pow(d[0] - d[1], 2) * 8 + pow(d[0] + d[1], 2);
}
static double banana(const double *d, uint64_t salt) {
  return log1p((4 * pow(d[1] - d[0] * d[0] / 8, 2) + d[0] * d[0]) / 30);
}
static double terraces(const double *d, uint64_t salt) {
  return ceil(fabs(d[0]) / 3) + 2 * ceil(fabs(d[1]) / 2);
}

static double ripple(double distance) { return 1 - cos(distance * 2 * M_PI / 3.7); }

static double egg_box(const double *d, uint64_t salt) {
  return squared(d) / 40 + ripple(d[0]) + ripple(d[1]) + ripple(d[2]);
}

static double tilted_egg_box(const double *d, uint64_t salt) {
  return egg_box((double[]){0.8 * d[0] + 0.6 * d[1], 0.8 * d[2] - 0.36 * d[0] + 0.48 * d[1],
                            0.6 * d[2] + 0.48 * d[0] - 0.64 * d[1]},
                 salt);
}

static double rings(const double *d, uint64_t salt) {
  return sqrt(squared(d)) / 4 + ripple(sqrt(squared(d)));
}

static double gravel(const double *d, uint64_t salt) {
  return squared(d) / 100 +
         (squared(d) > 0) * draw(salt, (uint64_t)(int64_t)(d[0] * 10000 + d[1] * 100 + d[2]));
}

// Twenty wells of different depths, with no trend that leads to the deepest.
static double wells(const double *d, uint64_t salt) {
  double height = 1 - exp(-squared(d) / 12);
  for (uint64_t well = 1; well < 20; well++) {
    double offset[MOST_AXES], floor = 0.1 + 0.5 * draw(salt, well);
    for (uint64_t axis = 0; axis < MOST_AXES; axis++)
      offset[axis] = d[axis] - 20 * (draw(salt, 100 * well + axis) - 0.5);
    height = fmin(height, 1 - (1 - floor) * exp(-squared(offset) / 12));
  }
  return height;
}

static double far_apart(const double *d, uint64_t salt) {
  return d[0] == 0 ? 0 : 0.2 + draw(salt, (uint64_t)(int64_t)d[0]);
}
// The runner-up is about a tenth slower.
static double close_second(const double *d, uint64_t salt) {
  return fabs(d[0]) == 1 ? 0.0125 : far_apart(d, salt);
}

static const problem problems[] = {
    {"bowl", "round", round_bowl, 2, 19, 150, 0.05},
    {"bowl", "cone", cone, 2, 19, 150, 0.05},
    {"bowl", "slanted valley", valley, 2, 19, 150, 0.05},
    {"bowl", "curved valley", banana, 2, 19, 150, 0.05},
    {"bowl", "terraces", terraces, 2, 19, 150, 0.05},
    {"rugged", "egg box", egg_box, 3, 15, 600, 0.15},
    {"rugged", "tilted egg box", tilted_egg_box, 3, 15, 600, 0.15},
    {"rugged", "rings", rings, 3, 15, 600, 0.15},
    {"rugged", "gravel", gravel, 3, 15, 600, 0.15},
    {"rugged", "wells", wells, 3, 15, 600, 0.15},
    {"categories", "far apart", far_apart, 1, 6, 40, 0},
    {"categories", "close second", close_second, 1, 6, 40, 0},
};

static double costs[MOST_POINTS];
static ks_tuning_info name_info, goal_info, axis_infos[MOST_AXES];

// The optimum is anywhere but in the middle or at the default.
static void lay_out(const problem *p, uint64_t salt) {
  int count = (int)pow(p->size, p->axes), optimum[MOST_AXES] = {0};
  for (int axis = 0; axis < p->axes; axis++) {
    optimum[axis] = 1 + (int)(draw(salt, 1000 + (uint64_t)axis) * (p->size - 2));
    optimum[axis] += optimum[axis] >= p->size / 2;
  }
  double highest = 0;
  for (int point = 0; point < count; point++) {
    double distances[MOST_AXES] = {0};
    for (int axis = 0, rest = point; axis < p->axes; axis++, rest /= p->size)
      distances[axis] = rest % p->size - optimum[axis];
    highest = fmax(highest, costs[point] = p->height(distances, salt));
  }
  for (int point = 0; point < count; point++)
    costs[point] = FASTEST + (SLOWEST - FASTEST) * costs[point] / highest;
}

static void declare_axes(const problem *p) {
  for (int axis = 0; axis < p->axes; axis++) {
    axis_infos[axis] = (ks_tuning_info){KS_INTEGER, p->axes > 1 ? KS_INTERVAL : KS_CATEGORICAL,
                                        KS_RANGE, .range = {{0}, {p->size - 1}, {1}, false, false}};
    kokkosp_declare_output_type((char[]){(char)('x' + axis), '\0'}, 3 + (size_t)axis,
                                &axis_infos[axis]);
  }
}

// Returns the cost of the point that was served, without noise.
static double launch(const problem *p, const ks_tuning_variable *name, uint64_t salt,
                     bool is_timed) {
  ks_tuning_variable outputs[MOST_AXES], reached = {0};
  for (int axis = 0; axis < p->axes; axis++)
    outputs[axis] = (ks_tuning_variable){3 + (size_t)axis, {0}, &axis_infos[axis]};
  kokkosp_begin_context(1);
  if (!is_timed) kokkosp_declare_optimization_goal(1, (ks_tuning_goal){2, KS_MINIMIZE});
  kokkosp_request_values(1, 1, name, (size_t)p->axes, outputs);
  double start = ks_clock_seconds();
  int64_t point = 0;
  for (int axis = p->axes; axis-- > 0;) point = point * p->size + outputs[axis].value.integer;
  double bell = 2 * (draw(salt, 1) + draw(salt, 2) + draw(salt, 3) - 1.5);
  double seconds = costs[point] * (1 + NOISE * bell + (draw(salt, 4) < SPIKES ? draw(salt, 5) : 0));
  while (is_timed && ks_clock_seconds() < start + seconds) continue;
  if (!is_timed) reached = (ks_tuning_variable){2, {.real = seconds}, &goal_info};
  kokkosp_end_context(1, reached);
  return costs[point];
}

// A seed passes if the ten launches after the limit all get a point within the tolerance.
static void solve(const problem *p, int seeds, int launches, bool is_timed) {
  int passed = 0;
  double excess = 0;
  declare_axes(p);
  for (int seed = 0; seed < seeds; seed++) {
    ks_tuning_variable name = {.id = 1, .info = &name_info};
    snprintf(name.value.text, sizeof name.value.text, "%s %d", p->name, seed);
    uint64_t salt = ks_hash_text(name.value.text, 0);
    lay_out(p, salt);
    double worst = 0;
    for (int i = 0; i < launches + 10; i++) {
      double cost = launch(p, &name, ks_hash_mix(salt, (uint64_t)i), is_timed);
      if (i >= launches) worst = fmax(worst, cost);
    }
    passed += worst <= FASTEST * (1 + p->tolerance + 1e-9);
    excess += worst / FASTEST - 1;
  }
  printf("%-11s %-15s within %2.0f%% after %4d launches: %3d of %d; %.1f%% off on average\n",
         p->kind, p->name, 100 * p->tolerance, launches, passed, seeds, 100 * excess / seeds);
}

// With Kokkos's two inputs, on a context that has settled.
static void time_requests(void) {
  enum { ROUNDS = 1000000 };
  ks_tuning_variable inputs[] = {{1, {.text = "Kokkos::Example::stencil"}, &name_info},
                                 {1, {.text = "parallel_for"}, &name_info}};
  ks_tuning_variable outputs[] = {{3, {0}, &axis_infos[0]}, {4, {0}, &axis_infos[1]}};
  declare_axes(problems);
  double start = 0;
  for (int i = -ROUNDS / 10; i < ROUNDS; i++) {
    if (!i) start = ks_clock_seconds();
    kokkosp_begin_context(1);
    kokkosp_request_values(1, 2, inputs, 2, outputs);
    kokkosp_end_context(1, (ks_tuning_variable){0});
  }
  printf("a settled request, with its context's begin and end: %.0f ns\n",
         (ks_clock_seconds() - start) / ROUNDS * 1e9);
}

int main(int argc, char **argv) {
  bool is_timed = false;
  int seeds = 10, launches = 0;
  const char *kind = NULL;
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], "--timed") == 0)
      is_timed = true;
    else if (strcmp(argv[i], "--seeds") == 0 && i + 1 < argc)
      seeds = (int)strtol(argv[++i], NULL, 10);
    else if (strcmp(argv[i], "--launches") == 0 && i + 1 < argc)
      launches = (int)strtol(argv[++i], NULL, 10);
    else
      kind = argv[i];
  }
  setenv("KSCOPE_TUNE_CACHE", "/dev/null", false);
  setenv("KSCOPE_QUIET", "on", false);
  kokkosp_init_library(0, 20240906, 0, NULL);
  name_info = (ks_tuning_info){.type = KS_TEXT, .quantity = KS_UNBOUNDED};
  goal_info = (ks_tuning_info){.type = KS_REAL, .category = KS_RATIO, .quantity = KS_UNBOUNDED};
  kokkosp_declare_input_type("problem", 1, &name_info);
  kokkosp_declare_input_type("seconds", 2, &goal_info);
  for (const problem *p = problems; p < problems + KS_COUNT(problems); p++)
    if (!kind || strcmp(kind, p->kind) == 0)
      solve(p, seeds, launches ? launches : p->launches, is_timed);
  if (is_timed) time_requests();
  kokkosp_finalize_library();
  return 0;
}
