#include "analysis/blame.h"

#include "analysis/cost.h"
#include "analysis/mpi_wait.h"
#include "base/units.h"
#include "profile/rank_groups.h"

#include <math.h>

enum { FEWEST_ROUNDS = 2 };

// Differences between late and other ranks, by label and by function.
typedef struct {
  const ks_profile *profile;
  ks_blame *blame;
  ks_map places;
  ks_spot_tally lines;
} ledger;

static ks_delay *delay_at(ledger *l, ks_key key) {
  size_t *place = ks_map_at(&l->places, key);
  KS_APPEND_ONCE(l->blame->delays, place, (ks_delay){0});
  return &l->blame->delays.at[*place - 1];
}

static void charge_node(ledger *l, const ks_node *node, double seconds) {
  ks_delay *delay = delay_at(l, (ks_key){node->name, node->kind_name, 0});
  if (!delay->node || ks_cost(node) > ks_cost(delay->node)) delay->node = node;
  delay->seconds += seconds;
}

static void charge_code(ledger *l, int64_t stack, double seconds) {
  const char *function = ks_line_of_stack(l->profile, stack).function;
  if (!function) return;
  delay_at(l, (ks_key){function, NULL, 1})->seconds += seconds;
  if (seconds > 0) ks_spot_add(&l->lines, stack, seconds);
}

static int by_seconds(const void *a, const void *b) {
  return ks_descending(((const ks_delay *)a)->seconds, ((const ks_delay *)b)->seconds);
}

static ledger ledger_for(const ks_profile *profile, ks_blame *blame) {
  return (ledger){profile, blame, .lines = {.profile = profile}};
}

// Returns the sum of the delays.
static double close_ledger(ledger *l) {
  ks_hot_spots spots = ks_spots_of(&l->lines);
  KS_EACH (spot, spots) delay_at(l, (ks_key){spot->line.function, NULL, 1})->code = *spot;
  free(spots.at);
  ks_map_free(&l->places);
  KS_SORT(l->blame->delays, by_seconds);
  size_t count = 0;
  double sum = 0;
  KS_EACH (delay, l->blame->delays)
    if (delay->seconds > 0) count++, sum += delay->seconds;
  l->blame->delays.count = count;
  return sum;
}

// On a GPU, a fence only repeats the time of the kernels that it waits for.
static bool is_own_work(const ks_profile *profile, const ks_part *parts, const ks_node *node) {
  ks_part part = parts[ks_index_of(profile, node)];
  bool is_outer = node->parent == KS_NO_NODE || parts[node->parent] == KS_PART_HOST;
  return is_outer && part != KS_PART_HOST && part != KS_PART_MPI &&
         (part != KS_PART_FENCES || profile->run.device_span == 0);
}

// A rank that lacks a core is late by no fault of its code.
static double own_work(const ks_ranks_row *row) {
  return fmax(ks_rank_work(row) - ks_ratio(row->descheduled - row->mpi_descheduled, row->ranks), 0);
}

// What turns a rank's sum into its part of the difference of two means: the late less the others.
static double weight_of(const ks_profile *profile, int64_t rank, double threshold, double late,
                        double others) {
  const ks_ranks_row *row = KS_FIND_ROW(profile, ranks, .rank = rank);
  return !row ? 0 : own_work(row) >= threshold ? 1 / late : -1 / others;
}

