#include "compat/timemory/layouts.h"

#include "analysis/cost.h"
#include "analysis/names.h"
#include "analysis/outline.h"
#include "base/intern.h"
#include "base/json.h"
#include "base/printable.h"
#include "base/text.h"
#include "base/units.h"
#include "compat/without_mpi.h"
#include "profile/metrics.h"
#include "report/report.h"

#include <ctype.h>
#include <math.h>

enum { COLUMNS = 11, DEEPEST_INDENT = 128, SMALL_DEVICE_ID = 1 << 16 };

const ks_timemory_component ks_timemory_catalog[] = {
    {NULL, "wall_clock", "wall", "Real-clock timer (i.e. wall-clock timer)", "sec", 1},
    {"trip-count", "trip_count", "trip_count", "Number of calls", "", 1},
    {"cpu-time", "cpu_clock", "cpu", "CPU time of all threads, user and system", "sec", 1},
    {"cpu-util", "cpu_util", "cpu_util", "CPU time over wall time", "%", 1},
    {"user-time", "user_clock", "user", "CPU time in user mode", "sec", 1},
    {"system-time", "system_clock", "sys", "CPU time in the kernel", "sec", 1},
    {"peak-rss", "peak_rss", "peak_rss", "Growth of the peak resident memory", "MB", 1e6},
    {"high-water", "current_peak_rss", "current_peak_rss", "Peak resident memory at the end", "MB",
     1e6},
    {"rss", "page_rss", "page_rss", "Change of the resident memory", "MB", 1e6},
    {"virtual-memory", "virtual_memory", "virtual_memory", "Change of the virtual memory", "MB",
     1e6},
    {"minor-faults", "num_minor_page_faults", "minor_page_flts", "Page faults without I/O", "", 1},
    {"major-faults", "num_major_page_faults", "major_page_flts", "Page faults with I/O", "", 1},
    {"voluntary-switches", "voluntary_context_switch", "vol_cxt_swch",
     "Context switches while waiting", "", 1},
    {"involuntary-switches", "priority_context_switch", "prio_cxt_swch",
     "Context switches by preemption", "", 1},
    {"bytes-read", "read_char", "read_char", "Bytes read", "MB", 1e6},
    {"bytes-written", "written_char", "written_char", "Bytes written", "MB", 1e6},
    {"disk-read", "read_bytes", "read_bytes", "Bytes read from storage", "MB", 1e6},
    {"disk-written", "written_bytes", "written_bytes", "Bytes written to storage", "MB", 1e6},
    {"", "kokkos_memory", "kokkos_memory", "Bytes that Kokkos allocated", "MB", 1e6},
    {0},
};

static ks_timemory_component component_for(const ks_metric *metric) {
  for (const ks_timemory_component *known = ks_timemory_catalog; known->key; known++)
    if (known->metric && strcmp(known->metric, metric->name) == 0) {
      ks_timemory_component found = *known;
      found.metric = metric->name;
      return found;
    }
  const char *name = ks_printable(metric->name);
  if (ks_ends_with(name, "/s")) name = ks_format("%.*s per sec", (int)strlen(name) - 2, name);
  return (ks_timemory_component){metric->name, name, name, name, ks_printable(metric->unit), 1};
}

ks_timemory_components ks_timemory_components_of(const ks_profile *profile) {
  ks_timemory_components components = {0};
  KS_APPEND(components, ks_timemory_catalog[0]);
  KS_EACH (metric, profile->metrics)
    if (metric->is_inclusive && *metric->group) KS_APPEND(components, component_for(metric));
  KS_APPEND(components, ks_timemory_catalog[KS_COUNT(ks_timemory_catalog) - 2]);
  return components;
}

// NAN stands for what was not measured.
typedef struct {
  const char *prefix;
  uint32_t depth;
  double count, sum, mean, min, max, stddev, self_percent;
} row;

typedef KS_ARRAY(row) row_list;

static const char *prefix_of(ks_names *names, const ks_row *at) {
  const ks_node *node = at->node;
  bool is_kokkos = ks_is_kernel(node->kind) || node->kind == KS_FENCE || node->kind == KS_SECTION;
  const char *origin = node->kind == KS_COPY ? "kokkos/deep_copy/"
                       : !is_kokkos          ? ""
                       : node->kind == KS_SECTION || node->is.device_id >= SMALL_DEVICE_ID
                           ? "kokkos/"
                           : ks_format("kokkos/dev%.0f/", node->is.device_id);
  return ks_format(">>> %*s%s%s%s", at->depth ? 2 * (int)KS_MIN(at->depth - 1, DEEPEST_INDENT) : 0,
                   "", at->depth ? "|_" : "", origin, ks_name_of(names, node));
}

