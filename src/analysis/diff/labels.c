// Which labels of the runs share a row.
#include "analysis/diff/comparison.h"

#include "analysis/cost.h"
#include "analysis/invert.h"
#include "analysis/likeness.h"
#include "analysis/names.h"
#include "base/printable.h"

typedef struct {
  const ks_node *node; // of a flat tree
  size_t run;
  bool has_row;
} label;

typedef struct {
  ks_comparison *c;
  ks_names *names; // of each run
  KS_ARRAY(label) labels;
} matching;

static void add_to_row(matching *m, label *one, size_t index) {
  ks_diff_row *row = &m->c->labels.at[index];
  ks_side *side = ks_side_of_run(m->c, row, one->run);
  ks_measurement *sum = &row->of_run[one->run];
  const ks_node *node = one->node;
  double ranks = m->c->diff.runs.at[one->run].ranks.count;
  if (!side->name || (sum->cost > 0 && ks_cost(node) / ranks > sum->cost)) {
    side->name = ks_name_of(&m->names[one->run], node);
    side->kind = ks_printable(node->kind_name);
  }
  sum->cost += ks_cost(node) / ranks;
  sum->self += ks_self_cost(node) / ranks;
  sum->calls += node->is.calls / ranks;
  *ks_map_at(&m->c->diff.rows, ks_label_key(node, ks_is_after(m->c, one->run))) = index;
  one->has_row = true;
}

// Labels that are still alone and have one key share a row, if both sides have some. A last pass
// at the strictest level takes those that one side alone has.
static void match_at(matching *m, int level, bool is_last) {
  enum { IN_BEFORE = 1, IN_AFTER = 2, SUFFICES = 4, ALL = 7 };
  ks_map seen = {0}, rows = {0};
  KS_EACH (one, m->labels)
    if (!one->has_row)
      *ks_map_at(&seen, ks_likeness_key(one->node, level)) |=
          (ks_is_after(m->c, one->run) ? IN_AFTER : IN_BEFORE) |
          (ks_likeness_suffices(one->node, level) ? SUFFICES : 0);
  KS_EACH (one, m->labels) {
    if (one->has_row) continue;
    ks_key key = ks_likeness_key(one->node, level);
    if (*ks_map_at(&seen, key) != ALL && !is_last) continue;
    size_t *row = ks_map_at(&rows, key);
    KS_APPEND_ONCE(m->c->labels, row, ks_new_row(m->c));
    m->c->labels.at[*row - 1].change.is_loose = level > 0;
    add_to_row(m, one, *row - 1);
  }
  ks_map_free(&seen);
  ks_map_free(&rows);
}

void ks_match_labels(ks_comparison *c, bool full_names) {
  const ks_compared_runs *runs = &c->diff.runs;
  matching m = {c, .names = ks_zeroed(runs->count, sizeof *m.names)};
  ks_profile *flat = ks_zeroed(runs->count, sizeof *flat);
  for (size_t run = 0; run < runs->count; run++) {
    m.names[run] = ks_names_of(&runs->at[run], full_names);
    flat[run] = ks_flattened(&runs->at[run]);
    KS_EACH (node, flat[run].nodes)
      if (!ks_kind_is(node->kind, KS_IS_INSTANT)) KS_APPEND(m.labels, (label){node, run, false});
  }
  for (int level = 0; level < KS_LIKENESS_LEVELS; level++) match_at(&m, level, false);
  match_at(&m, 0, true);
  for (size_t run = 0; run < runs->count; run++) {
    ks_profile_free(&flat[run]);
    ks_names_free(&m.names[run]);
  }
  free(flat);
  free(m.names);
  free(m.labels.at);
}