static ks_blame steady_blame(const ks_profile *profile, double wait) {
  ks_blame blame = {.is_steady = true};
  double most = 0, sum = 0, count = 0;
  KS_EACH_ROW (row, profile, ranks) {
    most = fmax(most, own_work(row));
    sum += own_work(row) * row->ranks;
    count += row->ranks;
  }
  double mean = ks_ratio(sum, count), threshold = (most + mean) / 2, late_sum = 0;
  KS_EACH_ROW (row, profile, ranks) {
    if (own_work(row) < threshold) continue;
    ks_add_members(&blame.late, profile, row);
    blame.late_count += row->ranks;
    late_sum += own_work(row) * row->ranks;
  }
  double others = count - blame.late_count;
  if (others < 1 || blame.late_count < 1) return blame;
  blame.late_work = late_sum / blame.late_count;
  blame.usual_work = (sum - late_sum) / others;
  ledger l = ledger_for(profile, &blame);
  ks_part *parts = ks_profile_parts(profile);
  KS_EACH_ROW (row, profile, rank_nodes) {
    const ks_node *node = row->node == KS_NO_NODE ? NULL : &profile->nodes.at[row->node];
    if (node && is_own_work(profile, parts, node))
      charge_node(&l, node,
                  (row->cost - row->mpi) *
                      weight_of(profile, row->rank, threshold, blame.late_count, others));
  }
  free(parts);
  KS_EACH_ROW (row, profile, rank_samples)
    charge_code(&l, row->stack,
                row->seconds * weight_of(profile, row->rank, threshold, blame.late_count, others));
  close_ledger(&l);
  blame.explained = fmin(most - mean, wait);
  return blame;
}

// How much of a site's waiting the longer work of its late rounds accounts for, over all ranks.
// Rounds in which no rank was late count as late ones, so a delay is taken to hold up one rank at
// least.
static double caused_at(const ks_rounds_row *site) {
  if (!site || site->late < FEWEST_ROUNDS || site->early < FEWEST_ROUNDS) return 0;
  double delay = site->late_work - site->late * site->early_work / site->early;
  return fmax(fmin(site->waited, delay * fmax(site->early / site->late, 1)), 0);
}

static ks_blame blame_by_rounds(const ks_profile *profile, double wait) {
  ks_blame blame = {0};
  ks_profile sites = {0};
  KS_EACH_ROW (row, profile, rounds)
    KS_ADD_ROW(&sites, rounds, 0, row->site, row->waited, row->early, row->late, row->early_work,
               row->late_work);
  const ks_rounds_row *worst = NULL;
  KS_EACH_ROW (site, &sites, rounds) {
    blame.explained += caused_at(site) / profile->ranks.count;
    if (caused_at(site) > caused_at(worst)) worst = site;
  }
  ledger l = ledger_for(profile, &blame);
  KS_EACH_ROW (row, profile, round_samples) {
    const ks_rounds_row *site = KS_FIND_ROW(&sites, rounds, .site = row->site);
    if (caused_at(site) == 0) continue;
    double longer = site->late_work / site->late - site->early_work / site->early;
    double seconds = (row->late / site->late - row->early / site->early) / longer *
                     caused_at(site) / profile->ranks.count;
    if (row->node == KS_NO_NODE)
      charge_code(&l, row->stack, seconds);
    else
      charge_node(&l, &profile->nodes.at[row->node], seconds);
  }
  // Late rounds that the samples do not show were made by something else, such as a lost core.
  blame.explained = fmin(fmin(blame.explained, 1.5 * close_ledger(&l)), wait);
  KS_EACH_ROW (row, profile, rounds) {
    const ks_ranks_row *rank = KS_FIND_ROW(profile, ranks, .rank = row->rank);
    if (!worst || !rank || row->site != worst->site ||
        row->late < worst->late / profile->ranks.count / 4)
      continue;
    ks_add_members(&blame.late, profile, rank);
    blame.late_count += rank->ranks;
    blame.late_work = worst->late_work / worst->late;
    blame.usual_work = worst->early_work / worst->early;
  }
  ks_tables_free(&sites.tables);
  return blame;
}

// Totals are exact, so they decide unless the rounds explain much more.
ks_blame ks_blame_of(const ks_profile *profile) {
  double wait = 0; // with or without a core
  KS_EACH_ROW (row, profile, ranks)
    wait += (row->mpi + row->mpi_descheduled) / profile->ranks.count;
  wait *= ks_mpi_wait_share(profile);
  ks_blame steady = steady_blame(profile, wait), in_turns = blame_by_rounds(profile, wait);
  bool is_steady = steady.explained >= in_turns.explained / 2;
  ks_blame_free(is_steady ? &in_turns : &steady);
  return is_steady ? steady : in_turns;
}

void ks_blame_free(ks_blame *blame) {
  free(blame->late.spans.at);
  free(blame->delays.at);
}