static double value_or_nan(const ks_profile *profile, const char *metric, uint32_t node) {
  const double *value = ks_profile_value(profile, metric, node);
  return value ? *value : NAN;
}

static row wall_row(const ks_node *node) {
  bool on_device = ks_costs_device_time(node);
  return (row){.sum = ks_cost(node),
               .min = on_device ? NAN : node->is.min,
               .max = fmax(ks_longest_cost(node), ks_mean_cost(node)),
               .stddev = on_device ? NAN : node->is.stddev,
               .self_percent = 100 * ks_ratio(ks_self_cost(node), ks_cost(node))};
}

static row metric_row(const ks_profile *profile, const ks_metric *metric, uint32_t node,
                      double own) {
  double sum = value_or_nan(profile, metric->name, node), calls = profile->nodes.at[node].is.calls;
  double squares = value_or_nan(profile, ks_spread_metric(metric->name, KS_MERGE_SUM), node);
  return (row){.sum = sum,
               .min = value_or_nan(profile, ks_spread_metric(metric->name, KS_MERGE_MIN), node),
               .max = value_or_nan(profile, ks_spread_metric(metric->name, KS_MERGE_MAX), node),
               .stddev =
                   isnan(squares) ? NAN : sqrt(fmax(squares / calls - pow(sum / calls, 2), 0)),
               .self_percent = sum != 0 ? 100 * own / sum : 0};
}

static row_list rows_of(const ks_profile *whole, const ks_timemory_component *component,
                        bool full_names) {
  ks_profile shown = ks_without_mpi(whole);
  const ks_profile *profile = &shown;
  const ks_metric *metric =
      component->metric ? ks_profile_metric(profile, component->metric) : NULL;
  bool adds_up = !metric || (metric->rule == KS_MERGE_SUM && !ks_is_quotient(metric));
  double *own = metric ? ks_own_values(profile, metric) : NULL;
  ks_names names = ks_names_of(profile, full_names);
  ks_outline outline = ks_outline_of(profile, 0, 0);
  row_list rows = {0};
  KS_EACH (at, outline.rows) {
    uint32_t node = ks_index_of(profile, at->node);
    row made = metric              ? metric_row(profile, metric, node, own[node])
               : component->metric ? (row){.sum = at->node->is.allocated,
                                           .min = NAN,
                                           .max = NAN,
                                           .stddev = NAN,
                                           .self_percent = NAN}
                                   : wall_row(at->node);
    if (isnan(made.sum) || ks_kind_is(at->node->kind, KS_IS_INSTANT)) continue;
    double unit = component->unit_value, calls = at->node->is.calls;
    KS_APPEND(rows, (row){prefix_of(&names, at), at->depth, calls, made.sum / unit,
                          made.sum / unit / (adds_up ? calls : 1), made.min / unit, made.max / unit,
                          made.stddev / unit, adds_up ? made.self_percent : NAN});
  }
  free(own);
  free(outline.rows.at);
  ks_names_free(&names);
  ks_profile_free(&shown);
  return rows;
}

static void add_cells(ks_strings *cells, const row *r, const ks_timemory_component *component) {
  ks_buffer label = {0};
  const char *mark = strstr(r->prefix, "|_");
  size_t drawn = r->depth ? (size_t)(mark - r->prefix) + 2 : 0;
  ks_put_bytes(&label, r->prefix, drawn);
  ks_put_escaped(&label, r->prefix + drawn, "|");
  const char *const texts[] = {ks_buffer_intern(&label), ks_format("%.0f", r->count),
                               ks_format("%u", r->depth), component->label, component->unit};
  for (size_t i = 0; i < KS_COUNT(texts); i++) KS_APPEND(*cells, texts[i]);
  const double figures[] = {r->sum, r->mean, r->min, r->max, r->stddev};
  for (size_t i = 0; i < KS_COUNT(figures); i++)
    KS_APPEND(*cells, isnan(figures[i]) ? "" : ks_format("%.6f", figures[i]));
  KS_APPEND(*cells, isnan(r->self_percent) ? "" : ks_format("%.1f", r->self_percent));
}

static void put_rule(ks_buffer *out, const size_t *widths, size_t count) {
  for (size_t i = 0; i < count; i++) {
    ks_put(out, "|");
    ks_put_repeated(out, '-', widths[i] + 2);
  }
  ks_put(out, "|\n");
}

