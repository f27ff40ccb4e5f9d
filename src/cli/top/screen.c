#include "cli/top/screen.h"

#include "analysis/cost.h"
#include "analysis/holders.h"
#include "analysis/open_calls.h"
#include "base/intern.h"
#include "base/printable.h"
#include "report/parts.h"

#include <string.h>

enum { USUAL_KERNELS = 10, MOST_HOLDERS = 3 };

// How much each part shows. A small terminal gets the first of these that fits.
typedef struct {
  size_t kernels, holders, frames;
  bool has_warnings;
} allowance;

static const allowance allowances[] = {{USUAL_KERNELS, MOST_HOLDERS, SIZE_MAX, true},
                                       {5, 1, SIZE_MAX, true},
                                       {3, 0, 8, true},
                                       {3, 0, 4, false},
                                       {1, 0, 2, false}};

static void put_heading(ks_page *page, const ks_status *now) {
  const ks_profile *profile = page->profile;
  ks_page_say(page, KS_STRONG, "kscope top: %s, running for %s", ks_printable(profile->program),
              ks_seconds(profile->run.elapsed).text);
  if (now->has_ranks)
    ks_page_say(page, KS_FAINT, "%zu of %d ranks run on this node; times are the mean rank's.",
                now->processes, profile->run.world_size);
}

static const char *title_of(const ks_stack_group *group, bool has_ranks) {
  int owners = group->owners.count;
  const char *threads = group->threads > (size_t)owners ? ks_format(", %zu threads", group->threads)
                        : group->threads == 1 ? ks_format(", thread %zu", group->thread_number)
                                              : "";
  return ks_format("%s%s %s%s", has_ranks ? "Rank" : "PID", ks_plural(owners),
                   ks_ranks_text(&group->owners), threads);
}

static void put_stack(ks_page *page, const ks_stack_group *group, bool has_ranks, size_t most) {
  static const ks_column alone[] = {{"open for", 0}, {"", 0}, {0}};
  static const ks_column together[] = {{"open for", 0}, {"at least", 1}, {0}};
  ks_grid grid = {.title = title_of(group, has_ranks),
                  .columns = group->threads > 1 ? together : alone};
  size_t count = group->frames.count, shown = count > most ? most - 1 : count;
  if (shown < count)
    KS_GRID_ROW(&grid, ((ks_grid_row){0, ks_format("(%zu outer frames)", count - shown), ""}),
                KS_BLANK, KS_BLANK);
  for (size_t i = shown; i-- > 0;) {
    const ks_open_frame *frame = &group->frames.at[i];
    ks_node node = page->profile->nodes.at[frame->node];
    node.is.open = false; // which goes without saying here
    KS_GRID_ROW(&grid, ks_row_for(page, &node, grid.rows.count), ks_seconds(frame->longest),
                group->threads > 1 ? ks_seconds(frame->shortest) : KS_BLANK);
  }
  const char *idle =
      group->has_finalized ? "(after Kokkos::finalize)" : "(outside any region or kernel)";
  if (!count) KS_GRID_ROW(&grid, ((ks_grid_row){0, idle, ""}), (ks_figure){"-"}, KS_BLANK);
  ks_page_gap(page);
  ks_page_put_grid(page, &grid);
  const char *peers = count ? ks_awaited_peers(page->profile, group->frames.at[0].node) : "";
  if (*peers) ks_page_say(page, KS_PLAIN, "  where %s", peers);
}

typedef struct {
  const ks_node *node;
  double recent_cost, recent_calls;
} hot_kernel;

typedef KS_ARRAY(hot_kernel) hot_kernels;

static int by_heat(const void *a, const void *b) {
  const hot_kernel *left = a, *right = b;
  int order = ks_descending(left->recent_cost, right->recent_cost);
  if (!order) order = ks_descending(ks_cost(left->node), ks_cost(right->node));
  return order ? order : strcmp(left->node->name, right->node->name);
}

static ks_key key_of(const ks_node *node) { return (ks_key){node->name, node->kind_name, 0}; }

static hot_kernels kernels_by_heat(const ks_status *now, const ks_status *before) {
  ks_map earlier = {0};
  if (before)
    KS_EACH (node, before->flat.nodes) *ks_map_at(&earlier, key_of(node)) = (uintptr_t)node;
  hot_kernels kernels = {0};
  KS_EACH (node, now->flat.nodes) {
    if (!ks_is_kernel(node->kind) || node->is.calls == 0) continue;
    const ks_node *then = (const ks_node *)*ks_map_at(&earlier, key_of(node));
    double cost = ks_cost(node) - (then ? ks_cost(then) : 0);
    double calls = node->is.calls - (then ? then->is.calls : 0);
    // The length of a tick is an estimate, which moves a finished kernel's time a little.
    bool has_run = calls > 0 || node->is.open || (then && then->is.open) ||
                   (then && node->is.device_calls > then->is.device_calls);
    KS_APPEND(kernels, (hot_kernel){node, has_run ? KS_MAX(cost, 0) : 0, KS_MAX(calls, 0)});
  }
  ks_map_free(&earlier);
  KS_SORT(kernels, by_heat);
  return kernels;
}

