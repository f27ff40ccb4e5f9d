// The search for one context's best point, knowing nothing of Kokkos or of clocks. The default is
// measured first, a strategy then explores, and a race among the best and the default decides.
// Everything here runs under ks_guarded.
#pragma once
#include "base/alloc.h"
#include "base/hash_table.h"

enum { KS_MOST_AXES = 16, KS_KEPT_LOOKS = 7, KS_MOST_RACERS = 5 };

// An index into each output's candidates; zero beyond the last axis.
typedef struct {
  uint16_t at[KS_MOST_AXES];
} ks_point_index;

typedef struct {
  size_t count;
  double kept[KS_KEPT_LOOKS]; // the latest
} ks_looks;

typedef struct {
  ks_point_index index;
  ks_looks looks;
  double cost; // what the looks come to; infinite once one has failed
} ks_candidate;

typedef struct ks_search ks_search;

typedef struct {
  const char *name;
  bool takes_least_of_window; // and not the median of the looks that it chooses to take
  // What to measure next, or NULL when it has seen enough.
  ks_candidate *(*propose)(ks_search *search);
} ks_strategy;

extern const ks_strategy ks_adaptive, ks_annealing, ks_exhaustive, ks_random;

typedef struct {
  ks_candidate *candidate;
  ks_looks looks; // of the race alone, which a drift or an early piece of luck cannot bias
  bool is_out;
} ks_racer;

struct ks_search {
  // Given.
  const ks_strategy *strategy;
  size_t axis_count, window;
  struct {
    uint16_t size;
    bool is_ordered;
  } axes[KS_MOST_AXES];
  uint64_t random_state;
  double least_gain; // relative; a smaller one is not worth leaving the default for
  // Found.
  enum { KS_WARMING_UP, KS_EXPLORING, KS_RACING, KS_SETTLED } stage;
  ks_candidate *fallback, *current; // the program's default; what to measure, or the answer
  double default_cost, tuned_cost;
  KS_ARRAY(ks_candidate *) ranked; // all that were tried, the cheapest first
  ks_hash_table by_index;
  size_t looks, looks_at_last_gain;
  double excess;            // the looks' cost above the default's, in defaults
  KS_ARRAY(double) scatter; // relative gaps between successive looks at one point
  ks_racer racers[KS_MOST_RACERS];
  size_t racer_count, race_looks;
  ks_candidate *walker; // annealing's
  double odometer;      // exhaustive's
};

void ks_search_start(ks_search *search, ks_point_index fallback);
// Takes a look at a candidate, INFINITY if it failed, and moves `current` on.
void ks_search_tell(ks_search *search, ks_candidate *candidate, double cost);
// Takes over what another rank or run has measured, or has settled on.
void ks_search_adopt(ks_search *search, ks_point_index index, double cost, size_t looks);
void ks_search_settle(ks_search *search, ks_point_index index, double default_cost,
                      double tuned_cost);
bool ks_search_has_point(const ks_search *search, ks_point_index index);
// The answer so far.
ks_candidate *ks_search_leader(const ks_search *search);

// For strategies.
double ks_search_size(const ks_search *search);
double ks_search_noise(const ks_search *search); // the relative deviation of one look
double ks_search_draw(ks_search *search);        // from [0, 1)
ks_candidate *ks_search_find(const ks_search *search, ks_point_index index);
ks_candidate *ks_search_add(ks_search *search, ks_point_index index);
ks_point_index ks_search_nth(const ks_search *search, double number);
ks_candidate *ks_search_add_any(ks_search *search); // NULL if all have been tried
// By how much `a` exceeds `b`, relative to both: from -2 to 2, whatever their signs.
double ks_gap(double a, double b);
