// The default strategy. Each point gets one look, and a second only if it then leads. After a
// scatter over the whole space, moves of several kinds take turns, each good for another landscape.
#include "tune/search.h"

#include <math.h>

enum { MOST_LOOKS = 2000, FEWEST_LOOKS = 24, TRIES = 12, COSTLIEST_FRUITLESS_SEARCH = 100 };

typedef struct {
  double at[KS_MOST_AXES];
} place;

typedef void move(ks_search *s, place *p, double progress);

static double bell(ks_search *s) {
  return 2 * (ks_search_draw(s) + ks_search_draw(s) + ks_search_draw(s) - 1.5);
}

static size_t any_axis(ks_search *s) { return (size_t)(ks_search_draw(s) * (double)s->axis_count); }

static size_t elite_count(const ks_search *s) {
  return KS_MIN(s->ranked.count, KS_MAX(4, s->ranked.count / 8));
}

// The better, the likelier.
static const ks_point_index *an_elite(ks_search *s) {
  double draw = ks_search_draw(s);
  return &s->ranked.at[(size_t)(draw * draw * (double)elite_count(s))]->index;
}

static void start_at(const ks_search *s, place *p, const ks_point_index *index) {
  for (size_t axis = 0; axis < s->axis_count; axis++) p->at[axis] = index->at[axis];
}

static void redraw(ks_search *s, place *p, size_t axis) {
  p->at[axis] = floor(ks_search_draw(s) * s->axes[axis].size);
}

// On a long axis a step is of any order of magnitude, up to a sixteenth of it.
static void step_along(ks_search *s, place *p, size_t axis) {
  double length = floor(pow(fmax(s->axes[axis].size / 16.0, 1), ks_search_draw(s)));
  if (s->axes[axis].is_ordered)
    p->at[axis] += ks_search_draw(s) < 0.5 ? length : -length;
  else
    redraw(s, p, axis);
}

// Downhill, along a diagonal too.
static void beside_best(ks_search *s, place *p, double progress) {
  step_along(s, p, any_axis(s));
  while (ks_search_draw(s) < 0.35) step_along(s, p, any_axis(s));
}

// Downhill in a valley that is not the deepest so far.
static void beside_elite(ks_search *s, place *p, double progress) {
  start_at(s, p, an_elite(s));
  beside_best(s, p, progress);
}

// Over ridges, where the variables are independent.
static void along_one_axis(ks_search *s, place *p, double progress) { redraw(s, p, any_axis(s)); }

// The way from one good point to another follows a valley, or the spacing of the minima.
static void by_difference(ks_search *s, place *p, double progress) {
  const ks_point_index *from = an_elite(s), *to = an_elite(s);
  for (size_t axis = 0; axis < s->axis_count; axis++)
    if (s->axes[axis].is_ordered)
      p->at[axis] += to->at[axis] - from->at[axis];
    else if (ks_search_draw(s) < 0.5)
      p->at[axis] = to->at[axis];
}

// Round the centre of the good points, which shows the trend beneath any roughness.
static void amid_elites(ks_search *s, place *p, double progress) {
  size_t count = elite_count(s);
  for (size_t axis = 0; axis < s->axis_count; axis++) {
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
      sum += s->ranked.at[i]->index.at[axis];
      squares += pow(s->ranked.at[i]->index.at[axis], 2);
    }
    double mean = sum / (double)count,
           spread = sqrt(fmax(squares / (double)count - mean * mean, 0));
    p->at[axis] =
        s->axes[axis].is_ordered ? mean + bell(s) * fmax(0.7 * spread, 1) : an_elite(s)->at[axis];
  }
}

static void anywhere(ks_search *s, place *p, double progress) {
  for (size_t axis = 0; axis < s->axis_count; axis++) redraw(s, p, axis);
}

static ks_candidate *try_move(ks_search *s, move *make, double progress) {
  for (int try = 0; try < TRIES; try++) {
    place p;
    ks_point_index index = {0};
    start_at(s, &p, &s->ranked.at[0]->index);
    make(s, &p, progress);
    for (size_t axis = 0; axis < s->axis_count; axis++)
      index.at[axis] = (uint16_t)fmin(fmax(round(p.at[axis]), 0), s->axes[axis].size - 1);
    if (!ks_search_find(s, index)) return ks_search_add(s, index);
  }
  return NULL;
}

// The first term is for two or three axes, and the second keeps a long axis from counting for much.
static double budget_of(const ks_search *s) {
  double size = 1;
  for (size_t axis = 0; axis < s->axis_count; axis++)
    size *= s->axes[axis].is_ordered ? fmin(s->axes[axis].size, 16 + 4 * log2(s->axes[axis].size))
                                     : s->axes[axis].size;
  double categories = 0;
  for (size_t axis = 0; axis < s->axis_count; axis++)
    categories += s->axes[axis].is_ordered ? 0 : s->axes[axis].size;
  return fmin(
      fmax(2.4 * pow(size, 2.0 / 3), 2 * categories + FEWEST_LOOKS * (double)s->axis_count * 1.5),
      MOST_LOOKS);
}

static ks_candidate *propose(ks_search *s) {
  static move *const moves[] = {beside_best,   amid_elites, along_one_axis, beside_elite,
                                by_difference, beside_best, amid_elites,    along_one_axis,
                                beside_elite,  anywhere};
  double budget = budget_of(s), progress = (double)s->looks / budget;
  ks_candidate *best = s->ranked.at[0];
  bool is_fruitless =
      ks_gap(s->fallback->cost, best->cost) <= s->least_gain + 3 * ks_search_noise(s);
  if (progress >= 1 || (is_fruitless && s->excess > COSTLIEST_FRUITLESS_SEARCH)) return NULL;
  if (progress < 0.2 || ks_search_size(s) < budget / 2) return ks_search_add_any(s);
  if (best->looks.count == 1 && isfinite(best->cost)) return best;
  ks_candidate *next = NULL;
  for (size_t i = 0; !next && i < KS_COUNT(moves); i++)
    next = try_move(s, moves[(s->looks + i) % KS_COUNT(moves)], progress);
  return next ? next : ks_search_add_any(s);
}

const ks_strategy ks_adaptive = {"adaptive", false, propose};
