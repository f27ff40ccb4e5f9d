#include "analysis/diff.h"

#include "analysis/cost.h"
#include "analysis/invert.h"
#include "analysis/likeness.h"
#include "analysis/names.h"
#include "base/printable.h"

#include <math.h>

// Two runs always differ by the first. Calls that scatter because their sizes do are no reason to
// take more than the second for noise. The third is of the run.
#define LEAST_NOISE 0.02
#define MOST_NOISE 0.25
#define NEGLIGIBLE 0.001

typedef struct {
  const ks_node *node; // of a flat tree
  bool is_after;
  size_t row; // plus one, once it has one
} label;

typedef struct {
  ks_diff diff;
  ks_names names[2];
  KS_ARRAY(label) labels;
} comparison;

static ks_key row_key(const ks_node *node, bool is_after) {
  return (ks_key){node->name, node->kind_name, is_after};
}

static void add_to_row(comparison *c, label *one, size_t row) {
  const ks_node *node = one->node;
  ks_change *change = &c->diff.changes.at[(one->row = row) - 1];
  ks_side *side = one->is_after ? &change->after : &change->before;
  double ranks = (one->is_after ? c->diff.after : c->diff.before)->ranks.count;
  if (!side->name || ks_cost(node) / ranks > side->cost) {
    side->name = ks_name_of(&c->names[one->is_after], node);
    side->kind = ks_printable(node->kind_name);
  }
  side->cost += ks_cost(node) / ranks;
  side->self += ks_self_cost(node) / ranks;
  side->calls += node->is.calls / ranks;
  side->error = hypot(
      side->error, ks_costs_device_time(node) ? 0 : node->is.stddev * sqrt(node->is.calls) / ranks);
  change->is_kernel = ks_is_any_kernel(node->kind);
}

static size_t new_row(comparison *c, bool is_loose) {
  KS_APPEND(c->diff.changes, (ks_change){.is_loose = is_loose});
  return c->diff.changes.count;
}

// Labels that are still alone and have one key share a row, if both runs have some.
static void match_at(comparison *c, int level) {
  enum { IN_BEFORE = 1, IN_AFTER = 2, SUFFICES = 4, ALL = 7 };
  ks_map seen = {0}, rows = {0};
  KS_EACH (one, c->labels)
    if (!one->row)
      *ks_map_at(&seen, ks_likeness_key(one->node, level)) |=
          (one->is_after ? IN_AFTER : IN_BEFORE) |
          (ks_likeness_suffices(one->node, level) ? SUFFICES : 0);
  KS_EACH (one, c->labels) {
    if (one->row) continue;
    ks_key key = ks_likeness_key(one->node, level);
    if (*ks_map_at(&seen, key) != ALL) continue;
    size_t *row = ks_map_at(&rows, key);
    if (!*row) *row = new_row(c, level > 0);
    add_to_row(c, one, *row);
  }
  ks_map_free(&seen);
  ks_map_free(&rows);
}

const char *ks_verdict_name(ks_verdict_of_change verdict) {
  static const char *const names[] = {"noise", "slower", "faster", "new", "gone"};
  return names[verdict];
}

static ks_verdict_of_change verdict_of(const ks_change *change, double elapsed) {
  double before = change->before.cost, difference = change->after.cost - before;
  double noise =
      fmin(fmax(3 * hypot(change->before.error, change->after.error), LEAST_NOISE * before),
           MOST_NOISE * before);
  if (!change->before.name || !change->after.name)
    return change->after.name ? KS_APPEARED : KS_VANISHED;
  if (fabs(difference) <= fmax(noise, NEGLIGIBLE * elapsed)) return KS_WITHIN_NOISE;
  return difference > 0 ? KS_SLOWER : KS_FASTER;
}

