// What APEX prints at the end of a run.
#include "compat/apex/layouts/layouts.h"

#include "analysis/cost.h"
#include "analysis/invert.h"
#include "analysis/outline.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/text.h"
#include "base/units.h"
#include "report/report.h"

#include <math.h>

enum { USUAL_NAME = 52, WIDEST_NAME = 120, RULE_BEYOND_NAME = 44 };

typedef struct {
  ks_buffer *out;
  const ks_profile *flat;
  ks_outline timers;
  size_t width;
  double available;
  bool with_metrics;
} screen;

static void put_rule(screen *s) {
  ks_put_repeated(s->out, '-', s->width + RULE_BEYOND_NAME);
  ks_put(s->out, "\n");
}

// A name that is wider than the column stays whole, and pushes its figures aside.
static void put_name(screen *s, const char *name) {
  ks_put_repeated(s->out, ' ', s->width - KS_MIN(s->width, ks_text_width(name)));
  ks_printf(s->out, "%s : ", name);
}

// Three decimals would show most kernels as zero.
static void put_value(screen *s, double value) {
  bool is_extreme = fabs(value) >= 10000 || (value != 0 && fabs(value) < 0.01);
  ks_printf(s->out, is_extreme ? "  %8.2e" : "  %8.3f", value);
}

static int by_name(const void *a, const void *b) {
  return strcmp(((const ks_counter *)a)->name, ((const ks_counter *)b)->name);
}

static void put_counters(screen *s, ks_profile *tree) {
  if (!tree->counters.count) return;
  ks_printf(s->out, "%-*s : #samples | minimum |    mean  |  maximum |  stddev\n", (int)s->width,
            "Counter");
  put_rule(s);
  KS_SORT(tree->counters, by_name);
  KS_EACH (counter, tree->counters) {
    const ks_sample *is = &counter->sample;
    size_t suffix =
        ks_starts_with(counter->name, "status:") && ks_ends_with(counter->name, " kB") ? 3 : 0;
    put_name(s, ks_intern_bytes(counter->name, strlen(counter->name) - suffix));
    ks_printf(s->out, "%7.0f", is->count);
    const double values[] = {is->min, ks_ratio(is->sum, is->count), is->max, is->stddev};
    for (size_t i = 0; i < KS_COUNT(values); i++) put_value(s, values[i]);
    ks_put(s->out, "\n");
  }
  put_rule(s);
  ks_put(s->out, "\n");
}

static bool is_listed(const screen *s, const ks_node *node, bool on_gpu) {
  return node != s->flat->nodes.at && ks_apex_is_gpu(node) == on_gpu;
}

static ks_strings metrics_of(const screen *s, bool on_gpu) {
  ks_strings metrics = {0};
  KS_EACH (metric, s->flat->metrics) {
    bool is_used = false;
    KS_EACH (node, s->flat->nodes)
      is_used |= is_listed(s, node, on_gpu) && ks_value_of(s->flat, metric->name, node);
    if (is_used && *metric->group && (s->with_metrics || metric->is_inclusive))
      KS_APPEND(metrics, metric->name);
  }
  return metrics;
}

static void put_timers(screen *s, bool on_gpu) {
  ks_strings metrics = metrics_of(s, on_gpu);
  ks_printf(s->out, "%-*s : #calls  |    mean |   total |  %% total", (int)s->width,
            on_gpu ? "GPU Timers" : "CPU Timers");
  KS_EACH (metric, metrics) ks_printf(s->out, " | %8s", ks_printable(*metric));
  ks_put(s->out, "\n");
  put_rule(s);
  KS_EACH (row, s->timers.rows) {
    const ks_node *node = row->node;
    if (!is_listed(s, node, on_gpu)) continue;
    put_name(s, node->name);
    ks_printf(s->out, "%7.0f", node->is.calls);
    put_value(s, ks_mean_cost(node));
    put_value(s, node->is.time);
    ks_printf(s->out, "  %9.3f", 100 * ks_ratio(node->is.time, s->available));
    KS_EACH (metric, metrics) {
      const double *value = ks_value_of(s->flat, *metric, node);
      ks_printf(s->out, "   %*s", (int)KS_MAX(strlen(*metric), 8),
                value ? ks_format("%.10g", *value) : "-");
    }
    ks_put(s->out, "\n");
  }
  put_rule(s);
  free(metrics.at);
}

static void put_heading(screen *s, const ks_profile *profile) {
  const ks_run *run = &profile->run;
  ks_printf(
      s->out,
      "\nElapsed time: %g seconds\nTotal processes detected: %d\nCores detected on rank 0: %.0f\n"
      "Worker Threads observed on rank 0: %.0f\nAvailable CPU time on rank 0: %g seconds\n"
      "Available CPU time on all ranks: %g seconds\n\n",
      run->elapsed, profile->ranks.count, run->cores, fmax(run->threads, 1), ks_apex_available(run),
      s->available);
}

static void put_totals(screen *s, const ks_profile *profile, const ks_profile *tree) {
  double idle = s->available, calls = 0;
  KS_EACH (node, profile->nodes) idle -= ks_kind_is(node->kind, KS_OVERLAPS) ? 0 : node->is.self;
  KS_EACH (node, tree->nodes) calls += node->parent == KS_NO_NODE ? 0 : node->is.calls;
  if (idle >= 0) {
    put_name(s, "APEX Idle");
    ks_printf(s->out, "%17s", "");
    put_value(s, idle);
    ks_printf(s->out, "  %9.3f\n", 100 * ks_ratio(idle, s->available));
    put_rule(s);
  }
  put_name(s, "Total timers");
  ks_printf(s->out, "%.0f\n", calls);
}

static void put_screen(ks_buffer *out, const ks_profile *profile, bool full_names,
                       bool with_metrics) {
  ks_profile tree = ks_apex_tree(profile, full_names), flat = ks_flattened(&tree);
  screen s = {out,
              &flat,
              ks_outline_of(&flat, 0, 0),
              USUAL_NAME,
              ks_apex_available(&profile->run) * profile->ranks.count,
              with_metrics};
  KS_EACH (node, flat.nodes)
    if (ks_text_width(node->name) <= WIDEST_NAME)
      s.width = KS_MAX(s.width, ks_text_width(node->name));
  put_heading(&s, profile);
  put_counters(&s, &tree);
  put_timers(&s, true);
  ks_put(out, "\n");
  put_timers(&s, false);
  put_totals(&s, profile, &tree);
  free(s.timers.rows.at);
  ks_profile_free(&flat);
  ks_profile_free(&tree);
}

void ks_report_apex(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  put_screen(out, profile, style->full_names, false);
}

void ks_report_apex_details(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  put_screen(out, profile, style->full_names, true);
}
