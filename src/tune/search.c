#include "tune/search.h"

#include <math.h>

enum { LOOKS_AT_DEFAULT = 3, MOST_RACE_LOOKS = 25, MOST_SCATTER = 64 };
#define CLOSE_CALL 0.1
#define SURE 2.0 // standard errors

double ks_gap(double a, double b) {
  if (a == b) return 0;
  if (isinf(a) || isinf(b)) return a > b ? 2 : -2;
  return (a - b) / (fabs(a) / 2 + fabs(b) / 2);
}

// The lower of two middles, since a disturbance only ever adds time.
static double median(const double *values, size_t count) {
  double sorted[MOST_SCATTER];
  memcpy(sorted, values, count * sizeof *values);
  qsort(sorted, count, sizeof *sorted, ks_doubles_ascending);
  return count ? sorted[(count - 1) / 2] : INFINITY;
}

static double median_look(const ks_looks *looks) {
  return median(looks->kept, KS_MIN(looks->count, KS_KEPT_LOOKS));
}

// The median gap between two normal draws is 0.95 deviations.
double ks_search_noise(const ks_search *s) {
  return s->scatter.count ? median(s->scatter.at, s->scatter.count) / 0.95 : 0;
}

double ks_search_draw(ks_search *s) {
  s->random_state += 0x9e3779b97f4a7c15u;
  return ks_hash_fraction(ks_hash_mix(ks_hash_mix(s->random_state, 0), s->random_state));
}

double ks_search_size(const ks_search *s) {
  double size = 1;
  for (size_t axis = 0; axis < s->axis_count; axis++) size *= s->axes[axis].size;
  return size;
}

bool ks_search_has_point(const ks_search *s, ks_point_index index) {
  for (size_t axis = 0; axis < KS_MOST_AXES; axis++)
    if (index.at[axis] >= (axis < s->axis_count ? s->axes[axis].size : 1)) return false;
  return true;
}

ks_candidate *ks_search_find(const ks_search *s, ks_point_index index) {
  ks_candidate *found;
  for (ks_probe probe = ks_hash_probe(&s->by_index, ks_hash_bytes(&index, sizeof index, 0));
       (found = ks_hash_next(&probe));)
    if (memcmp(&found->index, &index, sizeof index) == 0) break;
  return found;
}

ks_candidate *ks_search_add(ks_search *s, ks_point_index index) {
  ks_candidate *added = ks_search_find(s, index);
  if (added) return added;
  added = ks_zeroed(1, sizeof *added);
  *added = (ks_candidate){.index = index, .cost = INFINITY};
  KS_APPEND(s->ranked, added);
  if (!ks_hash_add(&s->by_index, ks_hash_bytes(&index, sizeof index, 0), added)) ks_out_of_memory();
  return added;
}

ks_point_index ks_search_nth(const ks_search *s, double number) {
  ks_point_index index = {0};
  for (size_t axis = s->axis_count; axis-- > 0; number = floor(number / s->axes[axis].size))
    index.at[axis] = (uint16_t)fmod(number, s->axes[axis].size);
  return index;
}

ks_candidate *ks_search_add_any(ks_search *s) {
  while ((double)s->ranked.count < ks_search_size(s)) {
    ks_point_index index = {0};
    for (size_t axis = 0; axis < s->axis_count; axis++)
      index.at[axis] = (uint16_t)(ks_search_draw(s) * s->axes[axis].size);
    if (!ks_search_find(s, index)) return ks_search_add(s, index);
  }
  return NULL;
}

static void rerank(ks_search *s, ks_candidate *changed) {
  ks_candidate **all = s->ranked.at;
  size_t at = s->ranked.count - 1;
  while (all[at] != changed) at--;
  for (; at > 0 && all[at - 1]->cost > changed->cost; at--) all[at] = all[at - 1];
  for (; at + 1 < s->ranked.count && all[at + 1]->cost < changed->cost; at++) all[at] = all[at + 1];
  all[at] = changed;
}

static void add_look(ks_search *s, ks_looks *looks, double cost) {
  if (looks->count && isfinite(cost) && s->scatter.count < MOST_SCATTER)
    KS_APPEND(s->scatter, fabs(ks_gap(cost, looks->kept[(looks->count - 1) % KS_KEPT_LOOKS])));
  looks->kept[looks->count++ % KS_KEPT_LOOKS] = cost;
}

static bool has_failed(const ks_candidate *candidate) {
  return candidate->looks.count && isinf(candidate->cost);
}

static void note(ks_search *s, ks_candidate *candidate, double cost) {
  bool fails = isinf(cost) || has_failed(candidate);
  double before = s->ranked.at[0]->cost;
  add_look(s, &candidate->looks, cost);
  candidate->cost = fails                                ? INFINITY
                    : s->strategy->takes_least_of_window ? fmin(candidate->cost, cost)
                                                         : median_look(&candidate->looks);
  rerank(s, candidate);
  if (ks_gap(before, s->ranked.at[0]->cost) > s->least_gain) s->looks_at_last_gain = s->looks;
}

// In a small space a second look is cheap, and a first one is often cold.
static void start_race(ks_search *s) {
  enum { SMALL = 16 };
  double reach =
      ks_search_size(s) <= SMALL ? 5 * CLOSE_CALL : fmax(CLOSE_CALL, 3 * ks_search_noise(s));
  s->stage = KS_RACING;
  s->race_looks = 0;
  s->racers[0] = (ks_racer){.candidate = s->fallback, .is_out = has_failed(s->fallback)};
  s->racer_count = 1;
  KS_EACH (candidate, s->ranked) {
    if (s->racer_count == KS_MOST_RACERS || isinf((*candidate)->cost) ||
        ks_gap((*candidate)->cost, s->ranked.at[0]->cost) > reach)
      break;
    if (*candidate != s->fallback)
      s->racers[s->racer_count++] = (ks_racer){.candidate = *candidate};
  }
}