static void put_kernels(ks_page *page, const ks_status *now, const ks_status *before, size_t most) {
  static const ks_column columns[] = {{"now", 0},   {"calls/s", 3}, {"in all", 0},
                                      {"total", 1}, {"calls", 2},   {0}};
  // A difference means nothing if processes have come or gone.
  if (before && before->processes != now->processes) before = NULL;
  double span = before ? now->profile.run.elapsed_sum - before->profile.run.elapsed_sum : 0;
  hot_kernels kernels = kernels_by_heat(now, span > 0 ? before : NULL);
  ks_grid grid = {.title = "Hottest kernels", .columns = columns};
  for (size_t i = 0; i < kernels.count && i < most; i++) {
    const hot_kernel *kernel = &kernels.at[i];
    double cost = ks_cost(kernel->node);
    double rate = ks_ratio(kernel->recent_calls * (double)now->processes, span);
    KS_GRID_ROW(&grid, ks_row_for(page, kernel->node, 0),
                span > 0 ? ks_percent(KS_MIN(kernel->recent_cost, cost), span) : KS_BLANK,
                span > 0 ? ks_count((double)(uint64_t)(rate + 0.5)) : KS_BLANK,
                ks_run_share(page, cost), ks_rank_seconds(page, cost),
                ks_count(kernel->node->is.calls));
  }
  if (kernels.count) ks_page_gap(page);
  ks_page_put_grid(page, &grid);
  free(kernels.at);
}

static void put_memory(ks_page *page, const ks_status *now, size_t most_holders) {
  static const ks_column alone[] = {{"live", 0}, {"peak", 0}, {0}};
  static const ks_column together[] = {{"live in all", 0}, {"highest peak", 0}, {0}};
  ks_grid grid = {.title = "Memory", .columns = now->processes > 1 ? together : alone};
  KS_EACH (space, page->profile->spaces) {
    KS_GRID_ROW(&grid, ((ks_grid_row){0, ks_printable(space->name), ""}), ks_bytes(space->live),
                ks_bytes(space->peak));
    ks_holders holders = ks_holders_by_label(&space->left_live, page->profile);
    for (size_t i = 0; i < holders.count && i < most_holders; i++)
      KS_GRID_ROW(&grid, ((ks_grid_row){2, ks_name_alone(KS_OTHER, holders.at[i].name, true), ""}),
                  ks_bytes(holders.at[i].bytes), KS_BLANK);
    free(holders.at);
  }
  if (grid.rows.count) ks_page_gap(page);
  ks_page_put_grid(page, &grid);
}

static size_t lines_in(const ks_buffer *text) {
  size_t count = 0;
  for (size_t i = 0; i < text->size; i++) count += text->bytes[i] == '\n';
  return count;
}

// Leaves out the last groups of threads if they would take more than `height` lines with the rest.
static void put_parts(ks_page *page, const ks_status *now, const ks_status *before, allowance most,
                      size_t height) {
  ks_buffer *out = page->out, rest = {0};
  page->out = &rest;
  if (most.has_warnings && KS_ROW_COUNT(page->profile, last_stacks)) {
    ks_page_gap(page);
    ks_put_last_stacks(page);
  }
  put_kernels(page, now, before, most.kernels);
  put_memory(page, now, most.holders);
  if (most.has_warnings) ks_put_warnings(page);
  page->out = out;

  put_heading(page, now);
  size_t left_out = now->stacks.groups.count;
  KS_EACH (group, now->stacks.groups) {
    size_t size = out->size;
    put_stack(page, group, now->has_ranks, most.frames);
    if (height && group > now->stacks.groups.at &&
        lines_in(out) + lines_in(&rest) + (left_out > 1) > height) {
      ks_buffer_cut(out, size);
      break;
    }
    left_out--;
  }
  if (left_out) ks_page_say(page, KS_FAINT, "  (%zu more; --once shows all)", left_out);
  ks_put(out, ks_buffer_text(&rest));
  ks_buffer_free(&rest);
}

void ks_put_screen(ks_buffer *out, const ks_status *now, const ks_status *before,
                   const ks_style *style, size_t height) {
  ks_page page = ks_page_open(out, &now->profile, style);
  if (!now->processes) ks_page_say(&page, KS_STRONG, "kscope top: waiting for a Kokkos event");
  for (size_t i = 0; now->processes && i < KS_COUNT(allowances); i++) {
    if (out->size) ks_buffer_cut(out, 0);
    put_parts(&page, now, before, allowances[i], i + 1 == KS_COUNT(allowances) ? height : 0);
    if (!height || lines_in(out) <= height) break;
  }
  ks_page_close(&page);
}