static int by_difference(const void *a, const void *b) {
  const ks_change *left = *(const ks_change *const *)a, *right = *(const ks_change *const *)b;
  int order = ks_descending(fabs(left->after.cost - left->before.cost),
                            fabs(right->after.cost - right->before.cost));
  return order ? order : (left > right) - (left < right);
}

static void sort_rows(comparison *c) {
  ks_diff *diff = &c->diff;
  ks_change *unsorted = diff->changes.at;
  KS_ARRAY(const ks_change *) order = {0};
  KS_EACH (change, diff->changes) KS_APPEND(order, change);
  KS_SORT(order, by_difference);
  size_t *moved = ks_zeroed(order.count, sizeof *moved);
  diff->changes.at = ks_zeroed(order.count, sizeof *unsorted);
  diff->changes.room = order.count;
  for (size_t i = 0; i < order.count; i++) {
    diff->changes.at[i] = *order.at[i];
    moved[order.at[i] - unsorted] = i;
  }
  KS_EACH (one, c->labels)
    *ks_map_at(&diff->rows, row_key(one->node, one->is_after)) = moved[one->row - 1];
  free(moved);
  free(order.at);
  free(unsorted);
}

static void compare_memory(ks_diff *diff) {
  KS_EACH (space, diff->before->spaces)
    KS_APPEND(diff->memory, (ks_memory_change){ks_printable(space->name), space->peak, 0});
  KS_EACH (space, diff->after->spaces) {
    ks_memory_change *known = NULL;
    KS_EACH (change, diff->memory)
      if (change->space == ks_printable(space->name)) known = change;
    if (known)
      known->after = space->peak;
    else
      KS_APPEND(diff->memory, (ks_memory_change){ks_printable(space->name), 0, space->peak});
  }
}

static ks_side whole_of(const ks_profile *profile) {
  return (ks_side){.name = "the run", .kind = "run", .cost = profile->run.elapsed, .calls = 1};
}

ks_diff ks_diff_of(const ks_profile *before, const ks_profile *after, bool full_names) {
  comparison c = {.diff = {.before = before,
                           .after = after,
                           .whole = {.before = whole_of(before), .after = whole_of(after)}},
                  .names = {ks_names_of(before, full_names), ks_names_of(after, full_names)}};
  ks_profile flat[] = {ks_flattened(before), ks_flattened(after)};
  for (size_t side = 0; side < KS_COUNT(flat); side++)
    KS_EACH (node, flat[side].nodes)
      if (!ks_kind_is(node->kind, KS_IS_INSTANT)) KS_APPEND(c.labels, (label){node, side, 0});
  for (int level = 0; level < KS_LIKENESS_LEVELS; level++) match_at(&c, level);
  KS_EACH (one, c.labels)
    if (!one->row) add_to_row(&c, one, new_row(&c, false));
  double elapsed = fmin(before->run.elapsed, after->run.elapsed);
  KS_EACH (change, c.diff.changes) {
    change->verdict = verdict_of(change, elapsed);
    c.diff.whole.before.error =
        hypot(c.diff.whole.before.error, change->is_kernel ? change->before.error : 0);
    c.diff.whole.after.error =
        hypot(c.diff.whole.after.error, change->is_kernel ? change->after.error : 0);
  }
  c.diff.whole.verdict = verdict_of(&c.diff.whole, elapsed);
  sort_rows(&c);
  compare_memory(&c.diff);
  for (size_t side = 0; side < KS_COUNT(flat); side++) {
    ks_profile_free(&flat[side]);
    ks_names_free(&c.names[side]);
  }
  free(c.labels.at);
  return c.diff;
}

const ks_change *ks_change_of(const ks_diff *diff, const ks_node *node, bool is_after) {
  const size_t *row = ks_map_find(&diff->rows, row_key(node, is_after));
  return row ? &diff->changes.at[*row] : NULL;
}

void ks_diff_free(ks_diff *diff) {
  free(diff->changes.at);
  free(diff->memory.at);
  ks_map_free(&diff->rows);
}