static double race_cost(const ks_racer *racer) {
  return has_failed(racer->candidate) || !racer->looks.count ? racer->candidate->cost
                                                             : median_look(&racer->looks);
}

// By how many standard errors `a` is behind, beyond a margin. A median of n errs by 1.25 / sqrt(n).
static double doubt(const ks_search *s, const ks_racer *a, const ks_racer *b, double margin) {
  double error =
      1.25 * ks_search_noise(s) *
      sqrt(1.0 / (double)KS_MAX(a->looks.count, 1) + 1.0 / (double)KS_MAX(b->looks.count, 1));
  return (ks_gap(race_cost(a), race_cost(b)) - margin) / fmax(error, 1e-15);
}

static const ks_racer *race_leader(const ks_search *s) {
  const ks_racer *leader = s->racers;
  for (const ks_racer *racer = s->racers; racer < s->racers + s->racer_count; racer++)
    if (!racer->is_out && (leader->is_out || race_cost(racer) < race_cost(leader))) leader = racer;
  return leader;
}

static void finish_race(ks_search *s) {
  const ks_racer *fallback = s->racers, *leader = race_leader(s);
  bool is_beaten =
      isfinite(race_cost(leader)) &&
      (fallback->is_out || (doubt(s, fallback, leader, 0) > SURE &&
                            ks_gap(race_cost(fallback), race_cost(leader)) > s->least_gain));
  if (!is_beaten) leader = fallback;
  ks_search_settle(s, leader->candidate->index, race_cost(fallback), race_cost(leader));
}

// Racers take turns. One drops out when two looks, or its look from before as well, put it behind.
static void race_on(ks_search *s) {
  const ks_racer *leader = race_leader(s);
  ks_racer *next = NULL;
  size_t left = 0;
  for (ks_racer *racer = s->racers; racer < s->racers + s->racer_count; racer++) {
    bool was_behind = ks_gap(racer->candidate->cost, leader->candidate->cost) >
                      CLOSE_CALL + 3 * ks_search_noise(s);
    racer->is_out |= has_failed(racer->candidate) ||
                     (leader->looks.count && racer->looks.count >= 2u - was_behind &&
                      doubt(s, racer, leader, s->least_gain) > SURE + 1);
    left += !racer->is_out;
    if (!racer->is_out && (!next || racer->looks.count < next->looks.count)) next = racer;
  }
  bool has_spare = !next && has_failed(s->fallback) && isfinite(s->ranked.at[0]->cost);
  if (has_spare) {
    start_race(s);
    s->current = s->racers[1].candidate;
  } else if (!next || (left == 1 && next->looks.count >= 2) || next->looks.count == KS_KEPT_LOOKS ||
             s->race_looks >= MOST_RACE_LOOKS) {
    finish_race(s);
  } else {
    s->current = next->candidate;
  }
}

static void explore(ks_search *s) {
  size_t window = s->strategy->takes_least_of_window ? s->window : 1;
  if (s->current->looks.count <
          (s->current == s->fallback ? KS_MAX(window, LOOKS_AT_DEFAULT) : window) &&
      !has_failed(s->current))
    return;
  ks_candidate *next = s->strategy->propose(s);
  if (next)
    s->current = next;
  else
    start_race(s);
}

void ks_search_start(ks_search *s, ks_point_index fallback) {
  s->current = s->fallback = ks_search_add(s, fallback);
  s->default_cost = s->tuned_cost = NAN;
  if (ks_search_size(s) == 1) s->stage = KS_SETTLED;
}

void ks_search_tell(ks_search *s, ks_candidate *candidate, double cost) {
  if (s->stage == KS_SETTLED) return;
  bool is_cold = s->stage == KS_WARMING_UP && isfinite(cost);
  if (s->stage == KS_WARMING_UP) s->stage = KS_EXPLORING;
  if (is_cold) return;
  s->looks++;
  note(s, candidate, cost);
  if (isfinite(cost) && s->fallback->cost > 0) s->excess += fmax(cost / s->fallback->cost - 1, 0);
  for (ks_racer *racer = s->racers; racer < s->racers + s->racer_count; racer++) {
    if (racer->candidate != candidate) continue;
    racer->looks.kept[racer->looks.count++ % KS_KEPT_LOOKS] = cost;
    s->race_looks++;
  }
  if (s->stage == KS_EXPLORING && candidate == s->current) explore(s);
  if (s->stage == KS_RACING) race_on(s);
}

void ks_search_adopt(ks_search *s, ks_point_index index, double cost, size_t looks) {
  if (s->stage >= KS_RACING) return;
  ks_candidate *candidate = ks_search_add(s, index);
  // This run's default is measured afresh, to learn this run's noise.
  if (candidate == s->fallback || (candidate->looks.count && isfinite(cost))) return;
  s->looks++;
  note(s, candidate, cost);
  while (candidate->looks.count < KS_MIN(looks, KS_KEPT_LOOKS))
    candidate->looks.kept[candidate->looks.count++] = cost;
  s->looks_at_last_gain = s->looks;
}

void ks_search_settle(ks_search *s, ks_point_index index, double default_cost, double tuned_cost) {
  s->current = ks_search_add(s, index);
  s->default_cost = default_cost;
  s->tuned_cost = tuned_cost;
  s->stage = KS_SETTLED;
}

ks_candidate *ks_search_leader(const ks_search *s) {
  return s->stage == KS_SETTLED            ? s->current
         : isfinite(s->ranked.at[0]->cost) ? s->ranked.at[0]
                                           : s->fallback;
}
