#include "compat/kokkos_tools/kernel_timer_layout.h"

#include "analysis/cost.h"
#include "analysis/invert.h"
#include "base/intern.h"
#include "base/json.h"
#include "base/printable.h"
#include "base/text.h"
#include "base/units.h"
#include "profile/dat.h"
#include "report/report.h"
#include "symbols/demangle.h"

#include <string.h>

#define RULE "-------------------------------------------------------------------------\n"

// Rows are sums over ranks. The run's own figures are those of one rank, or they would grow with
// the job.
typedef struct {
  KS_ARRAY(ks_dat_record) rows;
  double elapsed, in_kernels, percent_in_kernels, kernel_calls, kernel_count;
  double elapsed_sum, kernel_sum;
} timing;

static int by_label(const void *a, const void *b) {
  const ks_dat_record *left = a, *right = b;
  int order = strcmp(left->label, right->label);
  return order ? order : ks_descending(right->kind, left->kind);
}

static int by_time(const void *a, const void *b) {
  int order =
      ks_descending(((const ks_dat_record *)a)->seconds, ((const ks_dat_record *)b)->seconds);
  return order ? order : by_label(a, b);
}

static void add_row(timing *all, ks_map *places, const ks_node *node, const char *label) {
  size_t *place = ks_map_at(places, (ks_key){label, node->kind_name, 0});
  if (!*place) {
    KS_APPEND(all->rows, (ks_dat_record){.kind = node->kind, .label = label});
    *place = all->rows.count;
    all->kernel_count += node->kind != KS_REGION;
  }
  ks_dat_record *row = &all->rows.at[*place - 1];
  double mean = ks_ratio(ks_cost(node), node->is.calls),
         stddev = ks_costs_device_time(node) ? 0 : node->is.stddev;
  row->calls += node->is.calls;
  row->seconds += ks_cost(node);
  row->squared_seconds += node->is.calls * (mean * mean + stddev * stddev);
  if (node->kind != KS_REGION) all->kernel_calls += node->is.calls;
}

static timing timing_of(const ks_profile *profile, bool demangles) {
  timing all = {.elapsed = profile->run.elapsed,
                .elapsed_sum = profile->run.elapsed_sum,
                .kernel_sum = ks_kernel_cost(profile)};
  all.in_kernels = all.kernel_sum / profile->ranks.count;
  all.percent_in_kernels = 100 * ks_ratio(all.in_kernels, all.elapsed);
  ks_profile flat = ks_flattened(profile);
  ks_map places = {0};
  KS_EACH (node, flat.nodes)
    if (node->kind == KS_REGION || ks_is_kernel(node->kind))
      add_row(&all, &places, node,
              demangles && node->kind != KS_REGION ? ks_demangled(node->name) : node->name);
  ks_map_free(&places);
  ks_profile_free(&flat);
  KS_SORT(all.rows, by_time);
  return all;
}

static const char *tag_of(ks_kind kind, ks_timer_table table) {
  if (kind == KS_REGION)
    return table.has_fixed_width || table.is_from_job ? " (Region)  " : " (REGION)  ";
  return kind == KS_REDUCE   ? " (ParRed)  "
         : kind == KS_SCAN   ? " (ParScan) "
         : kind == KS_SINGLE ? " (Single)  "
                             : " (ParFor)  ";
}

static void put_table_rows(ks_buffer *out, const timing *all, ks_timer_table table,
                           bool of_regions) {
  KS_EACH (row, all->rows) {
    if ((row->kind == KS_REGION) != of_regions) continue;
    char gap = table.delimiter;
    ks_printf(out,
              table.has_fixed_width ? "- %100s\n%11s%c%15.5f%c%12.0f%c%15.5f%c%7.3f%c%7.3f\n"
                                    : "- %s\n%s%c%f%c%.0f%c%f%c%f%c%f\n",
              ks_printable(row->label), tag_of(row->kind, table), gap, row->seconds, gap,
              row->calls, gap, ks_ratio(row->seconds, row->calls), gap,
              100 * ks_ratio(row->seconds, all->kernel_sum), gap,
              100 * ks_ratio(row->seconds, all->elapsed_sum));
  }
  ks_put(out, "\n" RULE);
}