// `lead` is the share of the padding that goes before the text.
static void put_cell(ks_buffer *out, const char *text, size_t width, double lead) {
  size_t padding = width - KS_MIN(width, ks_text_width(text)),
         before = (size_t)(lead * (double)padding);
  ks_printf(out, "| %*s%s%*s ", (int)before, "", text, (int)(padding - before), "");
}

void ks_put_timemory_table(ks_buffer *out, const ks_profile *profile,
                           const ks_timemory_component *component, bool full_names) {
  ks_strings cells = ks_split("LABEL,COUNT,DEPTH,METRIC,UNITS,SUM,MEAN,MIN,MAX,STDDEV,% SELF", ",");
  row_list rows = rows_of(profile, component, full_names);
  KS_EACH (r, rows) add_cells(&cells, r, component);
  size_t widths[COLUMNS] = {0}, whole = 3 * (COLUMNS - 1);
  for (size_t i = 0; i < cells.count; i++)
    widths[i % COLUMNS] = KS_MAX(widths[i % COLUMNS], ks_text_width(cells.at[i]));
  for (size_t i = 0; i < COLUMNS; i++) whole += widths[i];
  ks_buffer title = {0};
  for (const char *at = component->description; *at; at++)
    ks_put_repeated(&title, (char)toupper((unsigned char)*at), 1);
  put_rule(out, &whole, 1);
  put_cell(out, ks_buffer_intern(&title), whole, 0.5);
  ks_put(out, "|\n");
  put_rule(out, &whole, 1);
  for (size_t i = 0; i < cells.count; i++) {
    size_t column = i % COLUMNS;
    put_cell(out, cells.at[i], widths[column],
             i < COLUMNS                                 ? 0.5
             : column == 0 || column == 3 || column == 4 ? 0
                                                         : 1);
    if (column == COLUMNS - 1) ks_put(out, "|\n");
    if (i == COLUMNS - 1) put_rule(out, widths, COLUMNS);
  }
  put_rule(out, &whole, 1);
  free(rows.at);
  free(cells.at);
}

static void put_json_row(ks_buffer *out, const row *r) {
  ks_json_element(out, "    ");
  ks_put(out, "{");
  ks_json_text_member(out, "prefix", r->prefix);
  ks_json_number_member(out, "depth", r->depth);
  ks_put(out, ", \"entry\": {");
  ks_json_number_member(out, "laps", r->count);
  ks_json_number_member(out, "repr_data", r->sum);
  ks_json_number_member(out, "repr_display", r->sum);
  ks_put(out, "}, \"stats\": {");
  const char *const keys[] = {"sum", "count", "min", "max", "sqr", "mean", "stddev"};
  const double figures[] = {
      r->sum,  r->count, r->min, r->max, r->count * (r->stddev * r->stddev + r->mean * r->mean),
      r->mean, r->stddev};
  for (size_t i = 0; i < KS_COUNT(keys); i++)
    if (!isnan(figures[i])) ks_json_number_member(out, keys[i], figures[i]);
  ks_put(out, "}}");
}

void ks_put_timemory_json(ks_buffer *out, const ks_profile *profile,
                          const ks_timemory_components *components, bool full_names) {
  ks_put(out, "{\"timemory\": {");
  KS_EACH (component, *components) {
    row_list rows = rows_of(profile, component, full_names);
    ks_json_key(out, component->key);
    ks_put(out, "{");
    ks_json_text_member(out, "type", component->label);
    ks_json_text_member(out, "description", component->description);
    ks_json_text_member(out, "unit_repr", component->unit);
    ks_json_number_member(out, "process_count", profile->ranks.count);
    ks_printf(out,
              ", \"num_ranks\": 1,\n  \"ranks\": [{\"rank\": 0, \"graph_size\": %zu, \"graph\": [",
              rows.count);
    KS_EACH (r, rows) put_json_row(out, r);
    ks_put(out, "]}]}");
    free(rows.at);
  }
  ks_put(out, "}}\n");
}

void ks_report_timemory(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_timemory_components components = ks_timemory_components_of(profile);
  KS_EACH (component, components) {
    ks_put_timemory_table(out, profile, component, style->full_names);
    ks_put(out, "\n");
  }
  free(components.at);
}

void ks_report_timemory_json(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_timemory_components components = ks_timemory_components_of(profile);
  ks_put_timemory_json(out, profile, &components, style->full_names);
  free(components.at);
}
