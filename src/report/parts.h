// The parts that the layouts for people are put together from.
#pragma once

#include "analysis/cost.h"
#include "analysis/outline.h"
#include "report/page.h"

#include <math.h>

// What ran, and how it ended if it ended early.
void ks_put_heading(ks_page *page);
void ks_put_run_in_brief(ks_page *page, const char *lead);
void ks_put_account(ks_page *page);
void ks_put_efficiency_in_brief(ks_page *page);
void ks_put_ranks(ks_page *page);
void ks_put_mpi(ks_page *page);
void ks_put_costliest(ks_page *page);
void ks_put_changes(ks_page *page);
void ks_put_last_stacks(ks_page *page);
void ks_put_steps(ks_page *page);
void ks_put_findings(ks_page *page);
void ks_put_ending(ks_page *page);
void ks_put_warnings(ks_page *page);
void ks_put_tuning(ks_page *page);
void ks_put_memory(ks_page *page);
void ks_put_memory_in_brief(ks_page *page);
// `tree` is the page's profile or one derived from it.
void ks_put_measures(ks_page *page, const ks_profile *tree);
void ks_put_tree(ks_page *page, const ks_profile *tree, const char *title, bool is_inverted);
void ks_put_hidden(ks_page *page, const ks_outline *outline);

ks_grid_row ks_row_for(ks_page *page, const ks_node *node, size_t depth);
// A sum over ranks, as the time of the mean rank.
static inline ks_figure ks_rank_seconds(const ks_page *page, double sum) {
  return ks_seconds(sum / page->profile->ranks.count);
}
static inline ks_figure ks_run_share(const ks_page *page, double sum) {
  return ks_percent(sum, page->profile->run.elapsed_sum);
}
static inline const char *ks_host_title(const ks_page *page) {
  return page->profile->run.device_span > 0 ? "host" : "total";
}
static inline ks_figure ks_host_cell(const ks_page *page, const ks_node *node, double sum) {
  return ks_kind_is(node->kind, KS_IS_ON_GPU) && sum == 0 ? KS_BLANK : ks_rank_seconds(page, sum);
}
static inline ks_figure ks_longest_cell(const ks_node *node) {
  return isnan(ks_longest_cost(node)) ? KS_BLANK : ks_seconds(ks_longest_cost(node));
}
static inline ks_figure ks_device_cell(const ks_page *page, const ks_node *node) {
  return node->is.device_time > 0 ? ks_rank_seconds(page, node->is.device_time) : KS_BLANK;
}
// " on rank N" if there are several.
const char *ks_on_rank(const ks_page *page, int rank);