void ks_put_timer_table(ks_buffer *out, const ks_profile *profile, ks_timer_table table) {
  timing all = timing_of(profile, !table.is_from_job);
  if (table.is_from_job) ks_put(out, "\n");
  ks_put(out, " (Type)   Total Time, Call Count, Avg. Time per Call, %Total Time in Kernels, "
              "%Total Program Time\n" RULE "\nRegions: \n\n");
  put_table_rows(out, &all, table, true);
  ks_put(out, "Kernels: \n\n");
  put_table_rows(out, &all, table, false);
  ks_printf(out, "Summary:\n\n%-55s%20.5f seconds\n",
            "Total Execution Time (incl. Kokkos + non-Kokkos):", all.elapsed);
  ks_printf(out, "%-55s%20.5f seconds\n", "Total Time in Kokkos kernels:", all.in_kernels);
  ks_printf(out, "%-55s%20.5f seconds\n",
            "   -> Time outside Kokkos kernels:", all.elapsed - all.in_kernels);
  ks_printf(out, "%-55s%20.2f %%\n", "   -> Percentage in Kokkos kernels:", all.percent_in_kernels);
  ks_printf(out, "%-55s%20.0f\n", "Total Calls to Kokkos Kernels:", all.kernel_calls);
  ks_put(out, table.is_from_job ? RULE "\n" : "\n" RULE);
  free(all.rows.at);
}

void ks_report_kernel_timer(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_put_timer_table(out, profile, (ks_timer_table){.delimiter = ' '});
}

void ks_put_timer_dat(ks_buffer *out, const ks_profile *profile) {
  timing all = timing_of(profile, false);
  KS_SORT(all.rows, by_label);
  ks_put_bytes(out, &all.elapsed, sizeof all.elapsed);
  KS_EACH (row, all.rows) ks_dat_put_record(out, row);
  free(all.rows.at);
}

typedef enum { OF_WRITER, NEWER_FILE, OLDER_FILE } json_dialect;

static const char *type_of(ks_kind kind, json_dialect dialect) {
  if (kind == KS_REGION || kind == KS_SINGLE) return kind == KS_REGION ? "REGION" : "SINGLE";
  return ks_format("PARALLEL%c%s", dialect == OLDER_FILE ? '-' : '_',
                   kind == KS_FOR    ? "FOR"
                   : kind == KS_SCAN ? "SCAN"
                                     : "REDUCE");
}

static void put_json_rows(ks_buffer *out, const timing *all, const char *key,
                          json_dialect dialect) {
  bool of_regions = ks_starts_with(key, "region");
  ks_printf(out, ",\n  \"%s\" : [", key);
  KS_EACH (row, all->rows) {
    if ((row->kind == KS_REGION) != of_regions) continue;
    ks_json_element(out, "    ");
    ks_printf(out,
              "{\n      \"%s-name\": ", of_regions && dialect == NEWER_FILE ? "region" : "kernel");
    ks_json_string(out, row->label);
    ks_printf(out, ",\n      \"call-count\": %.0f,\n      \"total-time\": %g,\n", row->calls,
              row->seconds);
    ks_printf(out, "      \"time-per-call\": %g,\n      \"kernel-type\": \"%s\"\n    }",
              ks_ratio(row->seconds, row->calls), type_of(row->kind, dialect));
  }
  ks_put(out, "\n  ]");
}

static void put_json_members(ks_buffer *out, const timing *all, json_dialect dialect) {
  const char *plural = dialect == OLDER_FILE ? "s" : "";
  double unique = dialect == OF_WRITER    ? all->kernel_calls
                  : dialect == NEWER_FILE ? all->kernel_count
                                          : (double)all->rows.count;
  ks_printf(out, "{\n  \"total-app-time\" : %g,\n  \"total-kernel-time%s\" : %g,\n", all->elapsed,
            plural, all->in_kernels);
  ks_printf(out, "  \"total-non-kernel-time%s\" : %g,\n", plural, all->elapsed - all->in_kernels);
  ks_printf(out, "  \"percent-in-kernels\" : %g,\n  \"unique-kernel-calls\" : %.0f",
            all->percent_in_kernels, unique);
  put_json_rows(out, all, dialect == OLDER_FILE ? "region-perf-info" : "region-data", dialect);
  put_json_rows(out, all, dialect == OLDER_FILE ? "kernel-perf-info" : "kernel-data", dialect);
}

void ks_report_kernel_timer_json(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  timing all = timing_of(profile, true);
  put_json_members(out, &all, OF_WRITER);
  ks_put(out, "\n}\n");
  free(all.rows.at);
}

void ks_put_timer_json_file(ks_buffer *out, const ks_profile *profile) {
  timing all = timing_of(profile, false);
  put_json_members(out, &all, NEWER_FILE);
  ks_put(out, ",\n  \"kokkos-kernel-data\" : ");
  KS_SORT(all.rows, by_label);
  put_json_members(out, &all, OLDER_FILE);
  ks_put(out, "\n  }\n}\n");
  free(all.rows.at);
}
