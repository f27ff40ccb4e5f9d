#include "report/gpu.h"

#include "analysis/gpu_memory.h"
#include "analysis/ncu_command.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/text.h"
#include "report/parts.h"

enum { MOST_ROWS = 5, BRIEF_ROWS = 3 };
#define LEAST_SHARE 0.01 // of the GPU's busy time

static bool is_shown(const ks_page *page, const ks_grid *grid, double seconds) {
  size_t most = page->style->is_brief ? BRIEF_ROWS : MOST_ROWS;
  return !page->style->rows || page->style->threshold == 0 ||
         (grid->rows.count < most && seconds >= LEAST_SHARE * page->profile->run.device_busy);
}

static void put_if_any(ks_page *page, ks_grid *grid) {
  if (grid->rows.count) ks_page_gap(page);
  ks_page_put_grid(page, grid);
}

static ks_figure rate_of(double bytes, double seconds) {
  return seconds > 0 ? ks_word(ks_format("%s/s", ks_bytes(bytes / seconds).text)) : KS_BLANK;
}

static ks_figure bytes_if_any(int64_t bytes) { return bytes ? ks_bytes((double)bytes) : KS_BLANK; }

void ks_put_gpu_estimates(ks_page *page) {
  double seconds = 0, calls = 0, all_seconds = 0, all_calls = 0;
  KS_EACH_ROW (row, page->profile, gpu_estimates) {
    seconds += row->seconds;
    calls += row->calls;
  }
  KS_EACH (node, page->profile->nodes) {
    all_seconds += node->is.device_self;
    if (node->parent == KS_NO_NODE) all_calls += node->is.device_calls;
  }
  if (calls > 0)
    ks_page_say(page, KS_FAINT,
                "%s of GPU time, in %s of operations, is estimated from bursts; --timing device "
                "times them all",
                ks_percent(seconds, all_seconds).text, ks_percent(calls, all_calls).text);
}

static void put_shapes(ks_page *page, const ks_gpu_labels *labels) {
  static const ks_column columns[] = {
      {"GPU", 5},   {"grid", 0},   {"block", 0},     {"regs", 0},  {"spills", 1},
      {"stack", 6}, {"shared", 3}, {"occupancy", 0}, {"limit", 2}, {"fills", 0},
      {0}};
  const char *device = ks_main_gpu(page->profile).name;
  ks_grid grid = {.title = ks_format("Kernels on %s", *device ? ks_printable(device) : "the GPU"),
                  .columns = columns};
  KS_EACH (label, *labels) {
    if (!is_shown(page, &grid, label->seconds)) continue;
    const ks_gpu_kernels_row *shape = &label->shape;
    KS_GRID_ROW(&grid, ks_row_for(page, label->node, 0),
                ks_word(ks_format("%s%s", label->estimated > 0 ? "~" : "",
                                  ks_rank_seconds(page, label->seconds).text)),
                ks_count(round(label->grid)), ks_count((double)shape->block),
                ks_count((double)shape->registers),
                bytes_if_any(ks_spills(label) ? shape->local : 0),
                bytes_if_any(ks_spills(label) ? 0 : shape->local), bytes_if_any(shape->shared),
                shape->occupancy > 0 ? ks_percent(shape->occupancy, 1) : KS_BLANK,
                ks_word(ks_printable(shape->limit)),
                label->waves > 0 ? ks_percent(shape->filled, shape->seconds) : KS_BLANK);
  }
  put_if_any(page, &grid);
}

static void put_counters(ks_page *page, const ks_gpu_labels *labels) {
  static const ks_column columns[] = {{"DRAM", 2},     {"bandwidth", 1}, {"of peak", 0},
                                      {"achieved", 0}, {"verdict", 0},   {0}};
  if (!ks_has_gpu_counters(page->profile)) return;
  ks_grid grid = {.title = "Counters, for one launch", .columns = columns};
  KS_EACH (label, *labels) {
    if (!is_shown(page, &grid, label->seconds)) continue;
    ks_grid_row row = ks_row_for(page, label->node, 0);
    ks_figure verdict = ks_word(ks_gpu_verdict_text(label->verdict));
    if (ks_is_counted(label))
      KS_GRID_ROW(&grid, row, ks_bytes(ks_traffic_of_launch(label)), rate_of(label->bandwidth, 1),
                  ks_percent(label->bandwidth_share, 1), ks_percent(label->achieved_occupancy, 1),
                  verdict);
    else
      KS_GRID_ROW(&grid, row, KS_BLANK, KS_BLANK, KS_BLANK, KS_BLANK, verdict);
  }
  put_if_any(page, &grid);
}

// A faster link, such as that of a Grace Hopper, leaves the PCIe link unused.
static void put_transfers(ks_page *page) {
  static const ks_column columns[] = {{"GPU", 0},  {"calls", 2},   {"bytes", 1},
                                      {"rate", 0}, {"of link", 0}, {0}};
  double link = (double)ks_main_gpu(page->profile).link;
  ks_gpu_transfers transfers = ks_gpu_transfers_of(page->profile);
  ks_grid grid = {.title = "Large copies", .columns = columns};
  KS_EACH (way, transfers) {
    const char *name = ks_printable(ks_format("%s, %s", way->direction, way->memory));
    if (is_shown(page, &grid, way->seconds))
      KS_GRID_ROW(&grid, ((ks_grid_row){0, name, ""}), ks_rank_seconds(page, way->seconds),
                  ks_count(way->calls), ks_bytes(way->bytes), rate_of(way->bytes, way->seconds),
                  way->bytes <= link * way->seconds ? ks_percent(way->bytes, link * way->seconds)
                                                    : KS_BLANK);
  }
  put_if_any(page, &grid);
  free(transfers.at);
}

