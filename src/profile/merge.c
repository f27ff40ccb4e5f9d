#include "profile/merge.h"

#include "profile/metrics.h"
#include "profile/origin.h"
#include "profile/rank_groups.h"

#include <math.h>

static void merge_fields(void *total, const void *more, const ks_field *fields) {
  for (const ks_field *field = fields; field->key; field++)
    *ks_field_in(total, field) =
        ks_merged(field->rule, ks_field_of(total, field), ks_field_of(more, field));
}

static bool beats(double value, int rank, double best, int best_rank) {
  return value > best || (value == best && rank < best_rank);
}

static void merge_spread(ks_spread *total, const ks_spread *more) {
  if (!more->ranks) return;
  if (!total->ranks || beats(more->max, more->max_rank, total->max, total->max_rank)) {
    total->max = more->max;
    total->max_rank = more->max_rank;
  }
  total->min = total->ranks ? fmin(total->min, more->min) : more->min;
  total->ranks += more->ranks;
}

// The deviation of two samples taken together, after Chan, Golub and LeVeque.
static void add_sample(ks_sample *total, ks_sample more) {
  if (total->count == 0 || more.count == 0) {
    if (more.count > 0) *total = more;
    return;
  }
  double count = total->count + more.count;
  double gap = total->sum / total->count - more.sum / more.count;
  double squares = total->stddev * total->stddev * total->count +
                   more.stddev * more.stddev * more.count +
                   gap * gap * total->count * more.count / count;
  *total = (ks_sample){count, total->sum + more.sum, fmin(total->min, more.min),
                       fmax(total->max, more.max), sqrt(squares / count)};
}

static ks_sample calls_of(const ks_figures *figures) {
  return (ks_sample){figures->calls, figures->time, figures->min, figures->max, figures->stddev};
}

static void merge_calls(ks_figures *total, const ks_figures *more) {
  ks_sample calls = calls_of(total);
  add_sample(&calls, calls_of(more));
  total->min = calls.min;
  total->max = calls.max;
  total->stddev = calls.stddev;
}

void ks_figures_add(ks_figures *total, const ks_figures *more) {
  if (more->running > 0 && (total->running == 0 || more->running_rank < total->running_rank))
    total->running_rank = more->running_rank;
  merge_calls(total, more);
  merge_fields(total, more, ks_node_fields);
  merge_spread(&total->rank_time, &more->rank_time);
  merge_spread(&total->rank_device_time, &more->rank_device_time);
  total->open |= more->open;
}

static void merge_run(ks_run *total, const ks_run *more) {
  merge_fields(total, more, ks_run_fields);
  merge_spread(&total->rss, &more->rss);
  total->complete &= more->complete;
  total->world_size = KS_MAX(total->world_size, more->world_size);
  total->backends |= more->backends;
  total->timing = KS_MAX(total->timing, more->timing);
}

static uint32_t moved(const uint32_t *new_index, uint32_t node) {
  return node == KS_NO_NODE ? node : new_index[node];
}

static ks_holder moved_holder(const uint32_t *new_index, ks_holder holder) {
  holder.node = moved(new_index, holder.node);
  return holder;
}

static void merge_space(ks_profile *profile, const ks_space *more, const uint32_t *new_index) {
  ks_space *total = ks_profile_space(profile, more->name);
  merge_fields(total, more, ks_space_fields);
  KS_EACH (holder, more->left_live)
    ks_profile_add_left_live(profile, total, moved_holder(new_index, *holder));
  KS_EACH (holder, more->remade)
    ks_profile_add_remade(profile, total, moved_holder(new_index, *holder));
  if (total->peak_rank >= 0 && !beats(more->peak, more->peak_rank, total->peak, total->peak_rank))
    return;
  total->peak = more->peak;
  total->peak_rank = more->peak_rank;
  total->peak_node = moved(new_index, more->peak_node);
  total->timeline_step = more->timeline_step;
  total->timeline.count = total->at_peak.count = total->replaced_at_peak.count = 0;
  KS_EACH (bytes, more->timeline) KS_APPEND(total->timeline, *bytes);
  KS_EACH (holder, more->at_peak) KS_APPEND(total->at_peak, moved_holder(new_index, *holder));
  KS_EACH (holder, more->replaced_at_peak)
    KS_APPEND(total->replaced_at_peak, moved_holder(new_index, *holder));
}

