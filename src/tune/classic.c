// The three strategies that APEX names. Each judges a point by the least of a window of launches.
#include "tune/search.h"

#include <math.h>

enum { MOST_POINTS = 500, MOST_IDLE_MOVES = 200 };
#define HOTTEST 0.3 // a relative loss that is then accepted one time in e
#define COLDEST 0.003

static ks_candidate *next_in_order(ks_search *s) {
  for (; s->odometer < ks_search_size(s); s->odometer++)
    if (!ks_search_find(s, ks_search_nth(s, s->odometer)))
      return ks_search_add(s, ks_search_nth(s, s->odometer));
  return NULL;
}

static ks_candidate *next_at_random(ks_search *s) {
  return s->ranked.count < MOST_POINTS ? ks_search_add_any(s) : NULL;
}

static ks_point_index moved(ks_search *s, ks_point_index index, double warmth) {
  size_t surely = (size_t)(ks_search_draw(s) * (double)s->axis_count);
  for (size_t axis = 0; axis < s->axis_count; axis++) {
    if (axis != surely && ks_search_draw(s) > 0.3) continue;
    double size = s->axes[axis].size, step = ceil(ks_search_draw(s) * fmax(warmth * size / 2, 1));
    double place = s->axes[axis].is_ordered
                       ? index.at[axis] + (ks_search_draw(s) < 0.5 ? step : -step)
                       : ks_search_draw(s) * size;
    index.at[axis] = (uint16_t)fmin(fmax(place, 0), size - 1);
  }
  return index;
}

static void consider(ks_search *s, ks_candidate *met, double temperature) {
  if (!s->walker || ks_search_draw(s) < exp(-ks_gap(met->cost, s->walker->cost) / temperature))
    s->walker = met;
}

// A move to a known point costs no launch.
static ks_candidate *next_by_annealing(ks_search *s) {
  double size = ks_search_size(s), budget = fmin(fmin(fmax(size / 2, 32), size), MOST_POINTS);
  double progress = (double)s->ranked.count / budget,
         temperature = HOTTEST * pow(COLDEST / HOTTEST, progress);
  if (progress >= 1) return NULL;
  consider(s, s->current, temperature);
  if (s->ranked.count % (size_t)ceil(budget / 5) == 0) s->walker = s->ranked.at[0];
  for (int move = 0; move < MOST_IDLE_MOVES; move++) {
    ks_point_index index =
        moved(s, s->walker->index, fmax(1 - progress, (double)move / MOST_IDLE_MOVES));
    ks_candidate *known = ks_search_find(s, index);
    if (!known) return ks_search_add(s, index);
    consider(s, known, temperature);
  }
  return ks_search_add_any(s);
}

const ks_strategy ks_exhaustive = {"exhaustive", true, next_in_order};
const ks_strategy ks_random = {"random", true, next_at_random};
const ks_strategy ks_annealing = {"simulated-annealing", true, next_by_annealing};