static void put_migrations(ks_page *page) {
  static const ks_column columns[] = {{"waited", 0},     {"to GPU", 0},     {"to host", 0},
                                      {"GPU faults", 1}, {"CPU faults", 2}, {0}};
  ks_migrated_views views = ks_migrated_views_of(page->profile);
  ks_grid grid = {.title = "Unified memory", .columns = columns};
  KS_EACH (view, views) {
    const ks_gpu_migrations_row *sum = &view->sum;
    if (!is_shown(page, &grid, sum->seconds)) continue;
    ks_grid_row row = {0, *sum->view ? ks_printable(sum->view) : "(no View)", ""};
    if (sum->node != KS_NO_NODE)
      row.name = ks_format("%s, in %s", row.name,
                           ks_name_of(&page->names, &page->profile->nodes.at[sum->node]));
    KS_GRID_ROW(&grid, row, ks_rank_seconds(page, sum->seconds), ks_bytes(sum->to_device),
                ks_bytes(sum->to_host), ks_count(sum->gpu_faults), ks_count(sum->cpu_faults));
  }
  put_if_any(page, &grid);
  free(views.at);
}

// A command that is wrapped cannot be pasted.
static void put_command(ks_page *page, const ks_gpu_label *top) {
  const char *command = ks_ncu_command(page->profile, top);
  if (!command) return;
  ks_page_say(page, KS_FAINT, "  For Nsight Compute on the first%s:",
              page->profile->run.world_size > 1 ? ", under your MPI launcher" : "");
  if (page->typesetter)
    ks_page_say(page, KS_PLAIN, "  %s", ks_printable(command));
  else
    ks_printf(page->out, "  %s\n", ks_printable(command));
}

void ks_put_gpu_details(ks_page *page) {
  ks_gpu_labels labels = ks_gpu_labels_of(page->profile);
  put_shapes(page, &labels);
  if (labels.count && is_shown(page, &(ks_grid){0}, labels.at->seconds))
    put_command(page, labels.at);
  put_counters(page, &labels);
  put_transfers(page);
  put_migrations(page);
  free(labels.at);
}

static void compare(ks_strings *changes, const char *what, ks_figure before, ks_figure after) {
  if (strcmp(before.text, after.text) != 0)
    KS_APPEND(*changes, ks_format("%s %s -> %s", what, before.text, after.text));
}

static void put_change(ks_page *page, const ks_gpu_label *before, const ks_gpu_label *after,
                       size_t *shown) {
  const double notable = 0.05; // a mean grid drifts with the problem
  const ks_gpu_kernels_row *old = &before->shape, *new = &after->shape;
  ks_strings changes = {0};
  if (fabs(after->grid - before->grid) > notable * before->grid)
    compare(&changes, "grid", ks_count(round(before->grid)), ks_count(round(after->grid)));
  compare(&changes, "block", ks_count((double)old->block), ks_count((double)new->block));
  compare(&changes, "registers", ks_count((double)old->registers),
          ks_count((double)new->registers));
  compare(&changes, ks_spills(before) || ks_spills(after) ? "spills" : "stack",
          ks_bytes((double)old->local), ks_bytes((double)new->local));
  compare(&changes, "shared memory", ks_bytes((double)old->shared), ks_bytes((double)new->shared));
  compare(&changes, "occupancy", ks_percent(old->occupancy, 1), ks_percent(new->occupancy, 1));
  if (changes.count && !(*shown)++) {
    ks_page_gap(page);
    ks_page_say(page, KS_STRONG, "GPU kernels that changed");
  }
  if (changes.count)
    ks_page_say(page, KS_PLAIN, "  %s: %s", ks_name_of(&page->names, after->node),
                ks_join(&changes, ", "));
  free(changes.at);
}

void ks_put_gpu_changes(ks_page *page, const ks_diff *diff) {
  ks_gpu_labels before = ks_gpu_labels_of(diff->before), after = ks_gpu_labels_of(diff->after);
  ks_map earlier = {0};
  KS_EACH (label, before) {
    size_t *place = ks_map_at(&earlier, (ks_key){.first = ks_change_of(diff, label->node, false)});
    if (!*place) *place = (size_t)(label - before.at) + 1;
  }
  size_t shown = 0;
  KS_EACH (label, after) {
    const ks_change *change = ks_change_of(diff, label->node, true);
    size_t *place = ks_map_at(&earlier, (ks_key){.first = change});
    if (change && *place && (!page->style->rows || shown < page->style->rows))
      put_change(page, &before.at[*place - 1], label, &shown);
    *place = 0;
  }
  ks_map_free(&earlier);
  free(before.at);
  free(after.at);
}