static void merge_identity(ks_profile *total, const ks_profile *more) {
  bool is_first = total->ranks.count == 0;
  bool has_lowest_rank = is_first || ks_ranks_first(&more->ranks) < ks_ranks_first(&total->ranks);
  ks_origin_merge(total, more, has_lowest_rank);
  if (has_lowest_rank) {
    total->run_id = more->run_id;
    total->program = more->program;
    total->run.pid = more->run.pid;
  }
  if (is_first)
    total->run = more->run;
  else
    merge_run(&total->run, &more->run);
  KS_EACH (span, more->ranks.spans) ks_ranks_add(&total->ranks, *span);
}

static int doublings_between(double window, double longer) {
  enum { ALL_INTO_ONE = 8 };
  return window > 0 && longer > window ? (int)fmin(round(log2(longer / window)), ALL_INTO_ONE) : 0;
}

// Trimming reads every row, so it waits until the ranks have doubled.
static void merge_tables(ks_profile *total, const ks_profile *more, const uint32_t *new_index,
                         double earlier_window) {
  enum { ALLOWANCE = 4 };
  int doublings = doublings_between(earlier_window, total->run.window);
  if (doublings)
    ks_tables_change_keys(&total->tables, (ks_key_change){.window_doublings = doublings});
  ks_tables_merge(&total->tables, &more->tables,
                  (ks_key_change){new_index, .window_doublings = doublings_between(
                                                 more->run.window, total->run.window)});
  int earlier_ranks = total->ranks.count - more->ranks.count;
  if (earlier_ranks && (total->ranks.count ^ earlier_ranks) > earlier_ranks)
    ks_tables_trim(&total->tables, ALLOWANCE);
  ks_fold_ranks(total);
}

bool ks_profile_merge(ks_profile *total, const ks_profile *more, ks_error *error) {
  int twice = ks_ranks_overlap(&total->ranks, &more->ranks);
  if (twice >= 0) return KS_FAIL(error, "rank %d would be merged twice", twice);
  double earlier_window = total->run.window;
  merge_identity(total, more);

  uint32_t *new_index = ks_zeroed(more->nodes.count, sizeof *new_index);
  KS_EACH (node, more->nodes) {
    uint32_t index =
        ks_profile_node(total, moved(new_index, node->parent), node->kind_name, node->name);
    new_index[node - more->nodes.at] = index;
    total->nodes.at[index].route = node->route;
    ks_figures_add(&total->nodes.at[index].is, &node->is);
  }
  KS_EACH (space, more->spaces) merge_space(total, space, new_index);
  KS_EACH (metric, more->metrics) ks_profile_add_metric(total, *metric);
  KS_EACH (one, more->values)
    ks_profile_add_value(total,
                         (ks_metric_value){one->metric, moved(new_index, one->node), one->value});
  KS_EACH (counter, more->counters)
    add_sample(&ks_profile_counter(total, counter->name, counter->unit)->sample, counter->sample);
  KS_EACH (tuning, more->tunings) ks_profile_add_tuning(total, tuning);
  KS_EACH (warning, more->warnings) ks_profile_add_warning(total, *warning);
  KS_EACH (setting, more->metadata) ks_profile_add_metadata(total, *setting);
  merge_tables(total, more, new_index, earlier_window);
  ks_profile_derive(total);
  free(new_index);
  return true;
}

static int64_t shifted(int64_t rank, const void *offset) { return rank + *(const int *)offset; }

void ks_profile_shift_ranks(ks_profile *profile, int offset) {
  ks_tables_change_keys(&profile->tables, (ks_key_change){.rank = shifted, .context = &offset});
  KS_EACH (span, profile->ranks.spans)
    *span = (ks_rank_span){span->first + offset, span->last + offset};
  profile->run.world_size += offset;
  profile->run.rss.max_rank += offset;
  KS_EACH (node, profile->nodes) {
    node->is.rank_time.max_rank += offset;
    node->is.rank_device_time.max_rank += offset;
    node->is.running_rank += offset;
  }
  KS_EACH (space, profile->spaces) space->peak_rank += offset;
  KS_EACH (warning, profile->warnings) warning->rank += offset;
}
