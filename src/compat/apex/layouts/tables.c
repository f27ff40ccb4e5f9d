// apex_profiles.csv and apex_tasktree.csv. A merged profile's rows carry its first rank.
#include "compat/apex/layouts/layouts.h"

#include "analysis/cost.h"
#include "analysis/invert.h"
#include "analysis/outline.h"
#include "base/json.h"
#include "base/units.h"
#include "report/csv.h"
#include "report/report.h"

#include <math.h>

static const char *const heap_columns[][2] = {{"allocations", "heap allocations"},
                                              {"bytes allocated", "heap allocated"},
                                              {"frees", "heap frees"},
                                              {"bytes freed", "heap freed"}};

static const ks_metric *heap_metric(const ks_profile *flat, size_t column) {
  KS_EACH (metric, flat->metrics)
    if (strcmp(metric->name, heap_columns[column][1]) == 0) return metric;
  return NULL;
}

static void put_flat_row(ks_buffer *out, const ks_profile *flat, const char *name, ks_sample is,
                         const ks_node *timer) {
  double scale = timer ? 1e9 : 1, threads = timer ? timer->is.threads : 1;
  ks_printf(out, "%d,", ks_ranks_first(&flat->ranks));
  ks_put_csv_text(out, name);
  ks_printf(out, ",\"%s\",%.0f,0", timer ? "timer" : "counter", is.count);
  const double values[] = {
      is.min,          timer ? ks_mean_cost(timer) : ks_ratio(is.sum, is.count),
      is.max,          is.stddev,
      is.sum,          timer ? is.sum : 0,
      threads / scale, ks_ratio(is.sum, threads)};
  for (size_t i = 0; i < KS_COUNT(values); i++) {
    ks_put(out, ",");
    ks_json_number(out, timer ? round(values[i] * scale) : values[i]);
  }
  for (size_t i = 0; i < KS_COUNT(heap_columns) && heap_metric(flat, i); i++) {
    const double *value = timer ? ks_value_of(flat, heap_metric(flat, i)->name, timer) : NULL;
    ks_printf(out, ",%.0f", value ? *value : 0);
  }
  ks_put(out, "\n");
}

void ks_report_apex_csv(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_profile tree = ks_apex_tree(profile, style->full_names), flat = ks_flattened(&tree);
  ks_put(out, "\"rank\",\"name\",\"type\",\"num "
              "samples/calls\",\"yields\",\"minimum\",\"mean\",\"maximum\","
              "\"stddev\",\"total\",\"inclusive (ns)\",\"num threads\",\"total per thread\"");
  for (size_t i = 0; i < KS_COUNT(heap_columns) && heap_metric(&flat, i); i++)
    ks_printf(out, ",\"%s\"", heap_columns[i][0]);
  ks_put(out, "\n");
  KS_EACH (counter, tree.counters) put_flat_row(out, &flat, counter->name, counter->sample, NULL);
  KS_EACH (node, flat.nodes) {
    const ks_figures *is = &node->is;
    put_flat_row(out, &flat, node->name,
                 (ks_sample){is->calls, is->time, is->min, is->max, is->stddev}, node);
  }
  ks_profile_free(&flat);
  ks_profile_free(&tree);
}

void ks_report_apex_tree_csv(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_profile tree = ks_apex_tree(profile, style->full_names);
  ks_outline outline = ks_outline_of(&tree, 0, 0);
  size_t *row_of = ks_zeroed(tree.nodes.count, sizeof *row_of);
  ks_put(out, "\"process rank\",\"node index\",\"parent "
              "index\",\"depth\",\"name\",\"calls\",\"threads\",\"total time(s)\","
              "\"inclusive time(s)\",\"minimum time(s)\",\"mean time(s)\",\"maximum "
              "time(s)\",\"stddev time(s)\"\n");
  KS_EACH (row, outline.rows) {
    const ks_node *node = row->node;
    const ks_figures *is = &node->is;
    ks_printf(out, "%d,%zu,\"[", ks_ranks_first(&tree.ranks),
              row_of[node - tree.nodes.at] = (size_t)(row - outline.rows.at));
    if (node->parent != KS_NO_NODE) ks_printf(out, "%zu", row_of[node->parent]);
    ks_printf(out, "]\",%u,", row->depth);
    ks_put_csv_text(out, node->name);
    ks_printf(out, ",%.0f,%.0f,%.9f,%.9f,%.9f,%.9f,%.9f,%.9f\n", is->calls, is->threads, is->time,
              is->time, is->min, ks_ratio(is->time, is->calls), is->max, is->stddev);
  }
  free(row_of);
  free(outline.rows.at);
  ks_profile_free(&tree);
}
